//! Choosing the few points that stand for all rows.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rand::{SeedableRng, seq::index::sample};
use rand_xoshiro::Xoshiro256Plus;
use rayon::prelude::*;

use super::{
    FixedSize,
    kernel::{BLOCK_ROWS, Kernel},
};

/// The rows that are looked at for each prototype.
const CANDIDATES: usize = 24;
const LLOYD_ROUNDS: usize = 4;

/// How prototypes are chosen, from a random sample of the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prototypes {
    /// The centres after a few rounds of k-means.
    KMeans,
    /// Rows, each added so as to raise most the quadratic Rényi entropy, −ln of the mean kernel value among them.
    Entropy,
}

impl FixedSize {
    /// The prototypes of `x`, fewer than `count` only if the rows are.
    pub(super) fn choose(&self, x: ArrayView2<'_, f32>) -> Array2<f32> {
        let count = self.count.min(x.nrows());
        let rows = sample(&mut Xoshiro256Plus::seed_from_u64(self.seed), x.nrows(), x.nrows().min(CANDIDATES * count));
        let candidates = x.select(Axis(0), &rows.into_vec());
        match self.prototypes {
            Prototypes::KMeans => k_means(candidates.view(), count),
            Prototypes::Entropy => most_entropy(candidates.view(), count, self.gamma),
        }
    }
}

/// Lloyd's rounds from the first rows. With hundreds of centres they need a matrix product, which linfa's do not use.
fn k_means(rows: ArrayView2<'_, f32>, count: usize) -> Array2<f32> {
    let mut centres = rows.slice(s![..count, ..]).to_owned();
    for _ in 0..LLOYD_ROUNDS {
        let kernel = Kernel::new(centres.view(), 0.0);
        let nearest = |block| Vec::from_iter(kernel.closeness(block).outer_iter().map(greatest));
        let blocks = rows.axis_chunks_iter(Axis(0), BLOCK_ROWS).into_par_iter();
        let nearest: Vec<usize> = blocks.flat_map_iter(nearest).collect();
        let mut members = vec![0.0; count];
        for (row, centre) in rows.outer_iter().zip(nearest) {
            members[centre] += 1.0;
            centres.row_mut(centre).zip_mut_with(&row, |mean, value| *mean += (value - *mean) / members[centre]);
        }
    }
    centres
}

fn most_entropy(rows: ArrayView2<'_, f32>, count: usize, gamma: f32) -> Array2<f32> {
    let kernel = Kernel::new(rows, gamma);
    // Minus each row's kernel sum over those chosen.
    let mut merits = Array1::<f32>::zeros(rows.nrows());
    let mut chosen = Vec::with_capacity(count);
    for _ in 0..count {
        let next = greatest(merits.view());
        merits -= &kernel.values(rows.slice(s![next..=next, ..])).row(0);
        merits[next] = f32::NEG_INFINITY;
        chosen.push(next);
    }
    rows.select(Axis(0), &chosen)
}

/// The place of the first greatest value.
fn greatest(values: ArrayView1<'_, f32>) -> usize {
    let most = values.fold(f32::NEG_INFINITY, |most, &value| most.max(value));
    values.iter().position(|&value| value == most).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn each_rule_finds_both_clumps() {
        let rows = array![[0.0], [0.2], [0.1], [5.0], [5.2]];
        let centres = k_means(rows.view(), 2);
        assert!((centres - array![[0.1], [5.1]]).iter().all(|error| error.abs() < 1e-6));
        assert_eq!(most_entropy(rows.view(), 2, 0.1), array![[0.0], [5.2]]);
    }
}
