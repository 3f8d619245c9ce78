//! Principal component analysis, by the eigenvectors of the covariance matrix.

use betaturn_kernel::{Packed, Start};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use ndarray_linalg::{Eigh, UPLO};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::FitError;

/// Rows whose products are summed in single precision before they join the total.
const BLOCK_ROWS: usize = 512;
/// Rows that make one thread's task. Being fixed, it keeps the order of summation the same on any number of threads.
pub(crate) const TASK_ROWS: usize = 8 * BLOCK_ROWS;

/// The directions along which some rows vary most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    /// Inputs × components, each of unit length with its largest element positive.
    axes: Array2<f32>,
    /// −mean × axes.
    offsets: Vec<f32>,
    variance_shares: Vec<f32>,
}

impl Pca {
    /// Finds the first `components` of `rows`, or all of them if there are fewer.
    pub fn fit(rows: ArrayView2<'_, f32>, components: usize) -> Result<Self, FitError> {
        FitError::check_inputs(rows)?;
        if components == 0 {
            return Err(FitError::Empty("component"));
        }
        let sums = rows.fold_axis(Axis(0), 0.0, |sum, &value| sum + f64::from(value));
        let mean = sums.mapv(|sum| (sum / rows.nrows() as f64) as f32);
        let (variances, vectors) =
            scatter(rows, &mean).eigh(UPLO::Lower).map_err(|error| FitError::Decomposition(error.to_string()))?;

        // LAPACK puts the largest eigenvalue last.
        let first = rows.ncols().saturating_sub(components);
        let mut axes = vectors.slice(s![.., first..;-1]).as_standard_layout().mapv(|value| value as f32);
        for mut axis in axes.columns_mut() {
            axis *= axis.iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).map_or(1.0, |largest| largest.signum());
        }
        let offsets = axes.columns().into_iter().map(|axis| -(&axis * &mean).sum()).collect();
        let total = variances.sum().max(f64::MIN_POSITIVE);
        let variance_shares = variances.slice(s![first..;-1]).iter().map(|value| (value / total) as f32).collect();
        Ok(Self { axes, offsets, variance_shares })
    }

    /// Each component's share of the total variance, largest first.
    pub fn variance_shares(&self) -> &[f32] {
        &self.variance_shares
    }

    /// The coordinates of `rows` along the components.
    ///
    /// # Panics
    /// If the rows are not as wide as those fitted.
    pub fn transform(&self, rows: ArrayView2<'_, f32>) -> Array2<f32> {
        let mut coordinates = Array2::zeros((rows.nrows(), self.axes.ncols()));
        Packed::new(self.axes.view()).multiply(rows, Start::Bias(&self.offsets), coordinates.view_mut());
        coordinates
    }
}

/// Σ (x − mean)(x − mean)ᵀ.
fn scatter(rows: ArrayView2<'_, f32>, mean: &Array1<f32>) -> Array2<f64> {
    let shape = (rows.ncols(), rows.ncols());
    let tasks = rows.axis_chunks_iter(Axis(0), TASK_ROWS).into_par_iter().map(|rows| {
        let mut sum = Array2::zeros(shape);
        for block in rows.axis_chunks_iter(Axis(0), BLOCK_ROWS) {
            let centred = &block - mean;
            Packed::new(centred.view()).multiply(centred.t(), Start::Output, sum.view_mut());
        }
        sum
    });
    tasks.collect::<Vec<_>>().iter().fold(Array2::zeros(shape), |total, part| total + part.mapv(f64::from))
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use openblas_src as _;

    use super::*;

    #[test]
    fn it_finds_the_axes_of_a_tilted_cross() {
        // Arms of length 10 along (0.6, 0.8) and 5 along (0.8, −0.6), around (1, 2).
        let rows = array![[7.0, 10.0], [-5.0, -6.0], [5.0, -1.0], [-3.0, 5.0]];
        let pca = Pca::fit(rows.view(), 3).unwrap();
        let expected = array![[10.0, 0.0], [-10.0, 0.0], [0.0, 5.0], [0.0, -5.0]];
        assert!((pca.transform(rows.view()) - expected).iter().all(|error| error.abs() < 1e-5));
        assert_eq!(pca.variance_shares(), [0.8, 0.2]);
        assert_eq!(Pca::fit(rows.view(), 1).unwrap().variance_shares(), [0.8]);
        assert_eq!(Pca::fit(array![[f32::NAN]].view(), 1), Err(FitError::NotFinite));
    }
}
