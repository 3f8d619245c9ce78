//! Whether probabilities mean what they say.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, ranking::scored_labels};

/// The cases whose probability lies in one range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    /// The range's lower end, included.
    pub from: f64,
    /// The range's upper end, excluded unless it is 1.
    pub to: f64,
    /// The number of cases.
    pub count: u64,
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that is positive.
    pub observed: f64,
}

/// A reliability diagram and its summaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The bins that hold any case, by rising probability.
    pub bins: Vec<CalibrationBin>,
    /// Expected calibration error: |predicted − observed| of a case's bin, averaged over the cases.
    pub expected_error: f64,
    /// Brier score: the mean squared difference between probability and label.
    pub brier: f64,
}

impl Calibration {
    /// Sorts the cases into `bins` ranges of equal width.
    pub fn new(probabilities: &[impl Copy + Into<f64>], labels: &[bool], bins: usize) -> Result<Self> {
        if !(1..=10_000).contains(&bins) {
            return Err(Error::Parameter { name: "the number of bins", rule: "from 1 to 10,000" });
        }
        if labels.is_empty() {
            return Err(Error::Empty);
        }
        let mut sums = vec![(0, 0.0, 0.0); bins];
        let mut squared_error = 0.0;
        for (probability, label) in scored_labels(probabilities, labels)? {
            if !(0.0..=1.0).contains(&probability) {
                return Err(Error::Probability(probability));
            }
            let (count, predicted, observed) = &mut sums[((probability * bins as f64) as usize).min(bins - 1)];
            *count += 1;
            *predicted += probability;
            *observed += f64::from(label);
            squared_error += (probability - f64::from(label)).powi(2);
        }
        let cases = labels.len() as f64;
        let expected_error = sums.iter().map(|(_, predicted, observed)| (predicted - observed).abs()).sum::<f64>();
        let bin = |(index, (count, predicted, observed)): (usize, (u64, f64, f64))| CalibrationBin {
            from: index as f64 / bins as f64,
            to: (index + 1) as f64 / bins as f64,
            count,
            predicted: predicted / count as f64,
            observed: observed / count as f64,
        };
        let bins = sums.into_iter().enumerate().filter(|(_, sums)| sums.0 > 0).map(bin).collect();
        Ok(Self { bins, expected_error: expected_error / cases, brier: squared_error / cases })
    }
}
