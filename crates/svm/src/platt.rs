//! Platt's probabilities, fitted by Newton's method with the safeguards of Lin, Lin and Weng (2007).

use serde::{Deserialize, Serialize};

/// The probability 1 / (1 + exp(a·f + b)) of the class `true`, at decision value f.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    /// The slope, negative where the machine is better than chance.
    pub a: f64,
    /// The intercept.
    pub b: f64,
}

impl Sigmoid {
    /// The probability at `decision_value`, kept 10⁻⁷ from 0 and 1 as LIBSVM keeps it.
    pub fn probability(&self, decision_value: f64) -> f64 {
        self.unclamped(decision_value).clamp(1e-7, 1.0 - 1e-7)
    }

    fn unclamped(&self, decision_value: f64) -> f64 {
        1.0 / (1.0 + (self.a * decision_value + self.b).exp())
    }

    /// Fits held-out decision values and their labels.
    pub(crate) fn fit(samples: &[(f64, bool)]) -> Self {
        let positives = samples.iter().filter(|sample| sample.1).count() as f64;
        let negatives = samples.len() as f64 - positives;
        // Targets short of 0 and 1 keep the slope finite on separable data.
        let target = |label| if label { (positives + 1.0) / (positives + 2.0) } else { 1.0 / (negatives + 2.0) };
        let loss = |sigmoid: Self| -> f64 {
            let term = |&(value, label): &(f64, bool)| {
                let odds = sigmoid.a * value + sigmoid.b;
                target(label) * odds + (-odds).max(0.0) + (-odds.abs()).exp().ln_1p()
            };
            samples.iter().map(term).sum()
        };
        let mut best = Self { a: 0.0, b: ((negatives + 1.0) / (positives + 1.0)).ln() };
        for _ in 0..100 {
            let (mut by_a, mut by_b, mut aa, mut ab, mut bb) = (0.0, 0.0, 1e-12, 0.0, 1e-12);
            for &(value, label) in samples {
                let probability = best.unclamped(value);
                let (residual, weight) = (target(label) - probability, probability * (1.0 - probability));
                (by_a, by_b) = (by_a + residual * value, by_b + residual);
                (aa, ab, bb) = (aa + weight * value * value, ab + weight * value, bb + weight);
            }
            if by_a.abs().max(by_b.abs()) < 1e-5 {
                break;
            }
            let determinant = aa * bb - ab * ab;
            let (step_a, step_b) = ((ab * by_b - bb * by_a) / determinant, (ab * by_a - aa * by_b) / determinant);
            let (current, descent) = (loss(best), by_a * step_a + by_b * step_b);
            let at = |share: f64| Self { a: best.a + share * step_a, b: best.b + share * step_b };
            let mut shares = (0..32).map(|halvings| 0.5_f64.powi(halvings));
            let Some(share) = shares.find(|&share| loss(at(share)) < current + 1e-4 * share * descent) else { break };
            best = at(share);
        }
        best
    }
}
