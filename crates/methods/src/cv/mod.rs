//! Cross-validation by chain: every choice for a fold is made on the other folds.

mod folds;
mod relatives;

use std::time::Instant;

use betaturn_chain::Annotation;
use betaturn_eval::{GroupedScores, Metrics};
use serde::Serialize;

pub(crate) use self::folds::early_stopping_split;
pub use self::{folds::Folds, relatives::families};
use crate::{Chain, Example, Method, Model, Prediction, Predictor, Progress, Result, Settings, Step};

/// How a method did on chains that it had not seen.
pub struct Validation {
    /// Each chain's prediction, in the data set's order.
    pub predictions: Vec<Annotation>,
    /// Each fold's figures.
    pub folds: Vec<FoldResult>,
    /// The model that predicted the first fold.
    pub model: Model,
    /// The time for all folds.
    pub seconds: f64,
}

/// The figures of one fold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FoldResult {
    /// Its number.
    pub fold: usize,
    /// The chains in it.
    pub chains: usize,
    /// The probability from which its model calls a turn.
    pub threshold: f32,
    /// The measures over its residues.
    #[serde(flatten)]
    pub metrics: Metrics,
}

impl Validation {
    /// Trains `method` without each fold in turn, and predicts that fold. The examples are [`Method::prepare`]d.
    pub fn cross(
        method: Method,
        examples: &[Example],
        folds: &Folds,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let start = Instant::now();
        let mut tally = Tally::new(examples, folds);
        let mut run_fold = |index: usize| -> Result<Model> {
            let (fold, count) = (folds.numbers()[index], folds.numbers().len());
            let report = |step: Step<'_>| {
                progress(Step { task: &format!("{method}, fold {} of {count}: {}", index + 1, step.task), ..step });
            };
            report(Step::new("Starting", index, count));
            let (training, test) = folds.split(examples, fold);
            let model = method.train(&training, settings, &report)?;
            tally.add(fold, &model.predict_labelled(&test, &report)?, model.threshold())?;
            Ok(model)
        };
        let model = run_fold(0)?;
        (1..folds.numbers().len()).try_for_each(|index| run_fold(index).map(drop))?;
        Ok(tally.finish(model, start))
    }

    /// Scores a model that was trained on other chains, fold by fold.
    pub fn of_trained(
        model: Model,
        examples: &[Example],
        folds: &Folds,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let start = Instant::now();
        model.prepare(settings.weights.as_deref(), progress)?;
        let predictions = model.predict_labelled(&examples.iter().collect::<Vec<_>>(), progress)?;
        let mut tally = Tally::new(examples, folds);
        for &fold in folds.numbers() {
            tally.add(fold, &folds.split(predictions.iter().cloned(), fold).1, model.threshold())?;
        }
        Ok(tally.finish(model, start))
    }
}

/// The mean of each measure over the folds, which is what the papers report.
pub fn mean(folds: impl IntoIterator<Item = Metrics>) -> Metrics {
    let folds: Vec<[f64; 5]> = folds.into_iter().map(Metrics::into_array).collect();
    std::array::from_fn(|at| folds.iter().map(|fold| fold[at]).sum::<f64>() / folds.len() as f64).into()
}

impl Model {
    /// Labelled chains come up again, so a language model's embeddings of them go through the cache.
    fn predict_labelled(&self, examples: &[&Example], progress: Progress<'_>) -> Result<Vec<Prediction>> {
        let chains: Vec<&Chain> = examples.iter().map(|example| &example.chain).collect();
        match self.as_sequence_model() {
            Some(model) => {
                model.predict_cached(&Vec::from_iter(chains.iter().map(|chain| &chain.sequence[..])), progress)
            }
            None => self.predict(&chains),
        }
    }
}

/// The folds that are done.
struct Tally<'a> {
    examples: &'a [Example],
    folds: &'a Folds,
    predictions: Vec<Annotation>,
    results: Vec<FoldResult>,
}

impl<'a> Tally<'a> {
    fn new(examples: &'a [Example], folds: &'a Folds) -> Self {
        Self { examples, folds, predictions: vec![Annotation::default(); examples.len()], results: Vec::new() }
    }

    fn add(&mut self, fold: usize, predictions: &[Prediction], threshold: f32) -> Result<()> {
        let mut chains = self.folds.split(self.predictions.iter_mut().zip(self.examples), fold).1;
        for ((slot, example), prediction) in chains.iter_mut().zip(predictions) {
            **slot = Annotation { fold: Some(fold), ..prediction.call(&example.chain, threshold).annotation };
        }
        let metrics = scores(chains.iter().map(|(predicted, example)| (&**predicted, *example)))?.metrics();
        self.results.push(FoldResult { fold, chains: chains.len(), threshold, metrics });
        Ok(())
    }

    fn finish(self, model: Model, start: Instant) -> Validation {
        Validation { predictions: self.predictions, folds: self.results, model, seconds: start.elapsed().as_secs_f64() }
    }
}

/// The residues of predictions against their examples' labels, grouped by chain.
pub fn scores<'a>(pairs: impl IntoIterator<Item = (&'a Annotation, &'a Example)>) -> Result<GroupedScores> {
    let chains = pairs
        .into_iter()
        .map(|(predicted, example)| (&predicted.probability[..], &predicted.turn[..], &example.observed.turn[..]));
    Ok(GroupedScores::new(chains)?)
}
