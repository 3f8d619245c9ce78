//! Newton's method (iteratively reweighted least squares), with step halving and warm starts.

use ndarray::{ArrayView1, Axis};

use crate::{
    cholesky::{Cholesky, add_scaled, dot},
    column::Column,
    likelihood::Likelihood,
};

const MAX_ITERATIONS: usize = 100;
const MAX_HALVINGS: usize = 40;

/// A fit ends when a step would lower the deviance by less than this.
pub(crate) const TOLERANCE: f64 = 1e-9;

/// A model to fit: the intercept, then the other columns.
#[derive(Clone)]
pub(crate) struct Problem<'a> {
    pub columns: Vec<&'a Column>,
    pub labels: &'a [bool],
    /// λ of the penalty λ·Σβ² on the deviance, for coefficients of the unscaled columns.
    pub ridge: f64,
}

/// Coefficients with the penalised likelihood around them.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub beta: Vec<f64>,
    pub likelihood: Likelihood,
}

/// The end of a fit.
pub(crate) struct Solution {
    /// The last point that was evaluated.
    pub point: Point,
    /// The factor of its information.
    pub factor: Cholesky,
    /// The Newton step from it, and the fall in deviance that this promises.
    pub step: Vec<f64>,
    pub gain: f64,
    pub converged: bool,
}

impl<'a> Problem<'a> {
    /// The unpenalised problem.
    pub fn new(columns: impl IntoIterator<Item = &'a Column>, labels: &'a [bool]) -> Self {
        Self { columns: columns.into_iter().collect(), labels, ridge: 0.0 }
    }

    /// The problem with only the columns `kept`.
    pub fn select(&self, kept: &[usize]) -> Self {
        Self { columns: kept.iter().map(|&index| self.columns[index]).collect(), ..*self }
    }

    /// Evaluates `beta`, which is padded with zeros if it is short.
    pub fn at(&self, mut beta: Vec<f64>) -> Point {
        beta.resize(self.columns.len(), 0.0);
        let mut likelihood = Likelihood::at(&self.columns, self.labels.len(), &beta);
        for (index, column) in self.columns.iter().enumerate().skip(1) {
            let weight = self.ridge / column.scale / column.scale;
            likelihood.deviance += weight * beta[index] * beta[index];
            likelihood.score[index] -= weight * beta[index];
            likelihood.information[[index, index]] += weight;
        }
        Point { beta, likelihood }
    }

    /// The fit of the intercept alone.
    pub fn null(&self) -> Point {
        self.at(vec![null_model(self.labels).0])
    }

    /// Fits the columns `kept`, starting from the best that the quadratic model around `point` offers them.
    pub fn solve_part(&self, kept: &[usize], point: &Point, tolerance: f64) -> Solution {
        let Likelihood { score, information, .. } = &point.likelihood;
        let pull = |&index: &usize| score[index] + (&information.row(index) * &ArrayView1::from(&point.beta)).sum();
        let information = information.select(Axis(0), kept).select(Axis(1), kept);
        let start = Cholesky::new(&information).solve(&kept.iter().map(pull).collect::<Vec<_>>());
        let part = self.select(kept);
        let start = Some(part.at(start)).filter(|start| start.likelihood.deviance <= null_model(self.labels).1 + 1.0);
        part.solve(start.unwrap_or_else(|| part.null()), tolerance)
    }

    /// Iterates from `point` until a step promises less than `tolerance`.
    pub fn solve(&self, mut point: Point, tolerance: f64) -> Solution {
        let mut iterations = 0;
        loop {
            let factor = Cholesky::new(&point.likelihood.information);
            let score = point.likelihood.score.to_vec();
            let step = factor.solve(&score);
            let gain = dot(&step, &score);
            let converged = gain < tolerance;
            iterations += 1;
            match (!converged && iterations < MAX_ITERATIONS).then(|| self.descend(&point, &step)).flatten() {
                Some(next) => point = next,
                None => return Solution { point, factor, step, gain, converged },
            }
        }
    }

    fn descend(&self, from: &Point, step: &[f64]) -> Option<Point> {
        // The allowance is for rounding, which near the optimum exceeds the gain.
        let bound = from.likelihood.deviance + 1e-13 * self.labels.len() as f64;
        let lengths = std::iter::successors(Some(1.0), |length| Some(length / 2.0)).take(MAX_HALVINGS);
        let attempt = |length| {
            let mut beta = from.beta.clone();
            add_scaled(&mut beta, length, step);
            self.at(beta)
        };
        lengths.map(attempt).find(|point| point.likelihood.deviance <= bound)
    }
}

impl Solution {
    /// The penalised deviance at the optimum.
    pub fn deviance(&self) -> f64 {
        (self.point.likelihood.deviance - if self.converged { self.gain } else { 0.0 }).max(0.0)
    }

    /// The coefficients at the optimum.
    pub fn beta(&self) -> Vec<f64> {
        let mut beta = self.point.beta.clone();
        if self.converged {
            add_scaled(&mut beta, 1.0, &self.step);
        }
        beta
    }
}

/// The log-odds and the deviance of the model without variables.
pub(crate) fn null_model(labels: &[bool]) -> (f64, f64) {
    let (all, events) = (labels.len() as f64, labels.iter().map(|&label| usize::from(label)).sum::<usize>() as f64);
    let others = all - events;
    ((events / others).ln(), -2.0 * (events * (events / all).ln() + others * (others / all).ln()))
}

/// `0..length` without `left_out`.
pub(crate) fn all_but(length: usize, left_out: usize) -> Vec<usize> {
    (0..length).filter(|&index| index != left_out).collect()
}
