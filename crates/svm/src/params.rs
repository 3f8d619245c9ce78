//! The settings of training.

use serde::{Deserialize, Serialize};

use crate::error::{Result, within};

/// The settings of C-SVC with the kernel exp(−γ‖x − y‖²). The defaults are LIBSVM's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Params {
    /// The cost C of a margin error.
    pub c: f64,
    /// The kernel's γ; `None` for one over the number of features.
    pub gamma: Option<f64>,
    /// Factors on C for negative and for positive rows.
    pub class_weights: [f64; 2],
    /// The violation of optimality below which training stops.
    pub tolerance: f64,
    /// The memory for kernel values.
    pub cache_bytes: usize,
    /// Whether variables that press against a bound are set aside for a while.
    pub shrinking: bool,
    /// Whether [`fit`](Self::fit) adds Platt's probabilities, at the price of five more fits.
    pub probability: bool,
    /// The seed of the folds behind those probabilities.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            c: 1.0,
            gamma: None,
            class_weights: [1.0; 2],
            tolerance: 1e-3,
            cache_bytes: 100 << 20,
            shrinking: true,
            probability: false,
            seed: 0,
        }
    }
}

impl Params {
    /// Checks the ranges of the settings, as training does.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn check(&self) -> Result<()> {
        within("the cost C", self.c, 1e-12, 1e12)?;
        self.gamma.map_or(Ok(()), check_gamma)?;
        self.class_weights.iter().try_for_each(|&weight| within("a class weight", weight, 1e-9, 1e9))?;
        within("the tolerance", self.tolerance, 1e-12, 1e3)
    }

    /// The γ for rows of `dimension` features.
    pub(crate) fn gamma_for(&self, dimension: usize) -> f64 {
        self.gamma.unwrap_or(1.0 / dimension as f64)
    }
}

pub(crate) fn check_gamma(gamma: f64) -> Result<()> {
    within("gamma", gamma, 1e-30, 1e20)
}
