//! What a sequence model is made of, and how it is trained.

use std::path::Path;

use betaturn_esm::{Checkpoint, Encoder, Event, Precision, Source};
use betaturn_net::sequence::{Block, Schedule};
use serde::{Deserialize, Serialize};

use crate::{Error, Method, Progress, Result, Step, Unit};

/// The design of a sequence model. The methods' own are the JSON files in `models/`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The source of the inputs; without one they are the residues themselves.
    pub language_model: Option<LanguageModel>,
    /// The channels of each network.
    pub width: usize,
    /// The blocks of each network.
    pub blocks: Vec<Block>,
    /// The networks in the ensemble, which differ in their seeds.
    pub members: usize,
    /// The weights in the loss of: lying in a turn, the type of turn, secondary structure and shape.
    pub loss_weights: [f32; 4],
    /// How each network is trained.
    pub schedule: Schedule,
}

/// The layers of an ESM-2 checkpoint that feed a network.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageModel {
    /// The checkpoint.
    pub checkpoint: Checkpoint,
    /// The layers, from 1. Those above the highest are never run.
    pub layers: Vec<usize>,
}

impl Recipe {
    pub(crate) fn of(method: Method) -> Self {
        let text = match method {
            Method::Esm => include_str!("../../models/esm.json"),
            Method::EsmSmall => include_str!("../../models/esm-small.json"),
            _ => include_str!("../../models/fast.json"),
        };
        serde_json::from_str(text).expect("the methods' recipes are valid")
    }
}

impl LanguageModel {
    pub(super) fn load(&self, weights: Option<&Path>, progress: Progress<'_>) -> Result<Encoder> {
        let source = weights.map_or(Source::Hub(self.checkpoint), |folder| Source::Folder(folder.into()));
        let name = format!("ESM-2 {}", self.checkpoint.size());
        let encoder = Encoder::load(&source, Precision::fastest(), &|event| match event {
            Event::Waiting => progress(Step {
                task: "Waiting for another betaturn to prepare the weights",
                done: 0,
                total: 1,
                unit: Unit::Wait,
            }),
            Event::Converting { done, total } => progress(Step::new(&format!("Converting {name}, once"), done, total)),
            Event::Downloading { done, total } => {
                let task = format!("Downloading {name} ({} MB), once", total / 1_000_000);
                progress(Step { task: &task, done, total, unit: Unit::Bytes });
            }
        })?;
        if (encoder.layers(), encoder.width()) != (self.checkpoint.layers(), self.checkpoint.width()) {
            return Err(Error::WrongWeights { expected: self.checkpoint.name(), found: encoder.layers() });
        }
        Ok(encoder)
    }
}
