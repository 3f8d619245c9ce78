//! What a model says of a chain, and the calls made from it.

use betaturn_chain::{Annotation, Letter, Turn, TurnType};
use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::Chain;

/// A model's output for one chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Each residue's probability of lying in a β-turn.
    pub probability: Vec<f32>,
    /// What the sequence models add.
    pub detail: Option<Detail>,
}

/// Probabilities, each with a row a residue.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    /// That a turn of each of [`TurnType::ALL`] starts at the residue. The last three rows are zero.
    pub types: Array2<f32>,
    /// Of helix, strand and coil.
    pub secondary: Array2<f32>,
    /// Of the nine shape letters.
    pub shape: Array2<f32>,
    /// The probability from which four residues are called a turn, as a multiple of the residues' threshold.
    pub turn_threshold_ratio: f32,
}

/// A prediction with its calls made.
#[derive(Clone, Debug, PartialEq)]
pub struct Calls {
    /// The calls, in the form of labels.
    pub annotation: Annotation,
    /// The probability of each of the annotation's `turns`.
    pub turn_probabilities: Vec<f32>,
}

impl From<Vec<f32>> for Prediction {
    fn from(probability: Vec<f32>) -> Self {
        Self { probability, detail: None }
    }
}

impl Detail {
    /// For each residue, the probability that a turn of any type starts there.
    pub fn start_probability(&self) -> Vec<f32> {
        self.types.outer_iter().map(|types| types.sum().min(1.0)).collect()
    }

    /// The likeliest type of a turn that starts at `index`.
    pub fn likeliest_type(&self, index: usize) -> TurnType {
        TurnType::ALL[likeliest(self.types.row(index))]
    }
}

impl Prediction {
    /// Deals out the probabilities of all the residues of `chains`.
    pub(crate) fn by_chain(probabilities: Vec<f32>, chains: &[&Chain]) -> Vec<Self> {
        let mut rest = probabilities.into_iter();
        chains.iter().map(|chain| Vec::from_iter(rest.by_ref().take(chain.sequence.len())).into()).collect()
    }

    /// Calls a residue from `threshold` up, and a turn where it is likely enough and all its residues are called.
    pub fn call(&self, chain: &Chain, threshold: f32) -> Calls {
        let mut annotation = Annotation {
            id: chain.id.clone(),
            sequence: chain.sequence.clone(),
            turn: self.probability.iter().map(|&probability| probability >= threshold).collect(),
            probability: self.probability.clone(),
            ..Annotation::default()
        };
        let Some(detail) = &self.detail else { return Calls { annotation, turn_probabilities: Vec::new() } };
        let starts = annotation.turn.windows(Turn::LENGTH).zip(detail.start_probability()).enumerate();
        let (turns, turn_probabilities) = starts
            .filter(|(_, (called, start))| {
                *start >= threshold * detail.turn_threshold_ratio && !called.contains(&false)
            })
            .map(|(index, (_, start))| (Turn(index, detail.likeliest_type(index)), start))
            .unzip();
        annotation.turns = Some(turns);
        annotation.secondary = states(detail.secondary.view());
        annotation.shape = states(detail.shape.view());
        Calls { annotation, turn_probabilities }
    }
}

/// The likeliest state of each row.
pub(crate) fn states<L: Letter>(probabilities: ArrayView2<'_, f32>) -> Vec<L> {
    probabilities.outer_iter().map(|row| L::ALL[likeliest(row)]).collect()
}

fn likeliest(probabilities: ArrayView1<'_, f32>) -> usize {
    (1..probabilities.len())
        .fold(0, |best, index| if probabilities[index] > probabilities[best] { index } else { best })
}
