//! Penalised logistic regression on a matrix, plain or through a fixed number of kernel prototypes.
//!
//! The fixed-size form replaces the n × n kernel by Nyström features on m
//! prototypes, so that it costs n·m² and not n³.

use betaturn_fpreg::{Ridge, RidgeFit};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Prototypes,
    kernel::{BLOCK_ROWS, Kernel, Nystrom},
};
use crate::{Error, Result};

/// The settings of a regression. The defaults were chosen on scop916 without the relatives of bt426.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regression {
    /// λ in the objective −log L + λ/2·‖w‖².
    pub penalty: f64,
    /// The kernel, if there is one.
    pub kernel: Option<FixedSize>,
}

/// The settings of the kernel exp(−γ‖x − y‖²) and its approximation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedSize {
    /// How the prototypes are chosen.
    pub prototypes: Prototypes,
    /// Their number.
    pub count: usize,
    /// The kernel's γ.
    pub gamma: f32,
    /// The seed of the sample that they come from.
    pub seed: u64,
}

/// A fitted regression.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegressionFit {
    /// The prototypes and γ, if there is a kernel.
    pub kernel: Option<(Array2<f32>, f32)>,
    /// The weights on the features, or on their kernel values with the prototypes.
    pub linear: RidgeFit,
}

impl Regression {
    /// The settings of `lr`.
    pub fn linear() -> Self {
        Self { penalty: 30.0, kernel: None }
    }

    /// The settings of `fsklr`.
    pub fn kernel(prototypes: Prototypes, seed: u64) -> Self {
        Self { penalty: 0.25, kernel: Some(FixedSize { prototypes, count: 512, gamma: 1.0 / 64.0, seed }) }
    }

    /// Fits `labels` to the rows of `x`, and also gives those rows' probabilities.
    pub fn fit(&self, x: ArrayView2<'_, f32>, labels: &[bool]) -> Result<(RegressionFit, Vec<f32>)> {
        let solve = |features: ArrayView2<'_, f32>| {
            let fit = Ridge { penalty: self.penalty, ..Ridge::default() }.fit(features, labels)?;
            if !fit.converged {
                return Err(Error::Training("the regression did not converge; raise its penalty".into()));
            }
            Ok((fit.predict(features)?, fit))
        };
        let Some(kernel) = self.kernel else {
            return solve(x).map(|(probabilities, linear)| (RegressionFit { kernel: None, linear }, probabilities));
        };
        let prototypes = kernel.choose(x);
        let nystrom = Nystrom::new(prototypes.view(), kernel.gamma)?;
        let (probabilities, mut linear) = solve(nystrom.features(x).view())?;
        linear.weights = nystrom.kernel_weights(&linear.weights);
        Ok((RegressionFit { kernel: Some((prototypes, kernel.gamma)), linear }, probabilities))
    }
}

impl RegressionFit {
    /// Each row's probability.
    pub fn predict(&self, x: ArrayView2<'_, f32>) -> Result<Vec<f32>> {
        let Some((prototypes, gamma)) = &self.kernel else { return Ok(self.linear.predict(x)?) };
        if x.ncols() != prototypes.ncols() {
            return Err(betaturn_fpreg::Error::Columns { expected: prototypes.ncols(), found: x.ncols() }.into());
        }
        let kernel = Kernel::new(prototypes.view(), *gamma);
        let blocks = x.axis_chunks_iter(Axis(0), BLOCK_ROWS).into_par_iter();
        let blocks: Result<Vec<_>, _> = blocks.map(|block| self.linear.predict(kernel.values(block).view())).collect();
        Ok(blocks?.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_kernel_learns_a_circle() {
        let x = Array2::from_shape_fn((900, 2), |(row, axis)| [row / 30, row % 30][axis] as f32 / 14.5 - 1.0);
        let labels = Vec::from_iter(x.outer_iter().map(|point| point.pow2().sum() < 0.5));
        let errors = |kernel| {
            let (fit, fitted) = Regression { penalty: 0.01, kernel }.fit(x.view(), &labels).unwrap();
            let predicted = fit.predict(x.view()).unwrap();
            assert!(predicted.iter().zip(fitted).all(|(a, b)| (a - b).abs() < 1e-3));
            predicted.iter().zip(&labels).filter(|&(&p, &label)| (p > 0.5) != label).count()
        };
        assert!(errors(None) > 300);
        for prototypes in [Prototypes::KMeans, Prototypes::Entropy] {
            assert!(errors(Some(FixedSize { prototypes, count: 30, gamma: 1.0, seed: 1 })) < 15);
        }
    }
}
