//! The paper's own tables: selection on all chains, and tetrapeptides scored in nine folds.

use betaturn_eval::{GroupedScores, Metrics, Ranking};
use betaturn_fpreg::Selection;
use serde::Serialize;

use super::{Scorer, features, labelled, select};
use crate::{
    Example, Progress, Result, Step,
    cv::{Folds, mean},
};

const FOLDS: usize = 9;

/// `lrnn` by tetrapeptide. Thresholds are those of best MCC on the training chains.
#[derive(Clone, Debug, Serialize)]
pub struct Study {
    /// The selection on all chains. Its columns are [`Feature`](super::Feature)s.
    #[serde(skip)]
    pub selection: Selection,
    /// The number of tetrapeptides.
    pub tetrapeptides: usize,
    /// The number that are turns.
    pub turns: usize,
    /// That selection's regression, scored on the rows that it was fitted to.
    pub resubstitution: Metrics,
    /// The regression's mean over the folds, each of which makes its own selection.
    pub regression: Metrics,
    /// The network's mean over the same folds.
    pub network: Metrics,
    /// The number of folds: nine, unless there are fewer families of chains.
    pub folds: usize,
}

impl Study {
    /// Runs it.
    pub fn of(examples: &[Example], seed: u64, progress: Progress<'_>) -> Result<Self> {
        let folds = Folds::dealt(examples, FOLDS, seed)?;
        let (mut regression, mut network) = (Vec::new(), Vec::new());
        for &fold in folds.numbers() {
            progress(Step::new("lrnn by tetrapeptide", fold, folds.numbers().len()));
            let (training, test) = folds.split(examples, fold);
            let selection = select(&training)?;
            regression.push(measure(&training, &test, |peptides| regress(&selection, peptides))?);
            let scorer = Scorer::train(&training, selection.kept, seed, &|_| {})?;
            network.push(measure(&training, &test, |peptides| {
                Ok(scorer.scores(peptides).into_iter().map(f64::from).collect())
            })?);
        }
        let all = Vec::from_iter(examples);
        let (selection, labels) = (select(&all)?, labelled(examples).1);
        Ok(Self {
            tetrapeptides: labels.len(),
            turns: labels.iter().filter(|&&is_turn| is_turn).count(),
            resubstitution: measure(&all, &all, |peptides| regress(&selection, peptides))?,
            regression: mean(regression),
            network: mean(network),
            folds: folds.numbers().len(),
            selection,
        })
    }
}

fn regress(selection: &Selection, peptides: &[&[u8]]) -> Result<Vec<f64>> {
    Ok(selection.reduced.predict(features(peptides, &selection.kept).view())?)
}

fn measure(training: &[&Example], test: &[&Example], score: impl Fn(&[&[u8]]) -> Result<Vec<f64>>) -> Result<Metrics> {
    let (peptides, labels) = labelled(training.iter().copied());
    let threshold = Ranking::new(&score(&peptides)?, &labels)?.best_mcc().threshold;
    let (peptides, labels) = labelled(test.iter().copied());
    let scores = score(&peptides)?;
    let calls: Vec<bool> = scores.iter().map(|&score| score >= threshold).collect();
    Ok(GroupedScores::new([(&scores[..], &calls[..], &labels[..])])?.metrics())
}
