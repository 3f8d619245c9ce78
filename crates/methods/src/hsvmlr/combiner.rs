//! The second stage: from the machines' signed distances to a probability.

use betaturn_eval::Ranking;
use betaturn_fpreg::{Degree, Logistic, LogisticFit, Mfp, MfpFit, Variable};
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::Result;

/// How the distances are joined.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Fractional polynomials, after a univariate screen, with the significant pairwise interactions.
    Polynomials,
    /// A linear logistic model.
    Linear,
    /// The majority of the machines.
    Majority,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Combiner {
    Polynomials(MfpFit),
    Linear(LogisticFit),
    /// A logistic curve over the median distance, which passes a threshold just where the majority does.
    Median(LogisticFit),
}

impl Combiner {
    /// The fitted rule, and the probability from which it calls a turn.
    pub(super) fn fit(rule: Rule, distances: ArrayView2<'_, f64>, labels: &[bool]) -> Result<(Self, f32)> {
        let combiner = match rule {
            Rule::Polynomials => {
                let variable = |number| Variable::new(format!("d{number}"), Degree::Fp2);
                let variables: Vec<_> = (1..=distances.ncols()).map(variable).collect();
                Self::Polynomials(Mfp::purposeful().fit(&variables, distances, labels)?)
            }
            Rule::Linear => Self::Linear(Logistic::default().fit(distances, labels)?),
            Rule::Majority => Self::Median(Logistic::default().fit(medians(distances).view(), labels)?),
        };
        let threshold = Ranking::new(&combiner.probabilities(distances)?, labels)?.best_mcc().threshold as f32;
        Ok((combiner, threshold))
    }

    /// −2 log L on the rows that it was fitted to.
    pub(super) fn deviance(&self) -> f64 {
        match self {
            Self::Polynomials(MfpFit { fit, .. }) | Self::Linear(fit) | Self::Median(fit) => fit.deviance,
        }
    }

    pub(super) fn probabilities(&self, distances: ArrayView2<'_, f64>) -> Result<Vec<f32>> {
        let probabilities = match self {
            Self::Polynomials(fit) => fit.predict(distances)?,
            Self::Linear(fit) => fit.predict(distances)?,
            Self::Median(fit) => fit.predict(medians(distances).view())?,
        };
        Ok(probabilities.into_iter().map(|probability| probability as f32).collect())
    }
}

fn medians(distances: ArrayView2<'_, f64>) -> Array2<f64> {
    let median = |row: ndarray::ArrayView1<'_, f64>| {
        let mut row = row.to_vec();
        row.sort_by(f64::total_cmp);
        row.get(row.len().saturating_sub(1) / 2).copied().unwrap_or_default()
    };
    distances.map_axis(Axis(1), median).insert_axis(Axis(1))
}
