//! The four counts of a binary prediction, and the measures that follow from them.

use std::{
    iter::Sum,
    ops::{Add, Mul},
};

use serde::{Deserialize, Serialize};

use crate::{Result, error::check_lengths};

/// Counts of calls against labels. Measures are fractions, and 0 where their denominator is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion {
    /// Positives that were called.
    pub true_positives: u64,
    /// Negatives that were called.
    pub false_positives: u64,
    /// Positives that were missed.
    pub false_negatives: u64,
    /// Negatives that were left.
    pub true_negatives: u64,
}

impl Confusion {
    /// Counts `calls` against `labels`. Pairs `(call, label)` can also be collected.
    pub fn new(calls: &[bool], labels: &[bool]) -> Result<Self> {
        check_lengths(calls.len(), labels.len())?;
        Ok(calls.iter().copied().zip(labels.iter().copied()).collect())
    }

    /// The number of positive labels.
    pub fn positives(self) -> u64 {
        self.true_positives + self.false_negatives
    }

    /// The number of negative labels.
    pub fn negatives(self) -> u64 {
        self.true_negatives + self.false_positives
    }

    /// The number of cases.
    pub fn total(self) -> u64 {
        self.positives() + self.negatives()
    }

    /// Qtotal, or accuracy: the share of cases that are right.
    pub fn q_total(self) -> f64 {
        ratio((self.true_positives + self.true_negatives) as f64, self.total() as f64)
    }

    /// Qpredicted, or precision: the share of calls that are right.
    pub fn q_predicted(self) -> f64 {
        ratio(self.true_positives as f64, (self.true_positives + self.false_positives) as f64)
    }

    /// Qobserved, or recall: the share of positives that are called.
    pub fn q_observed(self) -> f64 {
        ratio(self.true_positives as f64, self.positives() as f64)
    }

    /// The share of negatives that are called.
    pub fn false_positive_rate(self) -> f64 {
        ratio(self.false_positives as f64, self.negatives() as f64)
    }

    /// Matthews' correlation coefficient.
    pub fn mcc(self) -> f64 {
        let [tp, fp, fn_, tn] =
            [self.true_positives, self.false_positives, self.false_negatives, self.true_negatives].map(|n| n as f64);
        ratio(tp * tn - fp * fn_, ((tp + fp) * (tp + fn_) * (tn + fp) * (tn + fn_)).sqrt())
    }
}

pub(crate) fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

/// Collects pairs `(call, label)`.
impl FromIterator<(bool, bool)> for Confusion {
    fn from_iter<I: IntoIterator<Item = (bool, bool)>>(pairs: I) -> Self {
        let one = |(call, label): (bool, bool)| Self {
            true_positives: u64::from(call & label),
            false_positives: u64::from(call & !label),
            false_negatives: u64::from(!call & label),
            true_negatives: u64::from(!call & !label),
        };
        pairs.into_iter().map(one).sum()
    }
}

impl Add for Confusion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            true_positives: self.true_positives + other.true_positives,
            false_positives: self.false_positives + other.false_positives,
            false_negatives: self.false_negatives + other.false_negatives,
            true_negatives: self.true_negatives + other.true_negatives,
        }
    }
}

/// Counts every case `copies` times.
impl Mul<u32> for Confusion {
    type Output = Self;

    fn mul(self, copies: u32) -> Self {
        let copies = u64::from(copies);
        Self {
            true_positives: self.true_positives * copies,
            false_positives: self.false_positives * copies,
            false_negatives: self.false_negatives * copies,
            true_negatives: self.true_negatives * copies,
        }
    }
}

impl Sum for Confusion {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}
