//! The RBF kernel against a fixed set of points, and the Nyström features that it gives.

use betaturn_kernel::{Packed, Simd, Start, math, vectorize};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use ndarray_linalg::{Cholesky, Diag, SolveTriangular, UPLO};
use rayon::prelude::*;

use crate::{Error, Result};

/// The rows whose kernel values a thread holds at once.
pub(super) const BLOCK_ROWS: usize = 192;
/// The columns of one product with a triangular matrix; the zeros below them are skipped.
const STRIPE: usize = 64;
/// Added to the kernel's diagonal, so that equal prototypes leave it positive definite in single precision.
const JITTER: f64 = 2e-4;

/// exp(−γ‖x − p‖²) for each of some points p.
pub(super) struct Kernel {
    points: Packed,
    /// −‖p‖² / 2.
    offsets: Vec<f32>,
    gamma: f32,
}

impl Kernel {
    pub fn new(points: ArrayView2<'_, f32>, gamma: f32) -> Self {
        let offsets = points.outer_iter().map(|point| -(&point * &point).sum() / 2.0).collect();
        Self { points: Packed::new(points.t()), offsets, gamma }
    }

    /// x·p − ‖p‖²/2 for each row and point, which is greatest for the nearest point.
    pub fn closeness(&self, x: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut values = Array2::zeros((x.nrows(), self.offsets.len()));
        self.points.multiply(x, Start::Bias(&self.offsets), values.view_mut());
        values
    }

    /// The kernel's value for each row and point.
    pub fn values(&self, x: ArrayView2<'_, f32>) -> Array2<f32> {
        let (mut values, x, gamma) = (self.closeness(x), x.as_standard_layout(), self.gamma);
        let (x, output) = (x.view(), values.view_mut());
        vectorize!(|simd, x: ArrayView2<'a, f32>, output: ArrayViewMut2<'a, f32>, gamma: f32| {
            exponentiate(simd, x, output, gamma);
        });
        values
    }
}

#[inline(always)]
fn exponentiate<S: Simd>(simd: S, x: ArrayView2<'_, f32>, mut closeness: ArrayViewMut2<'_, f32>, gamma: f32) {
    for (row, values) in x.outer_iter().zip(closeness.outer_iter_mut()) {
        let own = simd.splat_f32s(-gamma * math::sum_of_squares(simd, row.as_slice().unwrap_or_default()));
        math::map(
            simd,
            values.into_slice().unwrap_or_default(),
            #[inline(always)]
            |value| math::exp(simd, simd.mul_add_e_f32s(value, simd.splat_f32s(2.0 * gamma), own)),
        );
    }
}

/// φ(x) = k(x)·U⁻¹, where UᵀU is the kernel among the prototypes. Then φ(x)·φ(y) approximates the kernel of x and y.
pub(super) struct Nystrom {
    kernel: Kernel,
    /// U⁻¹, which is upper triangular.
    whitening: Array2<f32>,
}

impl Nystrom {
    pub fn new(prototypes: ArrayView2<'_, f32>, gamma: f32) -> Result<Self> {
        let kernel = Kernel::new(prototypes, gamma);
        let identity = Array2::<f64>::eye(prototypes.nrows());
        let among = kernel.values(prototypes).mapv(f64::from) + &identity * JITTER;
        let inverse =
            among.cholesky(UPLO::Upper).and_then(|u| u.solve_triangular(UPLO::Upper, Diag::NonUnit, &identity));
        let inverse =
            inverse.map_err(|error| Error::Training(format!("the prototypes' kernel is singular: {error}")))?;
        Ok(Self { kernel, whitening: inverse.mapv(|value| value as f32) })
    }

    /// φ of each row.
    pub fn features(&self, x: ArrayView2<'_, f32>) -> Array2<f32> {
        let count = self.whitening.nrows();
        let stripes = (0..count).step_by(STRIPE).map(|first| first..count.min(first + STRIPE));
        let stripes =
            Vec::from_iter(stripes.map(|at| (Packed::new(self.whitening.slice(s![..at.end, at.clone()])), at)));
        let mut features = Array2::zeros((x.nrows(), count));
        let outputs = features.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).into_par_iter();
        outputs.zip(x.axis_chunks_iter(Axis(0), BLOCK_ROWS)).for_each(|(mut features, x)| {
            let values = self.kernel.values(x);
            for (stripe, at) in &stripes {
                stripe.multiply(values.slice(s![.., ..at.end]), Start::Zero, features.slice_mut(s![.., at.clone()]));
            }
        });
        features
    }

    /// The weights on kernel values that act as `weights` do on φ.
    pub fn kernel_weights(&self, weights: &[f32]) -> Vec<f32> {
        let combine = |(&entry, &weight): (&f32, &f32)| f64::from(entry) * f64::from(weight);
        self.whitening.outer_iter().map(|row| row.iter().zip(weights).map(combine).sum::<f64>() as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_reproduce_the_kernel_among_the_prototypes() {
        let points =
            Array2::from_shape_fn((70, 9), |(row, column)| ((row * row + 3) as f32 * (column + 1) as f32).sin());
        let features = Nystrom::new(points.view(), 0.3).unwrap().features(points.view());
        for (a, b) in [(0, 0), (3, 69), (64, 65), (20, 7)] {
            let expected = (-0.3 * (&points.row(a) - &points.row(b)).pow2().sum()).exp();
            assert!(((&features.row(a) * &features.row(b)).sum() - expected).abs() < 1e-3);
        }
    }
}
