//! The features of a residue: a window of seven rows of its profile, and of predicted tracks.
//!
//! A row is first coded in bytes, a score or a probability in each. Models store their support vectors in that form,
//! and training reads the same rounded values, so nothing is lost by it.

use betaturn_chain::{AMINO_ACIDS, Letter, Secondary, Shape};
use betaturn_window::{Signal, logistic, one_hot};
use ndarray::{Array2, Axis, concatenate, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Chain, Error, Result, secondary::SecondaryModel};

/// The residues in a window.
pub const WINDOW: usize = 7;

/// A track's probabilities are multiplied by this, since seven rows of twenty scores would otherwise drown them.
const TRACK_WEIGHT: f32 = 3.0;
/// Another program's letter is right about four times in five, so it takes this share, and all states split the rest.
const LETTER_SHARE: f32 = 0.7;

const SCORES: usize = AMINO_ACIDS.len();
const STATES: usize = Secondary::ALL.len();
const SHAPES: usize = Shape::ALL.len();

/// Which tracks join the profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// None: 140 features.
    Profile,
    /// Secondary structure: 161.
    Secondary,
    /// The secondary structure of the central residue only: 143.
    Central,
    /// Secondary structure and shapes: 224.
    Shape,
    /// The `esm` model's secondary structure and shapes: 224.
    Esm,
}

impl Layout {
    /// The features of each residue of `chains`, a row a residue.
    ///
    /// A track that a chain lacks is predicted from its profile.
    pub fn matrix(self, chains: &[&Chain]) -> Result<Array2<f32>> {
        let features = self.decode(&self.encode(chains)?);
        let windows = features.residue_windows();
        Ok(features.select(&windows))
    }

    /// The memory of one residue's decoded features.
    pub(crate) fn residue_bytes(self) -> usize {
        let copied = if self == Self::Central { WINDOW * SCORES + STATES } else { 0 };
        (SCORES + self.track_channels() + copied) * size_of::<f32>()
    }

    fn track_channels(self) -> usize {
        match self {
            Self::Profile => 0,
            Self::Secondary | Self::Central => STATES,
            Self::Shape | Self::Esm => STATES + SHAPES,
        }
    }

    /// The chains in bytes: each score plus 128, then each probability times 255.
    pub(crate) fn encode(self, chains: &[&Chain]) -> Result<Signal<u8>> {
        let rows: Vec<_> = chains.par_iter().map(|chain| self.encode_chain(chain)).collect();
        let mut signal = Signal::new(SCORES + self.track_channels(), WINDOW)?;
        for rows in rows {
            signal.push(rows?.view())?;
        }
        Ok(signal)
    }

    fn encode_chain(self, chain: &Chain) -> Result<Array2<u8>> {
        let (profile, tracks) = (chain.required_pssm()?, self.tracks(chain)?);
        if tracks.nrows() != profile.len() || profile.len() != chain.sequence.len() {
            return Err(Error::TrackLength(chain.id.clone()));
        }
        let mut bytes = Vec::with_capacity(profile.len() * (SCORES + tracks.ncols()));
        for (scores, probabilities) in profile.iter().zip(tracks.outer_iter()) {
            bytes.extend(scores.map(|score| score.cast_unsigned().wrapping_add(128)));
            bytes.extend(probabilities.iter().map(|probability| (255.0 * probability + 0.5) as u8));
        }
        Ok(Array2::from_shape_vec((profile.len(), SCORES + tracks.ncols()), bytes).expect("the rows are alike"))
    }

    /// The probability of each state of each track.
    fn tracks(self, chain: &Chain) -> Result<Array2<f32>> {
        match self {
            Self::Profile => return Ok(Array2::zeros((chain.sequence.len(), 0))),
            Self::Esm => return chain.esm_tracks.clone().ok_or_else(|| Error::NoEsmTracks(chain.id.clone())),
            _ => {}
        }
        let given = (chain.secondary.as_deref().map(probabilities), chain.shape.as_deref().map(probabilities));
        let (secondary, shape) = match given {
            (Some(secondary), _) if self != Self::Shape => return Ok(secondary),
            (Some(secondary), Some(shape)) => (secondary, shape),
            (secondary, shape) => {
                let own = SecondaryModel::embedded().predict(chain)?;
                (secondary.unwrap_or(own.secondary), shape.unwrap_or(own.shape))
            }
        };
        if self != Self::Shape {
            return Ok(secondary);
        }
        concatenate(Axis(1), &[secondary.view(), shape.view()]).map_err(|_| Error::TrackLength(chain.id.clone()))
    }

    /// The features of [`encode`](Self::encode)d chains. Padding, which is all zeros, stays so.
    pub(crate) fn decode(self, codes: &Signal<u8>) -> Features {
        let scores: [f32; 256] = std::array::from_fn(|code| logistic((code as u8).wrapping_sub(128).cast_signed()));
        let weight = TRACK_WEIGHT / 255.0;
        let signal = codes
            .map(|channel, code| if channel < SCORES { scores[usize::from(code)] } else { weight * f32::from(code) });
        let central = (self == Self::Central).then(|| {
            let rows = ndarray::ArrayView2::from_shape(
                (signal.values().len() / signal.channels(), signal.channels()),
                signal.values(),
            )
            .expect("rows are whole");
            let mut values = Vec::new();
            for window in rows.axis_windows(Axis(0), WINDOW) {
                values.extend(window.slice(s![.., ..SCORES]));
                values.extend(window.slice(s![WINDOW / 2, SCORES..]));
            }
            values
        });
        Features { signal, central }
    }
}

/// A track of letters, as probabilities like those of the built-in predictor.
fn probabilities<L: Letter>(track: &[L]) -> Array2<f32> {
    let (states, soften) = (L::ALL.len(), |hot: f32| LETTER_SHARE * hot + (1.0 - LETTER_SHARE) / L::ALL.len() as f32);
    let values = track.iter().flat_map(|state| one_hot(state.index(), states).map(soften)).collect();
    Array2::from_shape_vec((track.len(), L::ALL.len()), values).expect("the rows are alike")
}

/// The feature vectors of some chains, numbered as their [`Signal`]'s windows are.
pub(crate) struct Features {
    signal: Signal,
    /// Every vector in turn, for the one layout whose vectors are no slices of the signal.
    central: Option<Vec<f32>>,
}

impl Features {
    /// The values, and the channels and width of the windows over them.
    fn parts(&self) -> (&[f32], usize, usize) {
        match &self.central {
            Some(values) => (values, WINDOW * SCORES + STATES, 1),
            None => (self.signal.values(), self.signal.channels(), self.signal.width()),
        }
    }

    /// All vectors, those centred on padding too.
    pub(crate) fn rows(&self) -> Result<betaturn_svm::Rows<'_>> {
        let (values, channels, width) = self.parts();
        Ok(betaturn_svm::Rows::windows(values, channels, width)?)
    }

    /// The number of each residue's vector.
    pub(crate) fn residue_windows(&self) -> Vec<usize> {
        self.signal.residue_windows()
    }

    /// Copies of the listed vectors.
    pub(crate) fn select(&self, windows: &[usize]) -> Array2<f32> {
        let (values, channels, width) = self.parts();
        let rows = Vec::from_iter(windows.iter().map(|window| &values[window * channels..][..width * channels]));
        Array2::from_shape_vec((windows.len(), width * channels), rows.concat()).expect("the rows are alike")
    }
}
