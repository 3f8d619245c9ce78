//! A trained model of any method.

use std::path::Path;

use ndarray::{Array2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use crate::{
    Chain, Embedded, Method, Prediction, Progress, Result, hsvmlr::SvmModel, logistic::LogisticModel, lrnn::LrnnModel,
    sequence::SequenceModel,
};

/// Something that gives residues their probability of lying in a turn.
pub trait Predictor: Sync {
    /// One prediction for each chain, which depends on that chain alone. The work is shared among rayon's threads.
    fn predict(&self, chains: &[&Chain]) -> Result<Vec<Prediction>>;

    /// The probability from which a residue is called a turn, as chosen in training.
    fn threshold(&self) -> f32;
}

/// The parameters of a model. Files store a variant by its place, so new ones go last.
#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is one a model")]
pub enum Fitted {
    /// `esm`, `esm-small` or `fast`.
    Sequence(SequenceModel),
    /// H-SVM-LR, or another of the SVM methods.
    Svm(SvmModel),
    /// `lrnn`.
    Lrnn(LrnnModel),
    /// `lr`, `fsklr`, or one of their variants.
    Logistic(LogisticModel),
}

/// A trained model, as [`Method::train`] makes it and a model file holds it.
#[derive(Serialize, Deserialize)]
pub struct Model {
    method: Method,
    fitted: Fitted,
    /// The model whose predictions are this one's inputs. It is kept in the file, so that they never change.
    track_model: Option<SequenceModel>,
}

impl Model {
    pub(crate) fn new(method: Method, fitted: Fitted) -> Result<Self> {
        let track_model = method.needs_esm_tracks().then(|| Embedded::Esm.load()).transpose()?;
        Ok(Self { method, fitted, track_model: track_model.map(Self::into_sequence_model) })
    }

    /// The method that made it.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Its parameters.
    pub fn fitted(&self) -> &Fitted {
        &self.fitted
    }

    /// The model itself, if it is `esm`, `esm-small` or `fast`.
    pub fn as_sequence_model(&self) -> Option<&SequenceModel> {
        if let Fitted::Sequence(model) = &self.fitted { Some(model) } else { None }
    }

    pub(crate) fn into_sequence_model(self) -> SequenceModel {
        let Fitted::Sequence(model) = self.fitted else { unreachable!("only embedded sequence models come here") };
        model
    }

    /// Loads the language model, if it needs one, from the folder `weights` or else from the hub.
    ///
    /// Without this call, the first prediction loads it from the hub and reports no progress.
    pub fn prepare(&self, weights: Option<&Path>, progress: Progress<'_>) -> Result<()> {
        match self.as_sequence_model().or(self.track_model.as_ref()) {
            Some(model) => model.load_encoder(weights, progress).map(drop),
            None => Ok(()),
        }
    }

    /// Takes the chains to [`predict`](Predictor::predict) next: enough residues to keep the threads busy, and few
    /// enough to return within seconds.
    pub fn next_batch<T>(&self, chains: &mut impl Iterator<Item = T>, length: impl Fn(&T) -> usize) -> Vec<T> {
        let is_slow = self.as_sequence_model().is_none_or(SequenceModel::has_language_model);
        let (mut batch, mut room) = (Vec::new(), rayon::current_num_threads() * if is_slow { 1500 } else { 30_000 });
        while let Some(chain) = (room > 0).then(|| chains.next()).flatten() {
            room = room.saturating_sub(length(&chain));
            batch.push(chain);
        }
        batch
    }

    fn predictor(&self) -> &dyn Predictor {
        match &self.fitted {
            Fitted::Sequence(model) => model,
            Fitted::Logistic(model) => model,
            Fitted::Lrnn(model) => model,
            Fitted::Svm(model) => model,
        }
    }
}

impl Predictor for Model {
    fn predict(&self, chains: &[&Chain]) -> Result<Vec<Prediction>> {
        let lacking = chains.iter().any(|chain| chain.esm_tracks.is_none());
        let Some(track_model) = self.track_model.as_ref().filter(|_| lacking) else {
            return self.predictor().predict(chains);
        };
        let complete = |(&chain, tracks): (&&Chain, _)| Chain { esm_tracks: esm_tracks(&tracks), ..chain.clone() };
        let chains: Vec<_> = chains.iter().zip(track_model.predict(chains)?).map(complete).collect();
        self.predictor().predict(&chains.iter().collect::<Vec<_>>())
    }

    fn threshold(&self) -> f32 {
        self.predictor().threshold()
    }
}

/// [`Chain::esm_tracks`], from a sequence model's prediction.
pub(crate) fn esm_tracks(prediction: &Prediction) -> Option<Array2<f32>> {
    let detail = prediction.detail.as_ref()?;
    Some(concatenate![Axis(1), detail.secondary, detail.shape].as_standard_layout().into_owned())
}
