//! The closeness −‖x − y‖²/2 between two sets of rows.
//!
//! With x extended to (x, −‖x‖²/2, 1) and y to (y, 1, −‖y‖²/2) it is one dot product. That cancels badly where the
//! rows lie many kernel widths from their centre, as unscaled data do; there the differences are taken first.

use betaturn_kernel::{Aligned, Packed, Simd, math, vectorize};
use ndarray::{Array2, ArrayView2};

use crate::Rows;

/// Up to this γ‖x‖², the dot product's rounding changes a kernel value by about 10⁻⁵ at most.
const LARGEST_EXPONENT: f64 = 48.0;
/// The rows sampled for the centre.
const CENTRE_SAMPLE: usize = 512;
/// A stretch of columns that two vectors of any processor divide.
const STRETCH: usize = 32;

/// How one problem's rows are placed before their distances are taken.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    centre: Vec<f32>,
    by_differences: bool,
}

impl Frame {
    /// The frame for distances to `rows`, at any γ up to `gamma`.
    pub(crate) fn new(rows: Rows<'_>, gamma: f64) -> Self {
        let sample = (0..rows.len()).step_by(rows.len().div_ceil(CENTRE_SAMPLE).max(1));
        let (mut centre, share) = (vec![0.0; rows.dimension()], 1.0 / sample.len() as f32);
        for index in sample {
            centre.iter_mut().zip(rows.get(index)).for_each(|(mean, value)| *mean += share * value);
        }
        let (middle, scratch) = (&centre[..], &mut vec![0.0; centre.len()][..]);
        let largest = vectorize!(|simd, rows: Rows<'a>, middle: &'a [f32], scratch: &'a mut [f32]| -> f32 {
            let mut largest = 0.0_f32;
            for index in 0..rows.len() {
                largest = largest.max(subtract(simd, rows.get(index), middle, scratch));
            }
            largest
        });
        let by_differences = gamma * f64::from(largest) > LARGEST_EXPONENT;
        if by_differences {
            centre.fill(0.0);
        }
        Self { centre, by_differences }
    }

    /// The listed rows, centred and extended for the left of a product.
    pub(crate) fn place(&self, rows: Rows<'_>, indices: &[usize]) -> Array2<f32> {
        let mut placed = Array2::zeros((indices.len(), self.centre.len() + 2));
        let (centre, target) = (&self.centre[..], placed.as_slice_mut().expect("the matrix is new"));
        vectorize!(|simd, rows: Rows<'a>, indices: &'a [usize], centre: &'a [f32], target: &'a mut [f32]| {
            for (&index, target) in indices.iter().zip(target.chunks_exact_mut(centre.len() + 2)) {
                let (features, extension) = target.split_at_mut(centre.len());
                extension.copy_from_slice(&[-0.5 * subtract(simd, rows.get(index), centre, features), 1.0]);
            }
        });
        placed
    }
}

/// Sets `difference` to `row − centre`, and returns its squared length.
#[inline(always)]
fn subtract<S: Simd>(simd: S, row: &[f32], centre: &[f32], difference: &mut [f32]) -> f32 {
    let mut squares = simd.splat_f32s(0.0);
    for start in (0..row.len()).step_by(S::F32_LANES) {
        let vector = simd.sub_f32s(math::load(simd, &row[start..]), math::load(simd, &centre[start..]));
        math::store(simd, &mut difference[start..], vector);
        squares = simd.mul_add_e_f32s(vector, vector, squares);
    }
    simd.reduce_sum_f32s(squares)
}

/// A few hundred rows, laid across the vector lanes.
pub(crate) enum Panel {
    Products(Packed),
    /// For each stretch of columns, feature by feature.
    Differences {
        stretches: Aligned,
        columns: usize,
    },
}

impl Panel {
    pub(crate) fn new(frame: &Frame, rows: Rows<'_>, indices: &[usize]) -> Self {
        let dimension = rows.dimension();
        if frame.by_differences {
            let mut stretches = Aligned::zeros(indices.len().next_multiple_of(STRETCH) * dimension);
            for (column, &index) in indices.iter().enumerate() {
                let places = stretches[column / STRETCH * STRETCH * dimension + column % STRETCH..].iter_mut();
                places.step_by(STRETCH).zip(rows.get(index)).for_each(|(place, &value)| *place = value);
            }
            return Self::Differences { stretches, columns: indices.len() };
        }
        let mut placed = frame.place(rows, indices);
        placed.outer_iter_mut().for_each(|mut row| row.swap(dimension, dimension + 1));
        Self::Products(Packed::new(placed.t()))
    }

    /// Calls `finish(row, column, closeness)` for each vector of columns, for rows from [`Frame::place`].
    #[inline(always)]
    pub(crate) fn for_each_vector<S: Simd>(
        &self,
        simd: S,
        left: ArrayView2<'_, f32>,
        finish: impl FnMut(usize, usize, S::f32s),
    ) {
        match self {
            Self::Products(packed) => packed.for_each_vector(simd, left, finish),
            Self::Differences { stretches, columns } => differences(simd, left, stretches, *columns, finish),
        }
    }
}

#[inline(always)]
fn differences<S: Simd>(
    simd: S,
    left: ArrayView2<'_, f32>,
    stretches: &[f32],
    columns: usize,
    mut finish: impl FnMut(usize, usize, S::f32s),
) {
    const HEIGHT: usize = 4;
    let (rows, dimension) = (left.nrows(), left.ncols() - 2);
    for column in (0..columns).step_by(2 * S::F32_LANES) {
        let stretch = S::as_simd_f32s(&stretches[column / STRETCH * STRETCH * dimension..][..STRETCH * dimension]).0;
        let pair = column % STRETCH / S::F32_LANES;
        for first in (0..rows).step_by(HEIGHT) {
            let tile: [&[f32]; HEIGHT] = std::array::from_fn(|row| {
                &left.index_axis_move(ndarray::Axis(0), (first + row).min(rows - 1)).to_slice().expect("placed")
                    [..dimension]
            });
            let mut sums = [[simd.splat_f32s(0.0); 2]; HEIGHT];
            for (feature, right) in (0..dimension).zip(stretch.chunks_exact(STRETCH / S::F32_LANES)) {
                for (sums, row) in sums.iter_mut().zip(tile) {
                    for (sum, &vector) in sums.iter_mut().zip(&right[pair..pair + 2]) {
                        let difference = simd.sub_f32s(simd.splat_f32s(row[feature]), vector);
                        *sum = simd.mul_add_e_f32s(difference, difference, *sum);
                    }
                }
            }
            for (row, sums) in (first..rows).zip(sums) {
                for (column, sum) in (column..columns).step_by(S::F32_LANES).zip(sums) {
                    finish(row, column, simd.mul_f32s(sum, simd.splat_f32s(-0.5)));
                }
            }
        }
    }
}
