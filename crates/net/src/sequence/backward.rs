//! The backward pass.

use betaturn_kernel::{Packed, Start, math, vectorize};
use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis};

use super::{
    Block, SequenceNetwork,
    forward::{Record, Standardized, Tape, flat, flat_mut},
    mixing::{recur_backward, scatter},
};

/// Adds sequences' gradients to a sum.
pub(super) struct Backward<'a> {
    pub network: &'a SequenceNetwork,
    /// The transpose of each layer after the stem.
    pub transposes: &'a [Packed],
    pub gradient: &'a mut [f32],
}

impl Backward<'_> {
    /// `errors` is the gradient of the logits that `tape` recorded from `inputs`.
    pub fn add(&mut self, inputs: ArrayView2<'_, f32>, mut tape: Tape<'_>, errors: &Array2<f32>) {
        let last = tape.inputs.pop().expect("the output layer was recorded");
        let mut state = Array2::zeros(last.rows.dim());
        add_through(&last, self.linear(self.transposes.len(), &last.rows, errors), &mut state);
        let blocks = self.network.architecture.blocks.iter().zip(tape.inputs).zip(tape.records);
        for (index, ((&block, input), Record { mut inner, mixed })) in blocks.enumerate().rev() {
            let mut errors = self.linear(2 * index + 2, &mixed, &state);
            let errors = match block {
                Block::Convolution(distance) => {
                    let gain = tape.dropout.gain;
                    errors.zip_mut_with(&mixed, |error, &value| *error *= if value > 0.0 { gain } else { 0.0 });
                    scatter(&self.linear(2 * index + 1, &inner, &errors), distance)
                }
                Block::Recurrent => {
                    recur_backward(&mut inner, &errors);
                    self.linear(2 * index + 1, &input.rows, &inner)
                }
            };
            add_through(&input, errors, &mut state);
        }
        self.parameters(0, inputs, &state);
    }

    fn parameters(&mut self, index: usize, inputs: ArrayView2<'_, f32>, errors: &Array2<f32>) {
        let layer = self.network.layers[index].0;
        Packed::new(errors.view()).multiply(inputs.t(), Start::Output, layer.matrix_mut(self.gradient));
        ArrayViewMut1::from(&mut self.gradient[layer.bias()]).scaled_add(1.0, &errors.sum_axis(Axis(0)));
    }

    /// Adds the gradient of a layer's parameters, and returns that of its inputs.
    fn linear(&mut self, index: usize, inputs: &Array2<f32>, errors: &Array2<f32>) -> Array2<f32> {
        self.parameters(index, inputs.view(), errors);
        let mut earlier = Array2::zeros(inputs.dim());
        self.transposes[index - 1].multiply(errors.view(), Start::Zero, earlier.view_mut());
        earlier
    }
}

/// For u = standardize(x) with gradient g, adds factor·(g − mean g − u·mean(g·u)) to `state`.
fn add_through(input: &Standardized, errors: Array2<f32>, state: &mut Array2<f32>) {
    let state = flat_mut(state);
    vectorize!(|simd, input: &'a Standardized, errors: Array2<f32>, state: &'a mut [f32]| {
        let (width, products) = (errors.ncols(), &errors * &input.rows);
        for (row, &factor) in input.factors.iter().enumerate() {
            let place = row * width..(row + 1) * width;
            let (values, errors) = (&flat(&input.rows)[place.clone()], &flat(&errors)[place.clone()]);
            let mean = math::sum(simd, errors) / width as f32;
            let slope = math::sum(simd, &flat(&products)[place.clone()]) / width as f32;
            for ((state, error), value) in state[place].iter_mut().zip(errors).zip(values) {
                *state += factor * (error - mean - value * slope);
            }
        }
    });
}
