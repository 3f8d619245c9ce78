//! The logistic deviance and its two derivatives, in one vectorised pass over the data.
//!
//! With margins m = X·β (see [`Column`]) and r = 1 / (1 + eᵐ), the deviance is 2·Σ ln(1 + e⁻ᵐ), the score is Xᵀ·r, and
//! the information is Xᵀ·diag(r·(1 − r))·X. Rows are summed in fixed batches, so threads do not change the result.

use std::{f64::consts::LN_2, ops::Range};

use betaturn_kernel::{Simd, vectorize};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use crate::column::Column;

/// The rows that stay in cache through the three stages. A product of as many factors up to 2 cannot overflow.
const BLOCK: usize = 512;
/// The rows of one parallel task.
const BATCH: usize = 8 * BLOCK;

/// The likelihood around one β.
#[derive(Clone, Debug)]
pub(crate) struct Likelihood {
    pub deviance: f64,
    pub score: Array1<f64>,
    pub information: Array2<f64>,
}

impl Likelihood {
    /// Evaluates `beta` on `rows` rows of `columns`.
    pub fn at(columns: &[&Column], rows: usize, beta: &[f64]) -> Self {
        let padded = columns[0].values().len();
        let batch = |start: usize| {
            let range = start..padded.min(start + BATCH);
            vectorize!(|simd, columns: &'a [&'a Column], beta: &'a [f64], range: Range<usize>| -> Likelihood {
                batch(simd, columns, beta, range)
            })
        };
        let parts: Vec<Self> = (0..padded).into_par_iter().step_by(BATCH).map(batch).collect();
        let mut sum = Self::zero(columns.len());
        // Each row of padding has a margin of 0.
        sum.deviance -= 2.0 * LN_2 * (padded - rows) as f64;
        for part in parts {
            sum.deviance += part.deviance;
            sum.score += &part.score;
            sum.information += &part.information;
        }
        sum.deviance = sum.deviance.abs();
        for row in 0..columns.len() {
            (0..row).for_each(|column| sum.information[[column, row]] = sum.information[[row, column]]);
        }
        sum
    }

    fn zero(columns: usize) -> Self {
        Self { deviance: 0.0, score: Array1::zeros(columns), information: Array2::zeros((columns, columns)) }
    }
}

/// Fills only the information's lower triangle.
#[inline(always)]
fn batch<S: Simd>(simd: S, columns: &[&Column], beta: &[f64], rows: Range<usize>) -> Likelihood {
    let mut sum = Likelihood::zero(columns.len());
    let zero = simd.splat_f64s(0.0);
    let (mut residuals, mut weights) = (Vec::new(), Vec::new());
    let mut block: Vec<&[S::f64s]> = Vec::with_capacity(columns.len());
    for start in rows.clone().step_by(BLOCK) {
        block.clear();
        block.extend(
            columns.iter().map(|column| S::as_simd_f64s(&column.values()[start..rows.end.min(start + BLOCK)]).0),
        );
        residuals.clear();
        residuals.resize(block[0].len(), zero);
        weights.resize(block[0].len(), zero);

        for (column, &coefficient) in block.iter().zip(beta) {
            let coefficient = simd.splat_f64s(coefficient);
            for (margin, &x) in residuals.iter_mut().zip(*column) {
                *margin = simd.mul_add_e_f64s(coefficient, x, *margin);
            }
        }
        sum.deviance += 2.0 * loss(simd, &mut residuals, &mut weights);
        if S::REGISTER_COUNT >= 32 {
            derivatives::<S, 4>(simd, &block, &residuals, &weights, &mut sum);
        } else {
            derivatives::<S, 3>(simd, &block, &residuals, &weights, &mut sum);
        }
    }
    sum
}

/// Turns margins into residuals r, writes the weights r·(1 − r), and returns Σ ln(1 + e⁻ᵐ).
#[inline(always)]
fn loss<S: Simd>(simd: S, margins: &mut [S::f64s], weights: &mut [S::f64s]) -> f64 {
    let (zero, one) = (simd.splat_f64s(0.0), simd.splat_f64s(1.0));
    // ln(1 + e⁻ᵐ) = max(−m, 0) + ln(1 + e^−|m|), and the logarithms of a block are taken as one.
    let (mut hinge, mut product) = (zero, one);
    for (margin, weight) in margins.iter_mut().zip(weights) {
        let odds = exp_of_minus(simd, simd.abs_f64s(*margin));
        let total = simd.add_f64s(one, odds);
        let larger = simd.div_f64s(one, total);
        let smaller = simd.mul_f64s(odds, larger);
        hinge = simd.sub_f64s(hinge, simd.min_f64s(*margin, zero));
        product = simd.mul_f64s(product, total);
        *weight = simd.mul_f64s(smaller, larger);
        *margin = simd.select_f64s(simd.less_than_f64s(*margin, zero), larger, smaller);
    }
    simd.reduce_sum_f64s(hinge) + simd.reduce_product_f64s(product).ln()
}

