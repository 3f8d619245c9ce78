//! Secondary structure and shape letters from a profile, for the methods that take them as inputs.
//!
//! The first stage is the thesis's: principal components of a window, and a network trained by scaled conjugate
//! gradient. The second reads those probabilities beside the residues and the profile, along the whole chain.
//!
//! ```
//! # use openblas_src as _;
//! use betaturn_chain::Letter;
//! use betaturn_methods::{Chain, secondary::SecondaryModel};
//!
//! let mut chain = Chain::new("helix", "SPEELLKKALELAKKLGD");
//! chain.pssm = Some(betaturn_profile::pssm::blosum62(&chain.sequence));
//! let predicted = SecondaryModel::embedded().predict(&chain)?;
//! assert!(Letter::spell(&predicted.secondary_letters()).contains("HHHHHHHHHH"));
//! # Ok::<(), betaturn_methods::Error>(())
//! ```

mod refiner;
mod study;
mod window_network;

use std::{io, sync::LazyLock};

use betaturn_chain::{Secondary, Shape};
use betaturn_net::sequence::{SequenceNetwork, softmax_groups};
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use self::window_network::{COMPONENTS, WindowNetwork};
pub use self::{
    study::{Accuracy, Trial, study},
    window_network::Encoding,
};
use crate::{Chain, Error, Example, Progress, Result, prediction::states};

/// The two stages.
#[derive(Serialize, Deserialize)]
pub struct SecondaryModel {
    first: WindowNetwork,
    second: SequenceNetwork,
}

/// A chain's probabilities, each with a row a residue.
#[derive(Clone, Debug, PartialEq)]
pub struct Probabilities {
    /// Of helix, strand and coil.
    pub secondary: Array2<f32>,
    /// Of the nine shape letters.
    pub shape: Array2<f32>,
}

impl Probabilities {
    /// Each residue's likeliest state.
    pub fn secondary_letters(&self) -> Vec<Secondary> {
        states(self.secondary.view())
    }

    /// Each residue's likeliest shape.
    pub fn shape_letters(&self) -> Vec<Shape> {
        states(self.shape.view())
    }
}

impl SecondaryModel {
    /// The model that ships in the crate. No relative of a bt426 chain trained it.
    pub fn embedded() -> &'static Self {
        static MODEL: LazyLock<SecondaryModel> = LazyLock::new(|| {
            postcard::from_bytes(include_bytes!("../../models/secondary.bin")).expect("the embedded model is whole")
        });
        &MODEL
    }

    /// Trains both stages on the examples that have a profile. The others teach only the second stage.
    pub fn train(examples: &[&Example], seed: u64, progress: Progress<'_>) -> Result<Self> {
        check_labels(examples)?;
        let profiled: Vec<_> = examples.iter().copied().filter(|example| example.chain.pssm.is_some()).collect();
        let first = WindowNetwork::train(&profiled, Encoding::Pssm, Some(COMPONENTS), seed, progress)?;
        Ok(Self { second: refiner::train(&first, examples, seed, progress), first })
    }

    /// Predicts from a chain's sequence and profile, on the calling thread.
    pub fn predict(&self, chain: &Chain) -> Result<Probabilities> {
        let mut values = self.second.logits(refiner::inputs(&self.first, chain)?.view());
        softmax_groups(&mut values, &refiner::GROUPS);
        let (secondary, shape) = values.view().split_at(Axis(1), refiner::GROUPS[0]);
        Ok(Probabilities { secondary: secondary.to_owned(), shape: shape.to_owned() })
    }

    /// Writes the bytes that [`embedded`](Self::embedded) reads.
    pub fn write(&self, output: impl io::Write) -> io::Result<()> {
        postcard::to_io(self, output).map(drop).map_err(io::Error::other)
    }
}

fn check_labels(examples: &[&Example]) -> Result<()> {
    match examples.iter().find(|example| example.observed.secondary.len() != example.chain.sequence.len()) {
        Some(example) => Err(Error::NoSecondaryLabels(example.chain.id.clone())),
        None => Ok(()),
    }
}
