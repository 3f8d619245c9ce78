//! How accurate the predictor is, and what principal components do for its first stage.

use std::time::Instant;

use betaturn_chain::Secondary;
use betaturn_eval::{Bootstrap, Interval};
use rayon::prelude::*;

use super::{COMPONENTS, Encoding, SecondaryModel, WindowNetwork, check_labels};
use crate::{Example, Progress, Result, prediction::states};

/// A first stage, trained and tested.
#[derive(Clone, Debug)]
pub struct Trial {
    /// What its windows hold.
    pub encoding: Encoding,
    /// The number of principal components, and the share of the variance that they keep.
    pub components: Option<(usize, f32)>,
    /// The steps of scaled conjugate gradient to the lowest validation loss.
    pub steps: usize,
    /// The time to train it, finding the components included.
    pub seconds: f64,
    /// The share of the test residues whose state is right.
    pub q3: Interval,
}

/// Shares of residues that are predicted rightly, with bootstrap intervals by chain.
#[derive(Clone, Debug)]
pub struct Accuracy {
    /// Of the three states, by the first stage alone.
    pub first_stage_q3: Interval,
    /// Of the three states.
    pub q3: Interval,
    /// Of the shape letters, if the chains are labelled with any.
    pub shape: Option<Interval>,
}

/// Trains a first stage on each encoding, without and with principal components.
pub fn study(training: &[&Example], test: &[&Example], seed: u64, progress: Progress<'_>) -> Result<Vec<Trial>> {
    check_labels(training).and(check_labels(test))?;
    let trial = |(encoding, components)| {
        let start = Instant::now();
        let stage = WindowNetwork::train(training, encoding, components, seed, progress)?;
        let seconds = start.elapsed().as_secs_f64();
        let components = stage.pca.as_ref().map(|pca| pca.variance_shares());
        let components = components.map(|shares| (shares.len(), shares.iter().sum()));
        Ok(Trial { encoding, components, steps: stage.network.steps(), seconds, q3: stage.q3(test)? })
    };
    let designs = [Encoding::OneHot, Encoding::Pssm].map(|encoding| [(encoding, None), (encoding, Some(COMPONENTS))]);
    designs.into_iter().flatten().map(trial).collect()
}

impl WindowNetwork {
    fn q3(&self, examples: &[&Example]) -> Result<Interval> {
        let count = |example: &&Example| {
            Ok(tally(&states::<Secondary>(self.predict(&example.chain)?.view()), &example.observed.secondary))
        };
        share_right(&examples.par_iter().map(count).collect::<Result<Vec<_>>>()?)
    }
}

impl SecondaryModel {
    /// Scores the model on labelled chains.
    pub fn accuracy(&self, examples: &[&Example]) -> Result<Accuracy> {
        check_labels(examples)?;
        let count = |Example { chain, observed }: &Example| {
            let predicted = self.predict(chain)?;
            Ok((
                tally(&predicted.secondary_letters(), &observed.secondary),
                tally(&predicted.shape_letters(), &observed.shape),
            ))
        };
        let (states, shapes): (Vec<_>, Vec<_>) = examples.par_iter().copied().map(count).collect::<Result<_>>()?;
        let q3 = share_right(&states)?;
        let shape = examples.iter().any(|example| !example.observed.shape.is_empty()).then(|| share_right(&shapes));
        Ok(Accuracy { first_stage_q3: self.first.q3(examples)?, q3, shape: shape.transpose()? })
    }
}

/// The residues that are right, and those that are labelled.
fn tally<L: PartialEq>(predicted: &[L], observed: &[L]) -> [usize; 2] {
    [predicted.iter().zip(observed).filter(|(predicted, observed)| predicted == observed).count(), observed.len()]
}

fn share_right(tallies: &[[usize; 2]]) -> Result<Interval> {
    let [share] = Bootstrap::default().intervals(tallies.len(), |copies| {
        let total =
            |at: usize| tallies.iter().zip(copies).map(|(tally, &copies)| tally[at] * copies as usize).sum::<usize>();
        [total(0) as f64 / total(1).max(1) as f64]
    })?;
    Ok(share)
}