/// e⁻ˣ for x ≥ 0, within 10⁻¹⁴ of its value. It stops at e⁻²⁵⁶, clear of slow subnormal products.
#[inline(always)]
fn exp_of_minus<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    // e⁻ˣ = 2⁻ⁿ·eʳ with n = round(x / ln 2).
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
    const INVERSE_FACTORIALS: [f64; 12] = {
        let (mut terms, mut index) = ([1.0; 12], 1);
        while index < terms.len() {
            terms[index] = terms[index - 1] / index as f64;
            index += 1;
        }
        terms
    };
    let x = simd.min_f64s(x, simd.splat_f64s(256.0));
    let rounded = simd.mul_add_e_f64s(x, simd.splat_f64s(LN_2.recip()), simd.splat_f64s(ROUNDER));
    let n = simd.sub_f64s(rounded, simd.splat_f64s(ROUNDER));
    let r = simd.mul_add_e_f64s(n, simd.splat_f64s(LN_2), simd.neg_f64s(x));
    let mut series = simd.splat_f64s(0.0);
    for &term in INVERSE_FACTORIALS.iter().rev() {
        series = simd.mul_add_e_f64s(series, r, simd.splat_f64s(term));
    }
    // n lies in the low bits of `rounded`; shifted to the exponent's place and subtracted, it divides by 2ⁿ.
    let mut exponents: S::u64s = bytemuck::cast(rounded);
    for lane in bytemuck::cast_slice_mut::<_, u64>(std::slice::from_mut(&mut exponents)) {
        *lane <<= 52;
    }
    bytemuck::cast(simd.sub_u64s(bytemuck::cast(series), exponents))
}

/// Adds a block's score and information, the latter in square tiles whose sums stay in registers.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant indices keep the sums in registers")]
fn derivatives<S: Simd, const TILE: usize>(
    simd: S,
    block: &[&[S::f64s]],
    residuals: &[S::f64s],
    weights: &[S::f64s],
    sum: &mut Likelihood,
) {
    let (zero, length) = (simd.splat_f64s(0.0), weights.len());
    let residuals = &residuals[..length];
    // Columns past the last repeat it; their sums are never used.
    let tile = |first: usize| -> [_; TILE] { std::array::from_fn(|at| block[(first + at).min(block.len() - 1)]) };
    for top in (0..block.len()).step_by(TILE) {
        let (left, height) = (tile(top), TILE.min(block.len() - top));
        assert!(left.iter().all(|column| column.len() == length));
        let mut scores = [zero; TILE];
        for at in 0..length {
            for row in 0..TILE {
                scores[row] = simd.mul_add_e_f64s(left[row][at], residuals[at], scores[row]);
            }
        }
        for row in 0..height {
            sum.score[top + row] += simd.reduce_sum_f64s(scores[row]);
        }
        for first in (0..=top).step_by(TILE) {
            let right = tile(first);
            assert!(right.iter().all(|column| column.len() == length));
            let mut sums = [[zero; TILE]; TILE];
            for at in 0..length {
                for row in 0..TILE {
                    let weighted = simd.mul_f64s(left[row][at], weights[at]);
                    for column in 0..TILE {
                        sums[row][column] = simd.mul_add_e_f64s(weighted, right[column][at], sums[row][column]);
                    }
                }
            }
            for row in 0..TILE {
                for column in 0..TILE {
                    if row < height && first + column <= top + row {
                        sum.information[[top + row, first + column]] += simd.reduce_sum_f64s(sums[row][column]);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_follows_the_formulas() {
        let labels: Vec<bool> = (0..5003).map(|row| row % 3 == 0).collect();
        let mut columns = vec![Column::intercept(&labels)];
        columns.extend((1..6).map(|j| Column::new(&labels, |row| ((row * j) as f64).sin())));
        let beta = [0.5, -30.0, 2.0, 0.0, 1.0, -3.0];
        let found = Likelihood::at(&columns.iter().collect::<Vec<_>>(), labels.len(), &beta);

        let mut expected = Likelihood::zero(6);
        for row in 0..labels.len() {
            let x: Vec<f64> = columns.iter().map(|column| column.values()[row]).collect();
            let margin: f64 = x.iter().zip(beta).map(|(x, beta)| x * beta).sum();
            let r = 1.0 / (1.0 + margin.exp());
            expected.deviance += 2.0 * (-margin).exp().ln_1p();
            expected.score += &Array1::from_shape_fn(6, |i| x[i] * r);
            expected.information += &Array2::from_shape_fn((6, 6), |(i, j)| x[i] * x[j] * r * (1.0 - r));
        }
        assert!((found.deviance - expected.deviance).abs() < 1e-8);
        assert!((found.score - expected.score).iter().all(|error| error.abs() < 1e-10));
        assert!((found.information - expected.information).iter().all(|error| error.abs() < 1e-10));
    }
}
