//! Penalised logistic regression for prediction, on many rows of hundreds of single-precision columns.
//!
//! A full IRLS step costs rows × columns². Here the information comes from a sample of the rows and serves for several
//! steps, with BFGS's secant corrections in between. The score is always exact, so the optimum is too.

mod curvature;
mod pass;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use self::{curvature::Curvature, pass::Pass};
use crate::{
    Error, Result,
    cholesky::{add_scaled, dot},
    error::{check_ridge, check_shape, check_values},
    inference::probability,
    newton::null_model,
};

const MAX_ITERATIONS: usize = 300;
const MAX_HALVINGS: usize = 30;

/// The settings of a ridge-penalised fit. Columns should be of the order of 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ridge {
    /// λ in the objective −log L + λ/2·Σβ², which spares the intercept. It is 1 by default.
    pub penalty: f64,
    /// The fit ends when the objective per row is about this close to its minimum; 10⁻⁷ by default.
    pub tolerance: f64,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { penalty: 1.0, tolerance: 1e-7 }
    }
}

/// A fitted ridge-penalised model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RidgeFit {
    /// The log-odds where every column is 0.
    pub intercept: f32,
    /// One for each column.
    pub weights: Vec<f32>,
    /// The objective that was reached, per row.
    pub objective: f64,
    /// The number of steps.
    pub iterations: usize,
    /// Whether the tolerance was met.
    pub converged: bool,
}

impl Ridge {
    /// Fits `labels` to the rows of `x`.
    pub fn fit(&self, x: ArrayView2<'_, f32>, labels: &[bool]) -> Result<RidgeFit> {
        check_ridge(self.penalty)?;
        check_shape(x.dim(), labels)?;
        let x = x.as_standard_layout();
        let (x, rows) = (x.view(), labels.len() as f64);
        let mut start = vec![0.0; x.ncols() + 1];
        start[0] = null_model(labels).0;
        let mut pass = Pass::at(x, labels, start, self.penalty);
        if !pass.score.iter().all(|score| score.abs() < 1e15) {
            check_values(x, x.ncols())?;
            return Err(Error::Parameter { name: "the columns of a ridge fit", rule: "of the order of 1" });
        }

        let mut curvature = Curvature::new(x, &pass.weights, self.penalty);
        let mut iterations = 0;
        let converged = loop {
            // The weights change most in the first steps.
            if iterations % 16 == 2 {
                curvature = Curvature::new(x, &pass.weights, self.penalty);
            }
            let step = curvature.solve(&pass.score);
            if dot(&step, &pass.score) / 2.0 <= self.tolerance * rows {
                break true;
            }
            let attempt = |halvings: usize| {
                let mut beta = pass.beta.clone();
                add_scaled(&mut beta, 0.5_f64.powi(halvings as i32), &step);
                Pass::at(x, labels, beta, self.penalty)
            };
            // The allowance is for rounding in the margins.
            let bound = pass.objective + 1e-6 * rows.sqrt();
            let next = (0..MAX_HALVINGS).map(attempt).find(|next| next.objective <= bound);
            let Some(next) = next.filter(|_| iterations < MAX_ITERATIONS) else { break false };
            curvature.correct(&pass, &next);
            pass = next;
            iterations += 1;
        };
        let weights = pass.beta[1..].iter().map(|&weight| weight as f32).collect();
        Ok(RidgeFit {
            intercept: pass.beta[0] as f32,
            weights,
            objective: pass.objective / rows,
            iterations,
            converged,
        })
    }
}

impl RidgeFit {
    /// Each row's probability.
    pub fn predict(&self, x: ArrayView2<'_, f32>) -> Result<Vec<f32>> {
        if x.ncols() != self.weights.len() {
            return Err(Error::Columns { expected: self.weights.len(), found: x.ncols() });
        }
        let logits = pass::logits(x.as_standard_layout().view(), self.intercept, &self.weights);
        if logits.iter().any(|logit| !logit.is_finite()) {
            check_values(x, x.ncols())?;
            return Err(Error::Damaged);
        }
        Ok(logits.into_iter().map(|logit| probability(logit.into()) as f32).collect())
    }
}
