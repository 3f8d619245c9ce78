//! The first stage: SVMs whose support vectors are windows of one stored signal.

use betaturn_svm::{Rows, Solution, sliding_sums};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Machines that share γ and the windows that they were trained on.
#[derive(Serialize, Deserialize)]
pub(super) struct Machines {
    pub(super) gamma: f64,
    machines: Vec<Machine>,
}

#[derive(Serialize, Deserialize)]
struct Machine {
    /// From each support vector's window to the next one's, starting at window 0. Most steps are stored in a byte.
    steps: Vec<usize>,
    coefficients: Vec<f32>,
    bias: f64,
}

impl Machines {
    pub(super) fn new(gamma: f64, solutions: &[Solution]) -> Self {
        let machine = |solution: &Solution| Machine {
            steps: solution.support.iter().zip([0].iter().chain(&solution.support)).map(|(a, b)| a - b).collect(),
            coefficients: solution.coefficients.iter().map(|&coefficient| coefficient as f32).collect(),
            bias: solution.bias,
        };
        Self { gamma, machines: solutions.iter().map(machine).collect() }
    }

    pub(super) fn support_counts(&self) -> Vec<usize> {
        self.machines.iter().map(|machine| machine.steps.len()).collect()
    }

    /// Each machine's decision value (a column) at the `wanted` windows of `queries` (a row each).
    pub(super) fn distances(&self, support: Rows<'_>, queries: Rows<'_>, wanted: &[usize]) -> Result<Array2<f64>> {
        let mut weights = Array2::zeros((support.len(), self.machines.len()));
        for (machine, mut weights) in self.machines.iter().zip(weights.columns_mut()) {
            let mut window = 0_usize;
            for (&step, &coefficient) in machine.steps.iter().zip(&machine.coefficients) {
                window = window.saturating_add(step);
                *weights.get_mut(window).ok_or(betaturn_svm::Error::Row(window))? = coefficient;
            }
        }
        let sums = sliding_sums(support, weights.view(), self.gamma, queries)?;
        let distance = |(row, column): (usize, usize)| sums[[wanted[row], column]] + self.machines[column].bias;
        Ok(Array2::from_shape_fn((wanted.len(), self.machines.len()), distance))
    }
}
