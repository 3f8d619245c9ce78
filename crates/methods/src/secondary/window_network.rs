//! The first stage: a window of residues, its principal components, and a network trained by scaled conjugate gradient.

use betaturn_chain::{AMINO_ACIDS, Letter, Secondary, amino_acid_index};
use betaturn_net::{Labelled, Pca, Perceptron, PerceptronParams};
use betaturn_window::Signal;
use ndarray::{Array2, aview2};
use serde::{Deserialize, Serialize};

use crate::{Chain, Error, Example, Progress, Result, Step, cv::early_stopping_split};

/// The residues in a window.
const WINDOW: usize = 15;
/// The principal components that are kept.
pub(super) const COMPONENTS: usize = 128;
const HIDDEN_UNITS: usize = 40;
const WEIGHT_DECAY: f64 = 2e-4;

/// What stands for a residue in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// A 1 for its amino acid, and nineteen zeros.
    OneHot,
    /// Its row of the profile.
    Pssm,
}

#[derive(Serialize, Deserialize)]
pub(super) struct WindowNetwork {
    encoding: Encoding,
    pub pca: Option<Pca>,
    pub network: Perceptron,
}

impl Encoding {
    /// A row for each residue of each chain, holding the window around it.
    fn windows<'a>(self, chains: impl IntoIterator<Item = &'a Chain>) -> Result<Array2<f32>> {
        let mut signal = Signal::new(AMINO_ACIDS.len(), WINDOW)?;
        for chain in chains {
            let rows: Vec<[f32; 20]> = match self {
                Self::OneHot => chain.sequence.bytes().map(one_hot).collect(),
                Self::Pssm => chain.required_pssm()?.iter().map(|row| row.map(scaled)).collect(),
            };
            if rows.len() != chain.sequence.len() {
                return Err(Error::TrackLength(chain.id.clone()));
            }
            signal.push(aview2(&rows))?;
        }
        Ok(signal.to_matrix())
    }
}

/// All zeros for a letter that is none of the twenty.
pub(super) fn one_hot(letter: u8) -> [f32; 20] {
    let own = amino_acid_index(letter);
    std::array::from_fn(|index| f32::from(own == Some(index)))
}

/// A score in half bits, brought within ±2.
pub(super) fn scaled(score: i8) -> f32 {
    f32::from(score.clamp(-8, 8)) / 4.0
}

impl WindowNetwork {
    /// Trains on the first `components` of the windows, or on the windows themselves.
    pub fn train(
        examples: &[&Example],
        encoding: Encoding,
        components: Option<usize>,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let [training, validation] = early_stopping_split(examples)?.map(|part| {
            let states = part.iter().flat_map(|example| &example.observed.secondary);
            let rows = encoding.windows(part.iter().map(|example| &example.chain));
            rows.map(|rows| (rows, states.map(|state| state.index()).collect::<Vec<_>>()))
        });
        let mut parts = [training?, validation?];
        let pca = components.map(|components| Pca::fit(parts[0].0.view(), components)).transpose()?;
        if let Some(pca) = &pca {
            parts.iter_mut().for_each(|(rows, _)| *rows = pca.transform(rows.view()));
        }
        let [training, validation] = parts.each_ref().map(|(rows, classes)| Labelled { inputs: rows.view(), classes });
        let params = PerceptronParams {
            weight_decay: WEIGHT_DECAY,
            max_steps: 400,
            seed,
            ..PerceptronParams::new(HIDDEN_UNITS, Secondary::ALL.len())
        };
        let report = |step| progress(Step::new("Training on windows", step, params.max_steps));
        Ok(Self { encoding, pca, network: params.fit(training, Some(validation), report)? })
    }

    /// Each residue's probability of helix, strand and coil.
    pub fn predict(&self, chain: &Chain) -> Result<Array2<f32>> {
        let windows = self.encoding.windows([chain])?;
        let components = self.pca.as_ref().map(|pca| pca.transform(windows.view()));
        Ok(self.network.predict(components.unwrap_or(windows).view()))
    }
}
