//! The transformer's forward pass over a batch of sequences.
//!
//! Everything but attention treats each token alone. So the tokens of all sequences are cut into blocks, and one
//! thread takes a block from one attention to the next while its activations are in cache.

use std::cell::RefCell;

use betaturn_kernel::{Aligned, Packed, Quantized, QuantizedRows, Start, math, vectorize};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use crate::{
    Precision,
    attention::{Rotary, attend},
    layout::{Layer, Linear, Norm},
    store::Weights,
    tokens::MASK,
};

/// Enough tokens that fetching a layer's weights is hidden behind their use.
pub(crate) const BLOCK_TOKENS: usize = 384;
/// The share of tokens that training replaced by the mask.
const TRAINING_MASK_RATE: f32 = 0.15 * 0.8;

/// Runs the first `depth` layers, and shows `observe` the states after each, counted from 1.
///
/// The work is cut so that `sharers` threads can take equal parts.
pub(crate) fn forward(
    weights: &Weights,
    sequences: &[Vec<u8>],
    depth: usize,
    sharers: usize,
    mut observe: impl FnMut(usize, ArrayView2<'_, f32>),
) {
    let (config, layers) = (&weights.layout.config, &weights.layout.layers[..depth]);
    let lengths: Vec<_> = sequences.iter().map(Vec::len).collect();
    let positions: Vec<_> = lengths.iter().flat_map(|&length| 0..length).collect();
    let rotary = Rotary::new(&weights[&weights.layout.frequencies], lengths.iter().copied().max().unwrap_or(0));
    let mut buffers = [1, 3, 1].map(|widths| Aligned::zeros(positions.len() * widths * config.width));
    let [mut states, mut projections, mut context] = buffers.each_mut().map(|buffer| matrix(buffer, positions.len()));
    embed_tokens(weights, sequences, states.view_mut());

    let blocks = positions.len().div_ceil(BLOCK_TOKENS).next_multiple_of(sharers);
    let block = positions.len().div_ceil(blocks);
    for finished in 0..=depth {
        let (last, next) = (layers[..finished].last(), layers.get(finished));
        let blocks = (
            states.axis_chunks_iter_mut(Axis(0), block),
            projections.axis_chunks_iter_mut(Axis(0), block),
            context.axis_chunks_iter(Axis(0), block),
            positions.par_chunks(block),
        );
        blocks.into_par_iter().with_max_len(1).for_each(|(mut states, projections, context, positions)| {
            SCRATCH.with_borrow_mut(|(operand, inner)| {
                if let Some(layer) = last {
                    finish_layer(weights, layer, context, states.view_mut(), operand, inner);
                }
                if let Some(layer) = next {
                    operand.fill(weights, states.view(), Prepare::Normalize(&layer.attention_norm));
                    project(weights, layer, operand, &rotary, positions, projections);
                }
            });
        });
        if finished == weights.layout.layers.len() {
            normalize_rows(weights, &weights.layout.final_norm, states.view_mut());
        }
        observe(finished, states.view());
        if next.is_some() {
            attend(projections.view(), &lengths, config.head_width(), context.view_mut());
        }
    }
}

/// Each token's logits, from final states.
pub(crate) fn logits(weights: &Weights, states: ArrayView2<'_, f32>) -> Array2<f32> {
    let (layout, mut operand) = (&weights.layout, Operand::default());
    let mut hidden = Array2::zeros(states.dim());
    operand.fill(weights, states, Prepare::Copy);
    operand.multiply(weights, &layout.guess, Start::Bias(&weights[&layout.guess.bias]), hidden.view_mut());
    for row in hidden.outer_iter_mut() {
        Prepare::Gelu.apply(weights, &row.to_vec(), row.into_slice().expect("rows are contiguous"));
    }
    normalize_rows(weights, &layout.guess_norm, hidden.view_mut());
    let (embeddings, bias) = (embeddings(weights), &weights[&layout.guess_bias]);
    let mut logits = Array2::zeros((states.nrows(), bias.len()));
    Packed::new(embeddings.t()).multiply(hidden.view(), Start::Bias(bias), logits.view_mut());
    logits
}

fn embeddings(weights: &Weights) -> ArrayView2<'_, f32> {
    let (values, width) = (&weights[&weights.layout.embeddings], weights.layout.config.width);
    ArrayView2::from_shape((values.len() / width, width), values).expect("one row a token")
}

/// With token dropout, masks embed as zero and the rest are scaled to the sum that training saw.
fn embed_tokens(weights: &Weights, sequences: &[Vec<u8>], mut states: ArrayViewMut2<'_, f32>) {
    let (mut rows, dropout) = (states.outer_iter_mut(), weights.layout.config.token_dropout);
    for tokens in sequences {
        let mask_rate = tokens.iter().filter(|&&token| token == MASK).count() as f32 / tokens.len() as f32;
        let scale = if dropout { (1.0 - TRAINING_MASK_RATE) / (1.0 - mask_rate) } else { 1.0 };
        for (&token, mut row) in tokens.iter().zip(&mut rows).filter(|(token, _)| !dropout || **token != MASK) {
            row.scaled_add(scale, &embeddings(weights).row(token.into()));
        }
    }
}

