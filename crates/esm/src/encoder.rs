//! The loaded model: sequences in, embeddings or residue likelihoods out.

use std::{ops::Range, sync::Mutex};

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::{
    Error, Event, Precision, Source,
    forward::{BLOCK_TOKENS, forward, logits},
    store::Weights,
    tokens::{MASK, token, tokenize},
    windows::{MAX_WINDOW, weight, windows},
};

/// Up to this many threads, a batch holds two blocks. More take half that, to spare memory and the cache they share.
const FEW_THREADS: usize = 4;

/// An ESM-2 model. Its work is shared among the threads of the current rayon pool.
pub struct Encoder {
    weights: Weights,
}

impl Encoder {
    /// Maps the model's converted weights. The first call downloads and converts them, and reports to `progress`.
    pub fn load(source: &Source, precision: Precision, progress: &dyn Fn(Event)) -> Result<Self, Error> {
        Ok(Self { weights: Weights::load(source, precision, progress)? })
    }

    /// A name for these weights at this precision, for caches of their output.
    pub fn key(&self) -> &str {
        &self.weights.key
    }

    /// The number of layers.
    pub fn layers(&self) -> usize {
        self.weights.layout.config.layers
    }

    /// The values in one layer's embedding of a residue.
    pub fn width(&self) -> usize {
        self.weights.layout.config.width
    }

    /// For each sequence, a row a residue that holds the outputs of `layers` side by side.
    ///
    /// Layers count from 1, and the last includes the final normalisation, like `hidden_states` in Transformers.
    /// Layers above the highest one asked for are not run.
    ///
    /// # Panics
    /// If the model has no such layer.
    pub fn embed(&self, sequences: &[&str], layers: &[usize]) -> Vec<Array2<f32>> {
        let (width, depth) = (self.width(), layers.iter().copied().max().unwrap_or(0));
        let mut embeddings: Vec<_> =
            sequences.iter().map(|chain| Array2::zeros((chain.len(), layers.len() * width))).collect();
        let (mut pieces, mut tokens) = (Vec::new(), Vec::new());
        for (chain, sequence) in sequences.iter().enumerate() {
            let (windows, mut totals) = (windows(sequence.len()), Array1::<f32>::zeros(sequence.len()));
            let weights = windows
                .iter()
                .map(|window| Array1::from_iter(window.clone().map(|at| weight(window, sequence.len(), at))));
            let weights: Vec<_> = weights.collect();
            windows
                .iter()
                .zip(&weights)
                .for_each(|(window, weights)| totals.slice_mut(s![window.clone()]).scaled_add(1.0, weights));
            for (window, weights) in windows.into_iter().zip(weights) {
                tokens.push(tokenize(&sequence.as_bytes()[window.clone()]));
                pieces.push((chain, weights / totals.slice(s![window.clone()]), window));
            }
        }
        // A residue lies in at most two windows, so the order in which they arrive cannot change its sum.
        self.run(&tokens, depth, |piece, layer, states| {
            let (chain, shares, window) = &pieces[piece];
            for (slot, _) in layers.iter().enumerate().filter(|(_, wanted)| **wanted == layer) {
                let mut target = embeddings[*chain].slice_mut(s![window.clone(), slot * width..(slot + 1) * width]);
                for ((mut row, state), &share) in target.outer_iter_mut().zip(states.outer_iter()).zip(shares) {
                    row.scaled_add(share, &state);
                }
            }
        });
        embeddings
    }

    /// A row for each of `positions`: the natural logarithm of the probability of each of `letters` there, when that
    /// residue alone is masked. A long chain is cut to the window around the position.
    ///
    /// # Panics
    /// If a position lies outside the sequence.
    pub fn masked_log_probabilities(&self, sequence: &str, positions: &[usize], letters: &[u8]) -> Array2<f32> {
        let length = sequence.len().min(MAX_WINDOW);
        let start = |position: usize| position.saturating_sub(length / 2).min(sequence.len() - length);
        let masked = positions.iter().map(|&position| {
            assert!(position < sequence.len(), "position {position} lies outside the sequence");
            let mut tokens = tokenize(&sequence.as_bytes()[start(position)..][..length]);
            tokens[position - start(position) + 1] = MASK;
            tokens
        });
        let mut hidden = Array2::zeros((positions.len(), self.width()));
        self.run(&masked.collect::<Vec<_>>(), self.layers(), |index, _, states| {
            hidden.row_mut(index).assign(&states.row(positions[index] - start(positions[index])));
        });
        let mut logits = logits(&self.weights, hidden.view());
        for mut row in logits.outer_iter_mut() {
            row -= row.fold(f32::MIN, |largest, &value| largest.max(value));
            row -= row.exp().sum().ln();
        }
        logits.select(Axis(1), &letters.iter().map(|&letter| token(letter).into()).collect::<Vec<_>>())
    }

    /// Runs `sequences`, and calls `observe(sequence, layer, its residues' states)` in any order of sequences.
    ///
    /// Each thread takes a batch of its own through all the layers, and helps with another's once none is left.
    fn run(&self, sequences: &[Vec<u8>], depth: usize, observe: impl FnMut(usize, usize, ArrayView2<'_, f32>) + Send) {
        let (pool, observe) = (rayon::current_num_threads(), Mutex::new(observe));
        let batches = batches(sequences, if pool <= FEW_THREADS { 2 * BLOCK_TOKENS } else { BLOCK_TOKENS });
        // At least two blocks a batch, so that there is something to help with.
        let sharers = pool.div_ceil(batches.len().max(1)).max(2).min(pool);
        batches.into_par_iter().with_max_len(1).for_each(|batch| {
            forward(&self.weights, &sequences[batch.clone()], depth, sharers, |layer, mut rest| {
                let mut observe = observe.lock().expect("no other batch has panicked");
                for index in batch.clone() {
                    let length = sequences[index].len();
                    let states;
                    (states, rest) = rest.split_at(Axis(0), length);
                    observe(index, layer, states.slice(s![1..length - 1, ..]));
                }
            });
        });
    }
}

/// Runs of about equal size, since a small last one would fetch every weight for a few tokens.
fn batches(sequences: &[Vec<u8>], usual_tokens: usize) -> Vec<Range<usize>> {
    let (mut batches, mut end, mut remaining) = (Vec::new(), 0, sequences.iter().map(Vec::len).sum::<usize>());
    while remaining > 0 {
        let (start, share, mut tokens) = (end, remaining / remaining.div_ceil(usual_tokens), 0);
        while end < sequences.len() && (end == start || tokens + sequences[end].len() / 2 <= share) {
            tokens += sequences[end].len();
            end += 1;
        }
        batches.push(start..end);
        remaining -= tokens;
    }
    batches
}
