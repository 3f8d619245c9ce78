//! What a run has found.

use std::path::Path;

use anyhow::Result;
use betaturn_eval::{Bootstrap, Calibration, Difference, GroupedScores, Interval, Metrics, Ranking};
use betaturn_methods::{
    Dataset, Example, Method,
    cv::{self, Folds, Validation},
    lrnn::Study,
};
use serde_json::{Map, Value, json};

use super::published;

const CALIBRATION_BINS: usize = 10;

pub struct Results {
    pub name: String,
    /// What the data are.
    pub introduction: Vec<String>,
    pub outcomes: Vec<Outcome>,
    pub tetrapeptides: Option<Study>,
}

/// One method's predictions and their measures.
pub struct Outcome {
    pub method: Method,
    pub validation: Validation,
    is_pretrained: bool,
    /// Over the folds.
    pub mean: Metrics,
    /// Over all residues at once.
    pub pooled: Metrics<Interval>,
    pub against_hsvmlr: Option<Metrics<Difference>>,
    pub ranking: Ranking,
    pub calibration: Calibration,
    scores: GroupedScores,
}

impl Outcome {
    pub fn new(validation: Validation, is_pretrained: bool, examples: &[Example]) -> Result<Self> {
        let scores = cv::scores(validation.predictions.iter().zip(examples))?;
        let probabilities = Vec::from_iter(validation.predictions.iter().flat_map(|chain| &chain.probability).copied());
        let labels = Vec::from_iter(examples.iter().flat_map(|example| &example.observed.turn).copied());
        Ok(Self {
            method: validation.model.method(),
            is_pretrained,
            mean: cv::mean(validation.folds.iter().map(|fold| fold.metrics)),
            pooled: scores.intervals(&Bootstrap::default())?,
            against_hsvmlr: None,
            ranking: Ranking::new(&probabilities, &labels)?,
            calibration: Calibration::new(&probabilities, &labels, CALIBRATION_BINS)?,
            validation,
            scores,
        })
    }

    pub fn title(&self) -> String {
        let origin = if self.is_pretrained { ", built in and not trained here" } else { "" };
        format!("{} ({}{origin}), {:.1} s", self.method, self.method.summary(), self.validation.seconds)
    }
}

impl Results {
    pub fn new(path: &Path, dataset: &Dataset, folds: &Folds, notes: Vec<String>) -> Self {
        let name = betaturn_files::name_of(&path.canonicalize().unwrap_or(path.to_owned()));
        let labels = || dataset.examples.iter().flat_map(|example| &example.observed.turn);
        let (chains, residues) = (dataset.examples.len(), labels().count());
        let share = 100.0 * labels().filter(|&&turn| turn).count() as f64 / residues as f64;
        let origin = if folds.are_given() { "the data set's own" } else { "dealt by family" };
        let folds = folds.numbers().len();
        let mut introduction = vec![format!(
            "{name}: {chains} chains, {residues} residues, {share:.1}% in turns; {folds} folds, {origin}."
        )];
        introduction.extend(notes);
        if let Some(source) = &dataset.tracks.secondary {
            introduction
                .push(format!("Predicted secondary structure comes from `{}`.", betaturn_files::name_of(source)));
        }
        if dataset.examples.iter().any(|example| example.observed.near_bt426) {
            introduction.push("These figures are optimistic: scop916 tuned the methods' defaults, and trained the built-in predictors and JPred.".into());
        }
        Self { name, introduction, outcomes: Vec::new(), tetrapeptides: None }
    }

    pub fn of(&self, method: Method) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| outcome.method == method)
    }

    /// Tests every other method against H-SVM-LR, if that has been run.
    pub fn compare(&mut self) -> Result<()> {
        let Some(baseline) = self.of(Method::Hsvmlr).map(|outcome| outcome.scores.clone()) else { return Ok(()) };
        for outcome in self.outcomes.iter_mut().filter(|outcome| outcome.method != Method::Hsvmlr) {
            outcome.against_hsvmlr = Some(outcome.scores.compare(&baseline, &Bootstrap::default())?);
        }
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        let entry = |outcome: &Outcome| {
            let value = json!({
                "folds": outcome.validation.folds,
                "mean": outcome.mean,
                "pooled": outcome.pooled,
                "against_hsvmlr": outcome.against_hsvmlr,
                "published": published::of(outcome.method).map(|paper| Metrics::from(paper.figures)),
                "pretrained": outcome.is_pretrained,
                "seconds": outcome.validation.seconds,
            });
            (outcome.method.to_string(), value)
        };
        let methods = Map::from_iter(self.outcomes.iter().map(entry));
        json!({ "dataset": self.name, "notes": self.introduction, "methods": methods, "tetrapeptides": self.tetrapeptides })
    }
}