/// The queries, keys and values of a block.
fn project(
    weights: &Weights,
    layer: &Layer,
    operand: &Operand,
    rotary: &Rotary,
    positions: &[usize],
    mut projections: ArrayViewMut2<'_, f32>,
) {
    let linear = &layer.query_key_value;
    operand.multiply(weights, linear, Start::Bias(&weights[&linear.bias]), projections.view_mut());
    let (width, scale) = (linear.inputs, (weights.layout.config.head_width() as f32).sqrt().recip());
    let rows = projections.into_slice().expect("blocks are contiguous");
    vectorize!(|_simd, rows: &'a mut [f32], rotary: &'a Rotary, positions: &'a [usize], width: usize, scale: f32| {
        for (row, &position) in rows.chunks_exact_mut(3 * width).zip(positions) {
            rotary.turn(position, &mut row[..width], scale);
            rotary.turn(position, &mut row[width..2 * width], 1.0);
        }
    });
}

/// Adds attention's output and then the feed-forward network's to a block's states.
fn finish_layer(
    weights: &Weights,
    layer: &Layer,
    context: ArrayView2<'_, f32>,
    mut states: ArrayViewMut2<'_, f32>,
    operand: &mut Operand,
    inner: &mut Aligned,
) {
    let add = |operand: &Operand, linear: &Linear, states: &mut ArrayViewMut2<'_, f32>| {
        operand.multiply(weights, linear, Start::OutputAndBias(&weights[&linear.bias]), states.view_mut());
    };
    operand.fill(weights, context, Prepare::Copy);
    add(operand, &layer.attention_output, &mut states);
    operand.fill(weights, states.view(), Prepare::Normalize(&layer.feed_norm));
    inner.resize(states.nrows() * layer.expand.outputs);
    let mut inner = matrix(inner, states.nrows());
    operand.multiply(weights, &layer.expand, Start::Bias(&weights[&layer.expand.bias]), inner.view_mut());
    operand.fill(weights, inner.view(), Prepare::Gelu);
    add(operand, &layer.contract, &mut states);
}

fn matrix(values: &mut [f32], rows: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((rows, values.len() / rows), values).expect("whole rows")
}

fn normalize_rows(weights: &Weights, norm: &Norm, mut rows: ArrayViewMut2<'_, f32>) {
    for row in rows.outer_iter_mut() {
        normalize(weights, norm, row.into_slice().expect("rows are contiguous"));
    }
}

fn normalize(weights: &Weights, norm: &Norm, row: &mut [f32]) {
    vectorize!(|simd, weights: &'a Weights, norm: &'a Norm, row: &'a mut [f32]| {
        math::standardize(simd, row, weights.layout.config.epsilon);
        for ((value, gain), bias) in row.iter_mut().zip(&weights[&norm.gain]).zip(&weights[&norm.bias]) {
            *value = *value * gain + bias;
        }
    });
}

/// What is done to a row on its way into a linear layer.
#[derive(Clone, Copy)]
enum Prepare<'a> {
    Copy,
    Normalize(&'a Norm),
    Gelu,
}

impl Prepare<'_> {
    fn apply(self, weights: &Weights, source: &[f32], row: &mut [f32]) {
        match self {
            Self::Copy => row.copy_from_slice(source),
            Self::Normalize(norm) => {
                row.copy_from_slice(source);
                normalize(weights, norm, row);
            }
            Self::Gelu => vectorize!(|simd, source: &'a [f32], row: &'a mut [f32]| math::map_into(
                simd,
                source,
                row,
                #[inline(always)]
                |x| math::gelu(simd, x)
            )),
        }
    }
}

/// The input of a linear layer, in the weights' precision.
#[derive(Default)]
struct Operand {
    /// All rows in `f32`; in int8, only the row being prepared.
    floats: Aligned,
    bytes: QuantizedRows,
}

thread_local! {
    /// An operand and the feed-forward network's inner activations, kept warm from block to block.
    static SCRATCH: RefCell<(Operand, Aligned)> = RefCell::default();
}

impl Operand {
    fn fill(&mut self, weights: &Weights, rows: ArrayView2<'_, f32>, prepare: Prepare<'_>) {
        let (int8, width) = (weights.layout.precision == Precision::Int8, rows.ncols());
        self.floats.resize(if int8 { width } else { rows.len() });
        self.bytes.clear();
        for (index, source) in rows.outer_iter().enumerate() {
            let row = &mut self.floats[if int8 { 0 } else { index * width }..][..width];
            prepare.apply(weights, source.as_slice().expect("rows are contiguous"), row);
            if int8 {
                self.bytes.push(row);
            }
        }
    }

    fn multiply(&self, weights: &Weights, linear: &Linear, start: Start<'_>, output: ArrayViewMut2<'_, f32>) {
        let (words, &Linear { inputs, outputs, .. }) = (&weights[&linear.matrix], linear);
        match weights.layout.precision {
            Precision::Int8 => Quantized::from_words(words, inputs, outputs).multiply(&self.bytes, start, output),
            Precision::F32 => {
                let rows =
                    ArrayView2::from_shape((output.nrows(), inputs), &self.floats).expect("filled for this layer");
                Packed::from_words(words, inputs, outputs).multiply(rows, start, output);
            }
        }
    }
}
