//! Predictions that come in groups, prepared so that a resample of the groups is scored without sorting again.

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use crate::{Bootstrap, Confusion, Difference, Error, Interval, Result, ranking::scored_labels};

/// The five usual measures, as numbers, [`Interval`]s or [`Difference`]s. See [`Confusion`] for their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics<T = f64> {
    /// Accuracy.
    pub q_total: T,
    /// Precision.
    pub q_predicted: T,
    /// Recall.
    pub q_observed: T,
    /// Matthews' correlation coefficient.
    pub mcc: T,
    /// The area under the ROC curve.
    pub auc: T,
}

impl<T> Metrics<T> {
    /// The measures' usual names, in the order of [`Self::into_array`].
    pub const NAMES: [&'static str; 5] = ["Qtotal", "Qpredicted", "Qobserved", "MCC", "AUC"];

    /// The measures in the order of the fields.
    pub fn into_array(self) -> [T; 5] {
        [self.q_total, self.q_predicted, self.q_observed, self.mcc, self.auc]
    }
}

impl<T> From<[T; 5]> for Metrics<T> {
    fn from([q_total, q_predicted, q_observed, mcc, auc]: [T; 5]) -> Self {
        Self { q_total, q_predicted, q_observed, mcc, auc }
    }
}

/// A positive case's place among the sorted negatives.
#[derive(Clone, Copy, Debug)]
struct Positive {
    group: usize,
    below: usize,
    below_or_tied: usize,
}

/// Scores, calls and labels in groups, such as the residues of each chain. Measures pool all the cases.
#[derive(Clone, Debug)]
pub struct GroupedScores {
    confusions: Vec<Confusion>,
    /// Each negative case's group, by rising score.
    negatives: Vec<usize>,
    positives: Vec<Positive>,
}

impl GroupedScores {
    /// Takes each group's `(scores, calls, labels)`. Scores decide the AUC, and calls the other measures.
    pub fn new<'a, S: Copy + Into<f64> + 'a>(
        groups: impl IntoIterator<Item = (&'a [S], &'a [bool], &'a [bool])>,
    ) -> Result<Self> {
        let mut confusions = Vec::new();
        let mut classes = [Vec::new(), Vec::new()];
        for (group, (scores, calls, labels)) in groups.into_iter().enumerate() {
            confusions.push(Confusion::new(calls, labels)?);
            scored_labels(scores, labels)?.for_each(|(score, label)| classes[usize::from(label)].push((score, group)));
        }
        if classes.iter().all(Vec::is_empty) {
            return Err(Error::Empty);
        }
        classes.iter_mut().for_each(|class| class.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0)));
        let [negatives, positives] = classes;
        let place = |(score, group): (f64, usize)| Positive {
            group,
            below: negatives.partition_point(|negative| negative.0 < score),
            below_or_tied: negatives.partition_point(|negative| negative.0 <= score),
        };
        let positives = positives.into_iter().map(place).collect();
        Ok(Self { confusions, negatives: negatives.into_iter().map(|negative| negative.1).collect(), positives })
    }

    /// The counts over all groups.
    pub fn confusion(&self) -> Confusion {
        self.confusions.iter().copied().sum()
    }

    /// The measures over all groups.
    pub fn metrics(&self) -> Metrics {
        self.resampled(&vec![1; self.confusions.len()]).into()
    }

    /// The measures with their bootstrap intervals.
    pub fn intervals(&self, bootstrap: &Bootstrap) -> Result<Metrics<Interval>> {
        bootstrap.intervals(self.confusions.len(), |copies| self.resampled(copies)).map(Metrics::from)
    }

    /// Paired tests of these predictions minus those of `baseline`, which covers the same groups in the same order.
    pub fn compare(&self, baseline: &Self, bootstrap: &Bootstrap) -> Result<Metrics<Difference>> {
        let classes = |counts: &Confusion| (counts.positives(), counts.negatives());
        if !self.confusions.iter().map(classes).eq(baseline.confusions.iter().map(classes)) {
            return Err(Error::Unpaired);
        }
        let difference = |copies: &[u32]| {
            let (ours, theirs) = (self.resampled(copies), baseline.resampled(copies));
            std::array::from_fn::<_, 5, _>(|index| ours[index] - theirs[index])
        };
        bootstrap.differences(self.confusions.len(), difference).map(Metrics::from)
    }

    fn resampled(&self, copies: &[u32]) -> [f64; 5] {
        let counts: Confusion = self.confusions.iter().zip(copies).map(|(&counts, &copies)| counts * copies).sum();
        // The Mann–Whitney statistic, from a running count of the resample's negatives.
        let mut running = 0;
        let mut lower = Vec::with_capacity(self.negatives.len() + 1);
        lower.push(0);
        lower.extend(self.negatives.iter().map(|&group| {
            running += u64::from(copies[group]);
            running
        }));
        let twice_won =
            |case: &Positive| u64::from(copies[case.group]) * (lower[case.below] + lower[case.below_or_tied]);
        let pairs = counts.positives() as f64 * counts.negatives() as f64;
        let won = self.positives.iter().map(twice_won).sum::<u64>() as f64 / 2.0;
        let auc = if pairs == 0.0 { 0.5 } else { won / pairs };
        [counts.q_total(), counts.q_predicted(), counts.q_observed(), counts.mcc(), auc]
    }
}
