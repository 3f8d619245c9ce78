//! The rows that a network reads: one-hot residues, or scaled embeddings.

use betaturn_chain::{AMINO_ACIDS, amino_acid_index};
use betaturn_esm::Encoder;
use betaturn_kernel::{math, vectorize};
use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{LanguageModel, embeddings::Embeddings};
use crate::{Error, Progress, Result, Step};

/// The twenty amino acids and X.
pub(super) const RESIDUE_KINDS: usize = AMINO_ACIDS.len() + 1;

/// Selenocysteine and pyrrolysine count as their parents, and the ambiguous letters as X, since structures taught
/// the networks no others.
fn canonical_letter(letter: u8) -> u8 {
    match letter.to_ascii_uppercase() {
        b'U' => b'C',
        b'O' => b'K',
        letter if amino_acid_index(letter).is_some() => letter,
        _ => b'X',
    }
}

pub(super) fn canonical(sequence: &str) -> String {
    sequence.bytes().map(canonical_letter).map(char::from).collect()
}

pub(super) fn one_hot(sequence: &str) -> Array2<f32> {
    let mut rows = Array2::zeros((sequence.len(), RESIDUE_KINDS));
    for (position, letter) in sequence.bytes().enumerate() {
        rows[[position, amino_acid_index(canonical_letter(letter)).unwrap_or(AMINO_ACIDS.len())]] = 1.0;
    }
    rows
}

/// The unscaled rows of sequences that are read many times.
pub(super) struct Cached(Option<Embeddings>);

impl Cached {
    pub fn gather(
        source: Option<(&LanguageModel, &Encoder)>,
        sequences: &[&str],
        progress: Progress<'_>,
    ) -> Result<Self> {
        let gather = |(model, encoder): (&LanguageModel, _)| {
            let sequences: Vec<_> = sequences.iter().map(|sequence| canonical(sequence)).collect();
            let sequences: Vec<_> = sequences.iter().map(String::as_str).collect();
            Embeddings::gather(encoder, &model.layers, &sequences, &|done, total| {
                progress(Step::new("Embedding residues", done, total))
            })
        };
        source.map(gather).transpose().map(Self).map_err(Error::EmbeddingCache)
    }

    pub fn rows(&self, sequence: &str) -> Array2<f32> {
        self.0.as_ref().map_or_else(|| one_hot(sequence), |embeddings| embeddings.rows(&canonical(sequence)))
    }
}

/// Standardises each layer's part of a row, and then each channel, since a few are hundreds of times the rest.
#[derive(Serialize, Deserialize)]
pub(super) struct Scaling {
    layer_width: usize,
    means: Vec<f32>,
    factors: Vec<f32>,
}

impl Scaling {
    pub fn fit(layer_width: usize, columns: usize, chains: impl Iterator<Item = Array2<f32>>) -> Self {
        let neutral = Self { layer_width, means: vec![0.0; columns], factors: vec![1.0; columns] };
        let (mut count, mut sums, mut squares) = (0.0, Array1::<f64>::zeros(columns), Array1::<f64>::zeros(columns));
        for mut rows in chains {
            neutral.apply(&mut rows);
            let rows = rows.mapv(f64::from);
            count += rows.nrows() as f64;
            sums += &rows.sum_axis(Axis(0));
            squares += &rows.pow2().sum_axis(Axis(0));
        }
        let means = sums / count;
        let factors = (squares / count - means.pow2()).mapv(|variance| variance.max(1e-8).sqrt().recip() as f32);
        Self { layer_width, means: means.mapv(|mean| mean as f32).to_vec(), factors: factors.to_vec() }
    }

    pub fn apply(&self, rows: &mut Array2<f32>) {
        let (scaling, values) = (self, rows.as_slice_mut().expect("embeddings lie row by row"));
        vectorize!(|simd, scaling: &'a Scaling, values: &'a mut [f32]| {
            for row in values.chunks_exact_mut(scaling.means.len()) {
                for layer in row.chunks_exact_mut(scaling.layer_width) {
                    math::standardize(simd, layer, 1e-5);
                }
                for ((value, mean), factor) in row.iter_mut().zip(&scaling.means).zip(&scaling.factors) {
                    *value = (*value - mean) * factor;
                }
            }
        });
    }
}
