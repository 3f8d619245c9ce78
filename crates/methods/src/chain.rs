//! What a predictor may see of a chain, kept apart from what was observed.

use std::path::PathBuf;

use betaturn_chain::{Annotation, Secondary, Shape};
use betaturn_profile::{Source, Track, pssm::Row};
use ndarray::Array2;

use crate::{Error, Result};

/// A predictor's input. Each track has one entry a residue, and none comes from the chain's own structure.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// The chain's name.
    pub id: String,
    /// One upper-case letter a residue.
    pub sequence: String,
    /// Its profile.
    pub pssm: Option<Vec<Row>>,
    /// Another program's prediction of its secondary structure.
    pub secondary: Option<Vec<Secondary>>,
    /// Another program's prediction of its shape letters.
    pub shape: Option<Vec<Shape>>,
    /// The `esm` model's probabilities of the three states and the nine shapes. They are filled in for `hsvmlr-esm`.
    pub esm_tracks: Option<Array2<f32>>,
}

impl Chain {
    /// A chain with nothing but its sequence.
    pub fn new(id: impl Into<String>, sequence: impl Into<String>) -> Self {
        Self { id: id.into(), sequence: sequence.into(), ..Self::default() }
    }

    /// The profile, for a method that cannot do without.
    pub fn required_pssm(&self) -> Result<&[Row]> {
        self.pssm.as_deref().ok_or_else(|| Error::NoPssm(self.id.clone()))
    }
}

/// A chain to train on or to score.
#[derive(Clone, Debug)]
pub struct Example {
    /// The inputs.
    pub chain: Chain,
    /// The labels.
    pub observed: Annotation,
}

/// Where tracks are: each in one file, or in a folder of files named after the ids.
#[derive(Clone, Debug, Default)]
pub struct TrackPaths {
    /// Profiles.
    pub pssm: Option<PathBuf>,
    /// Predicted secondary structure.
    pub secondary: Option<PathBuf>,
    /// Predicted shape strings.
    pub shape: Option<PathBuf>,
}

/// Opened [`TrackPaths`].
pub struct Tracks {
    pssm: Option<Source<Row>>,
    secondary: Option<Source<Secondary>>,
    shape: Option<Source<Shape>>,
}

impl Tracks {
    /// Reads the files and lists the folders.
    pub fn open(paths: &TrackPaths) -> Result<Self> {
        Ok(Self {
            pssm: paths.pssm.as_deref().map(Source::open).transpose()?,
            secondary: paths.secondary.as_deref().map(Source::open).transpose()?,
            shape: paths.shape.as_deref().map(Source::open).transpose()?,
        })
    }

    /// Gives `chain` its tracks, each checked against its sequence.
    pub fn fill(&self, chain: &mut Chain) -> Result<()> {
        fn fill<T: Track>(
            track: &mut Option<Vec<T>>,
            source: Option<&Source<T>>,
            id: &str,
            sequence: &str,
        ) -> Result<()> {
            if let Some(source) = source {
                *track = Some(source.get(id, sequence)?);
            }
            Ok(())
        }
        fill(&mut chain.pssm, self.pssm.as_ref(), &chain.id, &chain.sequence)?;
        fill(&mut chain.secondary, self.secondary.as_ref(), &chain.id, &chain.sequence)?;
        fill(&mut chain.shape, self.shape.as_ref(), &chain.id, &chain.sequence)
    }
}
