//! Measures over all thresholds: ROC, precision–recall and the best MCC. One sort, then linear time.

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use crate::{Confusion, Error, Result, confusion::ratio, error::check_lengths};

/// What follows from calling every score that is at least `threshold`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cutoff {
    /// The lowest score that is called.
    pub threshold: f64,
    /// The counts that result.
    pub confusion: Confusion,
}

/// Scores ranked against labels. Equal scores always pass a threshold together.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// One for each distinct score, highest first; never empty.
    cutoffs: Vec<Cutoff>,
}

impl Ranking {
    /// Ranks `f32` or `f64` scores, of which higher means more likely positive.
    pub fn new(scores: &[impl Copy + Into<f64>], labels: &[bool]) -> Result<Self> {
        let mut cases: Vec<_> = scored_labels(scores, labels)?.collect();
        if cases.is_empty() {
            return Err(Error::Empty);
        }
        cases.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut confusion: Confusion = labels.iter().map(|&label| (false, label)).collect();
        let call = |tied: &[(f64, bool)]| {
            let positives = tied.iter().filter(|case| case.1).count() as u64;
            let negatives = tied.len() as u64 - positives;
            confusion.true_positives += positives;
            confusion.false_negatives -= positives;
            confusion.false_positives += negatives;
            confusion.true_negatives -= negatives;
            Cutoff { threshold: tied[0].0, confusion }
        };
        Ok(Self { cutoffs: cases.chunk_by(|a, b| a.0 == b.0).map(call).collect() })
    }

    /// Every distinct threshold, highest first.
    pub fn cutoffs(&self) -> &[Cutoff] {
        &self.cutoffs
    }

    /// The threshold of highest MCC; the highest such, if several are equal.
    pub fn best_mcc(&self) -> Cutoff {
        let better =
            |best: Cutoff, &next: &Cutoff| if next.confusion.mcc() > best.confusion.mcc() { next } else { best };
        self.cutoffs.iter().fold(self.cutoffs[0], better)
    }

    /// The ROC curve as (false-positive rate, true-positive rate), from (0, 0).
    pub fn roc(&self) -> Vec<(f64, f64)> {
        let points = self.counts().map(|counts| (counts.false_positive_rate(), counts.q_observed()));
        std::iter::once((0.0, 0.0)).chain(points).collect()
    }

    /// The area under the ROC curve: the chance that a positive outscores a negative, a tie counting half.
    /// It is ½ if a class is absent.
    pub fn auc(&self) -> f64 {
        let all = self.cutoffs[0].confusion;
        if all.positives() == 0 || all.negatives() == 0 {
            return 0.5;
        }
        self.roc().windows(2).map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0).sum()
    }

    /// The precision–recall curve as (recall, precision), by rising recall.
    pub fn precision_recall(&self) -> Vec<(f64, f64)> {
        self.counts().map(|counts| (counts.q_observed(), counts.q_predicted())).collect()
    }

    /// The mean, over the positives, of the precision at their score.
    pub fn average_precision(&self) -> f64 {
        let mut found = 0;
        let gain = |counts: Confusion| {
            let before = std::mem::replace(&mut found, counts.true_positives);
            (counts.true_positives - before) as f64 * counts.q_predicted()
        };
        ratio(self.counts().map(gain).sum(), self.cutoffs[0].confusion.positives() as f64)
    }

    fn counts(&self) -> impl Iterator<Item = Confusion> {
        self.cutoffs.iter().map(|cutoff| cutoff.confusion)
    }
}

/// Pairs scores with labels, once it is known that they match and are finite.
pub(crate) fn scored_labels(
    scores: &[impl Copy + Into<f64>],
    labels: &[bool],
) -> Result<impl Iterator<Item = (f64, bool)>> {
    check_lengths(scores.len(), labels.len())?;
    let scores = scores.iter().map(|&score| score.into());
    match scores.clone().enumerate().find(|(_, value): &(usize, f64)| !value.is_finite()) {
        Some((index, value)) => Err(Error::Score { index, value }),
        None => Ok(scores.zip(labels.iter().copied())),
    }
}
