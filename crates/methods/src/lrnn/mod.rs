//! Logistic regression that selects features of tetrapeptides, and a network that learns from those it keeps.
//!
//! A residue takes the highest score of the tetrapeptides that hold it. A logistic curve, which keeps their order,
//! turns those scores into probabilities.

mod study;
mod tetrapeptide;

use betaturn_chain::Turn;
use betaturn_eval::Ranking;
use betaturn_fpreg::{BackwardWald, Logistic, LogisticFit, Selection};
use betaturn_net::{Labelled, Loss, Optimiser, Perceptron, PerceptronParams};
use ndarray::{Array2, Axis, aview1};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::tetrapeptide::{features, labelled};
pub use self::{study::Study, tetrapeptide::Feature};
use crate::{Chain, Error, Example, Prediction, Predictor, Progress, Result, Settings, Step, cv::early_stopping_split};

const HIDDEN_UNITS: usize = 8;
const WEIGHT_DECAY: f64 = 2e-6;

/// A trained `lrnn` model.
#[derive(Serialize, Deserialize)]
pub struct LrnnModel {
    scorer: Scorer,
    calibration: LogisticFit,
    threshold: f32,
}

/// Scores tetrapeptides.
#[derive(Serialize, Deserialize)]
struct Scorer {
    /// The [`Feature`]s that the network reads.
    kept: Vec<usize>,
    network: Perceptron,
}

/// Backward selection among all the features.
fn select(examples: &[&Example]) -> Result<Selection> {
    let (peptides, labels) = labelled(examples.iter().copied());
    let selection =
        BackwardWald::default().fit(features(&peptides, &Vec::from_iter(0..Feature::COUNT)).view(), &labels)?;
    if selection.kept.is_empty() {
        return Err(Error::Training("no feature of the tetrapeptides is significant; give more chains".into()));
    }
    Ok(selection)
}

impl Scorer {
    fn train(examples: &[&Example], kept: Vec<usize>, seed: u64, progress: Progress<'_>) -> Result<Self> {
        let parts = early_stopping_split(examples)?.map(|part| {
            let (peptides, labels) = labelled(part);
            (features(&peptides, &kept), labels.into_iter().map(usize::from).collect::<Vec<_>>())
        });
        let [training, validation] = parts.each_ref().map(|(rows, classes)| Labelled { inputs: rows.view(), classes });
        let params = PerceptronParams {
            loss: Loss::SquaredError,
            optimiser: Optimiser::QuasiNewton,
            weight_decay: WEIGHT_DECAY,
            seed,
            ..PerceptronParams::new(HIDDEN_UNITS, 2)
        };
        let report = |step| progress(Step::new("Training the network", step, params.max_steps));
        Ok(Self { network: params.fit(training, Some(validation), report)?, kept })
    }

    /// The log of the ratio of the two outputs: turn against no turn.
    fn scores(&self, peptides: &[&[u8]]) -> Vec<f32> {
        let outputs = self.network.predict(features(peptides, &self.kept).view());
        outputs.outer_iter().map(|outputs| outputs[1].ln() - outputs[0].ln()).collect()
    }

    /// A column of each residue's highest score. It is empty for a chain too short to turn.
    fn residue_scores(&self, chain: &Chain) -> Array2<f32> {
        let scores = self.scores(&Vec::from_iter(chain.sequence.as_bytes().windows(Turn::LENGTH)));
        let holding = |index: usize| &scores[(index + 1).saturating_sub(Turn::LENGTH)..scores.len().min(index + 1)];
        let highest = (0..chain.sequence.len()).filter_map(|index| holding(index).iter().copied().reduce(f32::max));
        ndarray::Array1::from_iter(highest).insert_axis(Axis(1))
    }
}

impl LrnnModel {
    pub(crate) fn train(examples: &[&Example], settings: &Settings, progress: Progress<'_>) -> Result<Self> {
        progress(Step::new("Selecting features", 0, 1));
        let scorer = Scorer::train(examples, select(examples)?.kept, settings.seed, progress)?;
        let (mut scores, mut labels) = (Vec::new(), Vec::new());
        for example in examples {
            let column = scorer.residue_scores(&example.chain);
            labels.extend(example.observed.turn.iter().take(column.len()));
            scores.extend(column);
        }
        let scores = aview1(&scores).insert_axis(Axis(1));
        let calibration = Logistic::default().fit(scores, &labels)?;
        let threshold = Ranking::new(&calibration.predict(scores)?, &labels)?.best_mcc().threshold as f32;
        Ok(Self { scorer, calibration, threshold })
    }
}

impl Predictor for LrnnModel {
    fn predict(&self, chains: &[&Chain]) -> Result<Vec<Prediction>> {
        let predict = |chain: &&Chain| {
            if chain.sequence.len() < Turn::LENGTH {
                return Ok(vec![0.0; chain.sequence.len()].into());
            }
            let probabilities = self.calibration.predict(self.scorer.residue_scores(chain).view())?;
            Ok(Vec::from_iter(probabilities.into_iter().map(|probability| probability as f32)).into())
        };
        chains.par_iter().map(predict).collect()
    }

    fn threshold(&self) -> f32 {
        self.threshold
    }
}
