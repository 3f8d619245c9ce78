//! Estimates and χ² tests.

use serde::{Deserialize, Serialize};

/// A χ² test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// The value of χ².
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// The chance of so large a value under the null hypothesis.
    pub p_value: f64,
}

impl Test {
    /// The likelihood-ratio test of a model of deviance `smaller_model` within one of `df` more coefficients.
    pub fn likelihood_ratio(smaller_model: f64, larger_model: f64, df: usize) -> Self {
        Self::chi_squared((smaller_model - larger_model).max(0.0), df)
    }

    fn chi_squared(statistic: f64, df: usize) -> Self {
        // With h = χ²/2: Q(1) = erfc √h, Q(0) = 0, and Q(k + 2) = Q(k) + h^(k/2)·e⁻ʰ / Γ(k/2 + 1).
        let half = statistic / 2.0;
        let term = |k: usize| (k as f64 / 2.0 * half.ln() - half - libm::lgamma(k as f64 / 2.0 + 1.0)).exp();
        let first = if df % 2 == 1 { libm::erfc(half.sqrt()) } else { 0.0 };
        let tail = first + (df % 2..df).step_by(2).map(term).sum::<f64>();
        Self { statistic, df, p_value: if df == 0 || half == 0.0 { 1.0 } else { tail.min(1.0) } }
    }
}

/// One term's log-odds ratio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coefficient {
    /// The estimate; 0 for an aliased column.
    pub estimate: f64,
    /// Its standard error; 0 for an aliased column.
    pub std_error: f64,
}

impl Coefficient {
    /// Wald's test against zero.
    pub fn wald(self) -> Test {
        Test::chi_squared(if self.std_error > 0.0 { (self.estimate / self.std_error).powi(2) } else { 0.0 }, 1)
    }

    /// The factor by which one more unit multiplies the odds.
    pub fn odds_ratio(self) -> f64 {
        self.estimate.exp().min(f64::MAX)
    }

    /// The odds ratio's 95% Wald interval.
    pub fn odds_ratio_interval(self) -> (f64, f64) {
        let end = |z: f64| Self { estimate: self.estimate + z * self.std_error, ..self }.odds_ratio();
        (end(-1.959_963_984_540_054), end(1.959_963_984_540_054))
    }
}

/// The probability whose log-odds are `logit`.
pub(crate) fn probability(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_the_tables() {
        for (statistic, df, p) in
            [(3.841_459, 1, 0.05), (9.210_34, 2, 0.01), (11.070_498, 5, 0.05), (124.342_11, 100, 0.05)]
        {
            assert!((Test::chi_squared(statistic, df).p_value - p).abs() < 1e-7, "{df} degrees of freedom");
        }
        assert_eq!([0.0, 1e9].map(|statistic| Test::chi_squared(statistic, 4).p_value), [1.0, 0.0]);
    }
}
