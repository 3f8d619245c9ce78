//! The Cholesky factor A = L·Lᵀ of a symmetric matrix that may be singular.

use betaturn_kernel::vectorize;
use ndarray::Array2;

/// The least share of a diagonal entry that is taken for its pivot; less is rounding noise.
pub(crate) const NOISE: f64 = 1e-13;

/// A lower-triangular factor, grown a row at a time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cholesky {
    rows: Vec<Vec<f64>>,
    /// The rows whose pivot had to be raised.
    pub raised: Vec<usize>,
}

impl Cholesky {
    /// Factors `matrix`. Pivots below [`NOISE`] are raised to it, which damps steps in flat directions.
    pub fn new(matrix: &Array2<f64>) -> Self {
        let mut factor = Self::default();
        for (index, row) in matrix.outer_iter().enumerate() {
            let (left, pivot) = factor.next_row(row.iter().copied().take(index).collect(), row[index]);
            let least = if row[index] > 0.0 { NOISE * row[index] } else { 1.0 };
            if pivot < least {
                factor.raised.push(index);
            }
            factor.push(left, pivot.max(least));
        }
        factor
    }

    /// For a further row of A: its row of L without the diagonal, and what is left of its `diagonal` entry.
    pub fn next_row(&self, entries: Vec<f64>, diagonal: f64) -> (Vec<f64>, f64) {
        let left = self.forward(entries);
        let pivot = diagonal - dot(&left, &left);
        (left, pivot)
    }

    /// Appends the result of [`Self::next_row`].
    pub fn push(&mut self, mut left: Vec<f64>, pivot: f64) {
        left.push(pivot.sqrt());
        self.rows.push(left);
    }

    /// L⁻¹·b.
    pub fn forward(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.rows.iter().enumerate() {
            b[index] = (b[index] - dot(&row[..index], &b[..index])) / row[index];
        }
        b
    }

    /// L⁻ᵀ·b.
    pub fn backward(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.rows.iter().enumerate().rev() {
            b[index] /= row[index];
            let solved = b[index];
            add_scaled(&mut b[..index], -solved, row);
        }
        b
    }

    /// A⁻¹·b.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        self.backward(self.forward(b.to_vec()))
    }

    /// √(bᵀ·A⁻¹·b): the standard error of b·β, if A is the information about β.
    pub fn inverse_norm(&self, b: Vec<f64>) -> f64 {
        let half = self.forward(b);
        dot(&half, &half).sqrt()
    }
}

/// The inner product of two slices of one length.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorize!(|simd, a: &'a [f64], b: &'a [f64]| -> f64 {
        let ((a, a_rest), (b, b_rest)) = (S::as_simd_f64s(a), S::as_simd_f64s(b));
        let mut sum = simd.mul_f64s(simd.partial_load_f64s(a_rest), simd.partial_load_f64s(b_rest));
        for (&a, &b) in a.iter().zip(b) {
            sum = simd.mul_add_e_f64s(a, b, sum);
        }
        simd.reduce_sum_f64s(sum)
    })
}

/// target += factor · values.
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, values: &[f64]) {
    target.iter_mut().zip(values).for_each(|(target, value)| *target += factor * value);
}
