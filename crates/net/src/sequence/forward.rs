//! The forward pass, which in training records what the backward pass needs.

use betaturn_kernel::{Start, math, vectorize};
use ndarray::{Array2, ArrayView2, s};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    Block, SequenceNetwork,
    dropout::Dropout,
    mixing::{gather, recur},
};

const EPSILON: f32 = 1e-5;
/// The positions of a long sequence whose convolution stays in cache.
const ROWS_AT_ONCE: usize = 192;

/// Rows of mean 0 and variance 1, with the factor that each took.
pub(super) struct Standardized {
    pub rows: Array2<f32>,
    pub factors: Vec<f32>,
}

/// The activations of a block.
pub(super) struct Record {
    /// A convolution's gathered input, or a recurrence's controls.
    pub inner: Array2<f32>,
    pub mixed: Array2<f32>,
}

/// The state of one training pass.
pub(super) struct Tape<'a> {
    pub dropout: &'a Dropout,
    pub generator: Xoshiro256PlusPlus,
    /// The input of each block, and of the output layer.
    pub inputs: Vec<Standardized>,
    pub records: Vec<Record>,
}

impl SequenceNetwork {
    pub(super) fn forward(&self, inputs: ArrayView2<'_, f32>, mut tape: Option<&mut Tape<'_>>) -> Array2<f32> {
        let (mut state, length) = (self.linear(0, inputs), inputs.nrows());
        for (index, &block) in self.architecture.blocks.iter().enumerate() {
            let (input, mix, (merge, packed)) =
                (standardize(state.clone()), 2 * index + 1, &self.layers[2 * index + 2]);
            // A recurrence and the backward pass need the whole sequence.
            let rows_at_once = if tape.is_some() || block == Block::Recurrent { length.max(1) } else { ROWS_AT_ONCE };
            for first in (0..length.max(1)).step_by(rows_at_once) {
                let rows = first..length.min(first + rows_at_once);
                let record = match block {
                    Block::Convolution(distance) => {
                        self.convolve(mix, gather(&input.rows, rows.clone(), distance), tape.as_deref_mut())
                    }
                    Block::Recurrent => {
                        let mut inner = self.linear(mix, input.rows.view());
                        Record { mixed: recur(&mut inner), inner }
                    }
                };
                let start = Start::OutputAndBias(&self.parameters[merge.bias()]);
                packed.multiply(record.mixed.view(), start, state.slice_mut(s![rows, ..]));
                if let Some(tape) = &mut tape {
                    tape.records.push(record);
                }
            }
            if let Some(tape) = &mut tape {
                tape.inputs.push(input);
            }
        }
        let last = standardize(state);
        let logits = self.linear(self.layers.len() - 1, last.rows.view());
        if let Some(tape) = tape {
            tape.inputs.push(last);
        }
        logits
    }

    fn convolve(&self, layer: usize, inner: Array2<f32>, tape: Option<&mut Tape<'_>>) -> Record {
        let mut mixed = self.linear(layer, inner.view());
        let values = flat_mut(&mut mixed);
        vectorize!(|simd, values: &'a mut [f32]| {
            math::map(
                simd,
                values,
                #[inline(always)]
                |x| simd.max_f32s(x, simd.splat_f32s(0.0)),
            );
        });
        if let Some(tape) = tape {
            tape.dropout.apply(&mut mixed, &mut tape.generator);
        }
        Record { inner, mixed }
    }

    fn linear(&self, index: usize, rows: ArrayView2<'_, f32>) -> Array2<f32> {
        let (layer, packed) = &self.layers[index];
        let mut output = Array2::zeros((rows.nrows(), layer.outputs));
        packed.multiply(rows, Start::Bias(&self.parameters[layer.bias()]), output.view_mut());
        output
    }
}

fn standardize(mut rows: Array2<f32>) -> Standardized {
    let (width, values) = (rows.ncols(), flat_mut(&mut rows));
    let factors = vectorize!(|simd, values: &'a mut [f32], width: usize| -> Vec<f32> {
        let mut factors = vec![0.0; values.len() / width];
        for (row, factor) in values.chunks_exact_mut(width).zip(&mut factors) {
            *factor = math::standardize(simd, row, EPSILON);
        }
        factors
    });
    Standardized { rows, factors }
}

pub(super) fn flat(rows: &Array2<f32>) -> &[f32] {
    rows.as_slice().expect("activations lie row by row")
}

pub(super) fn flat_mut(rows: &mut Array2<f32>) -> &mut [f32] {
    rows.as_slice_mut().expect("activations lie row by row")
}
