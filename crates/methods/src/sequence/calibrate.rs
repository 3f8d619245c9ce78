//! Temperatures and thresholds, chosen on chains that trained no network.

use betaturn_chain::{Annotation, Turn};
use betaturn_eval::Ranking;
use betaturn_net::sequence::softmax_groups;
use ndarray::{Array1, Array2, Axis, concatenate, s};
use serde::{Deserialize, Serialize};

use super::outputs::{GROUPS, TURN, group_sizes, observed_targets, prediction};
use crate::{Prediction, Result};

#[derive(Serialize, Deserialize)]
pub(super) struct Calibration {
    /// The inverse temperature of each logit.
    sharpness: Array1<f32>,
    pub threshold: f32,
    /// `None` where the labels did not hold turn types, secondary structure and shape.
    turn_threshold_ratio: Option<f32>,
    pub log_loss: f32,
    pub mcc: f32,
}

impl Calibration {
    /// Scales each group's logits to the least log loss (Guo et al. 2017), and sets the thresholds of best MCC.
    pub fn fit(logits: Vec<Array2<f32>>, observed: &[&Annotation], has_detail: bool) -> Result<Self> {
        let stack = |chains: &[Array2<f32>]| {
            concatenate(Axis(0), &chains.iter().map(Array2::view).collect::<Vec<_>>()).expect("the columns agree")
        };
        let targets = stack(&observed.iter().copied().map(observed_targets).collect::<Vec<_>>());
        let (stacked, mut sharpness, mut log_loss) = (stack(&logits), Array1::ones(targets.ncols()), 0.0);
        for columns in GROUPS {
            let [logits, targets] = [&stacked, &targets].map(|rows| rows.slice(s![.., columns.clone()]));
            let probabilities = |factor: f32| {
                let mut scaled = logits.as_standard_layout().into_owned() * factor;
                softmax_groups(&mut scaled, &[columns.len()]);
                scaled
            };
            // The loss is convex in the factor, so bisect on its slope, Σ (p − t)·logit over the labelled rows.
            let (labelled, mut low, mut high) = (targets.sum_axis(Axis(1)).insert_axis(Axis(1)), 0.25, 2.0);
            for _ in 0..12 {
                let middle = (low + high) / 2.0;
                let slope = ((probabilities(middle) * &labelled - targets) * logits).mapv(f64::from).sum();
                *(if slope > 0.0 { &mut high } else { &mut low }) = middle;
            }
            sharpness.slice_mut(s![columns.clone()]).fill(low);
            if columns == TURN {
                let losses = probabilities(low).mapv(|probability| -probability.max(f32::MIN_POSITIVE).ln()) * targets;
                log_loss = (losses.mapv(f64::from).sum() / targets.nrows() as f64) as f32;
            }
        }
        let turn_threshold_ratio = has_detail.then_some(1.0);
        let draft = Self { sharpness, threshold: 0.5, turn_threshold_ratio, log_loss, mcc: 0.0 };
        let predictions: Vec<_> = logits.into_iter().map(|logits| draft.predict(logits)).collect();
        draft.with_thresholds(&predictions, observed)
    }

    fn with_thresholds(self, predictions: &[Prediction], observed: &[&Annotation]) -> Result<Self> {
        let (mut residues, mut turns) = ((Vec::<f32>::new(), Vec::new()), (Vec::new(), Vec::new()));
        for (prediction, observed) in predictions.iter().zip(observed) {
            residues.0.extend(&prediction.probability);
            residues.1.extend(&observed.turn);
            if let (Some(detail), Some(known)) = (&prediction.detail, &observed.turns) {
                let first = turns.1.len();
                turns.0.extend(detail.start_probability());
                turns.1.resize(turns.0.len(), false);
                known.iter().for_each(|&Turn(start, _)| turns.1[first + start] = true);
            }
        }
        let best =
            |(scores, labels): &(Vec<f32>, Vec<bool>)| Ok::<_, crate::Error>(Ranking::new(scores, labels)?.best_mcc());
        // Two decimals are more than the held-out chains can tell, and are easy to quote.
        let round = |threshold: f64| ((threshold * 100.0).round() / 100.0).clamp(0.01, 0.99) as f32;
        let cutoff = best(&residues)?;
        let threshold = round(cutoff.threshold);
        let turn_cutoff = self.turn_threshold_ratio.map(|_| best(&turns)).transpose()?;
        let turn_threshold_ratio = turn_cutoff.map(|cutoff| round(cutoff.threshold) / threshold);
        Ok(Self { threshold, turn_threshold_ratio, mcc: cutoff.confusion.mcc() as f32, ..self })
    }

    pub fn predict(&self, mut logits: Array2<f32>) -> Prediction {
        logits *= &self.sharpness;
        softmax_groups(&mut logits, &group_sizes());
        prediction(logits.view(), self.turn_threshold_ratio)
    }
}
