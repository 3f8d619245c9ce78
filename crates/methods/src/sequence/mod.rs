//! The models that need only a sequence: networks on ESM-2's embeddings, or on the residues themselves.

mod calibrate;
mod embeddings;
mod inputs;
mod outputs;
mod recipe;
mod scan;
mod train;

use std::{path::Path, sync::OnceLock};

use betaturn_esm::Encoder;
use betaturn_net::sequence::SequenceNetwork;
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::{
    calibrate::Calibration,
    inputs::{Scaling, canonical, one_hot},
};
pub use self::{
    recipe::{LanguageModel, Recipe},
    scan::Scan,
    train::Lesson,
};
use crate::{Chain, Prediction, Predictor, Progress, Result};

/// An ensemble of networks, with what feeds and calibrates them.
#[derive(Serialize, Deserialize)]
pub struct SequenceModel {
    /// `None` where the inputs are the residues themselves.
    language_model: Option<(LanguageModel, Scaling)>,
    networks: Vec<SequenceNetwork>,
    calibration: Calibration,
    #[serde(skip)]
    encoder: OnceLock<Encoder>,
}

impl SequenceModel {
    /// Whether it runs on ESM-2.
    pub fn has_language_model(&self) -> bool {
        self.language_model.is_some()
    }

    /// The mean log loss of a residue's turn label, and the MCC, on the chains that training held out.
    pub fn validation(&self) -> (f32, f32) {
        (self.calibration.log_loss, self.calibration.mcc)
    }

    /// As [`predict`](Predictor::predict), through the cache of embeddings, for chains that come up again and again.
    pub fn predict_cached(&self, sequences: &[&str], progress: Progress<'_>) -> Result<Vec<Prediction>> {
        let inputs = inputs::Cached::gather(self.parts(progress)?, sequences, progress)?;
        Ok(sequences.par_iter().map(|sequence| self.finish(inputs.rows(sequence))).collect())
    }

    pub(crate) fn load_encoder(&self, weights: Option<&Path>, progress: Progress<'_>) -> Result<Option<&Encoder>> {
        if let (Some((model, _)), None) = (&self.language_model, self.encoder.get()) {
            let encoder = model.load(weights, progress)?;
            return Ok(Some(self.encoder.get_or_init(|| encoder)));
        }
        Ok(self.encoder.get())
    }

    fn parts(&self, progress: Progress<'_>) -> Result<Option<(&LanguageModel, &Encoder)>> {
        let encoder = self.load_encoder(None, progress)?;
        Ok(self.language_model.as_ref().zip(encoder).map(|((model, _), encoder)| (model, encoder)))
    }

    /// From a chain's embeddings or one-hot rows to its prediction.
    fn finish(&self, mut rows: Array2<f32>) -> Prediction {
        if let Some((_, scaling)) = &self.language_model {
            scaling.apply(&mut rows);
        }
        self.calibration.predict(mean_logits(&self.networks, rows.view()))
    }
}

fn mean_logits(networks: &[SequenceNetwork], rows: ArrayView2<'_, f32>) -> Array2<f32> {
    let sum = networks.iter().map(|network| network.logits(rows)).reduce(|sum, logits| sum + logits);
    sum.expect("an ensemble has members") / networks.len() as f32
}

impl Predictor for SequenceModel {
    fn predict(&self, chains: &[&Chain]) -> Result<Vec<Prediction>> {
        let Some((model, encoder)) = self.parts(&|_| {})? else {
            let predict = |chain: &&Chain| self.finish(one_hot(&chain.sequence));
            // A lone chain stays on the calling thread and starts no pool, which callers may count on.
            return Ok(if let [chain] = chains {
                vec![predict(chain)]
            } else {
                chains.par_iter().map(predict).collect()
            });
        };
        let sequences: Vec<_> = chains.iter().map(|chain| canonical(&chain.sequence)).collect();
        let embeddings = encoder.embed(&sequences.iter().map(String::as_str).collect::<Vec<_>>(), &model.layers);
        Ok(embeddings.into_par_iter().map(|rows| self.finish(rows)).collect())
    }

    fn threshold(&self) -> f32 {
        self.calibration.threshold
    }
}
