//! The forward and backward passes, over weights that lie in one vector.

use betaturn_kernel::{Packed, Start, math, vectorize};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Zip};
use rayon::prelude::*;

use super::{Labelled, Loss};
use crate::pca::TASK_ROWS;

/// Rows that pass through together, few enough to stay in cache.
const BLOCK_ROWS: usize = 256;

/// The length of each layer's part of the weights: an inputs × outputs matrix, then a row of biases.
pub(super) fn layer_lengths(widths: &[usize]) -> impl Iterator<Item = usize> {
    widths.windows(2).map(|pair| (pair[0] + 1) * pair[1])
}

struct Layer<'a> {
    matrix: ArrayView2<'a, f32>,
    packed: Packed,
    biases: &'a [f32],
}

/// A network's weights, ready for products.
pub(super) struct Layers<'a> {
    layers: Vec<Layer<'a>>,
    loss: Loss,
}

impl<'a> Layers<'a> {
    pub(super) fn new(widths: &[usize], mut weights: &'a [f32], loss: Loss) -> Self {
        let layers = widths.windows(2).map(|pair| {
            let (matrix, biases);
            (matrix, weights) = weights.split_at(pair[0] * pair[1]);
            (biases, weights) = weights.split_at(pair[1]);
            let matrix = ArrayView2::from_shape((pair[0], pair[1]), matrix).expect("the slice was cut to fit");
            Layer { matrix, packed: Packed::new(matrix), biases }
        });
        Self { layers: layers.collect(), loss }
    }

    /// The activities of each hidden layer, and the outputs.
    pub(super) fn forward(&self, inputs: ArrayView2<'_, f32>) -> (Vec<Array2<f32>>, Array2<f32>) {
        let mut activities: Vec<Array2<f32>> = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            let mut sums = Array2::zeros((inputs.nrows(), layer.biases.len()));
            let below = activities.last().map_or(inputs.reborrow(), |below| below.view());
            layer.packed.multiply(below, Start::Bias(layer.biases), sums.view_mut());
            let values = sums.as_slice_mut().expect("a new array is contiguous");
            if index + 1 == self.layers.len() && self.loss == Loss::CrossEntropy {
                softmax_rows(values, layer.biases.len());
            } else {
                vectorize!(|simd, values: &'a mut [f32]| math::map(
                    simd,
                    values,
                    #[inline(always)]
                    |sum| math::sigmoid(simd, sum)
                ));
            }
            activities.push(sums);
        }
        let outputs = activities.pop().expect("there is an output layer");
        (activities, outputs)
    }

    /// The mean loss over `rows`, and its `gradient` unless that is empty.
    pub(super) fn mean_loss(&self, rows: Labelled<'_>, gradient: &mut [f64]) -> f64 {
        // The first layer passes no error down, so it needs no transpose.
        let transposes: Vec<Packed> = self.layers[1..].iter().map(|layer| Packed::new(layer.matrix.t())).collect();
        let tasks: Vec<Labelled<'_>> = rows.chunks(TASK_ROWS).collect();
        let sums = tasks.par_iter().map(|task| {
            let (mut loss, mut sum) = (0.0, vec![0.0; gradient.len()]);
            for block in task.chunks(BLOCK_ROWS) {
                let (hidden, mut errors) = self.forward(block.inputs);
                loss += self.loss.differentiate(errors.view_mut(), block.classes);
                if !sum.is_empty() {
                    backward(block.inputs, &hidden, errors, &transposes, &mut sum);
                }
            }
            (loss, sum)
        });
        let sums: Vec<(f64, Vec<f32>)> = sums.collect();
        let count = rows.classes.len() as f64;
        gradient.fill(0.0);
        for (_, sum) in &sums {
            gradient.iter_mut().zip(sum).for_each(|(mean, &part)| *mean += f64::from(part) / count);
        }
        sums.iter().map(|sum| sum.0).sum::<f64>() / count
    }
}

/// Adds to `gradient`, from the last layer down. `errors` are the loss's derivatives by that layer's sums.
fn backward(
    inputs: ArrayView2<'_, f32>,
    hidden: &[Array2<f32>],
    mut errors: Array2<f32>,
    transposes: &[Packed],
    mut gradient: &mut [f32],
) {
    let mut add_layer = |below: ArrayView2<'_, f32>, errors: &Array2<f32>| {
        let shape = (below.ncols() + 1, errors.ncols());
        let part = gradient.split_off_mut(gradient.len() - shape.0 * shape.1..).expect("each layer has its part");
        let part = ArrayViewMut2::from_shape(shape, part).expect("the slice was cut to fit");
        let (matrix, mut biases) = part.split_at(Axis(0), below.ncols());
        Packed::new(errors.view()).multiply(below.t(), Start::Output, matrix);
        biases += &errors.sum_axis(Axis(0));
    };
    for (below, transpose) in hidden.iter().zip(transposes).rev() {
        add_layer(below.view(), &errors);
        let mut passed = Array2::zeros(below.dim());
        transpose.multiply(errors.view(), Start::Zero, passed.view_mut());
        Zip::from(&mut passed).and(below).for_each(|error, &activity| *error *= activity * (1.0 - activity));
        errors = passed;
    }
    add_layer(inputs, &errors);
}

fn softmax_rows(values: &mut [f32], width: usize) {
    for row in values.chunks_exact_mut(width) {
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        row.iter_mut().for_each(|value| *value = (*value - largest).exp());
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|value| *value /= total);
    }
}

impl Loss {
    /// Returns the total loss, and replaces each output by the loss's derivative by that unit's sum.
    fn differentiate(self, mut outputs: ArrayViewMut2<'_, f32>, classes: &[usize]) -> f64 {
        let mut total = 0.0;
        for (mut row, &class) in outputs.outer_iter_mut().zip(classes) {
            match self {
                Self::CrossEntropy => {
                    total -= f64::from(row[class].max(f32::MIN_POSITIVE).ln());
                    row[class] -= 1.0;
                }
                Self::SquaredError => {
                    for (unit, output) in row.iter_mut().enumerate() {
                        let miss = *output - f32::from(unit == class);
                        total += f64::from(miss * miss / 2.0);
                        *output *= miss * (1.0 - *output);
                    }
                }
            }
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_gradient_matches_central_differences() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let inputs = Array2::from_shape_simple_fn((TASK_ROWS + 300, 5), || random.gen_range(-1.0..1.0));
        let classes: Vec<usize> = inputs.outer_iter().map(|row| (1.5 * (row[0] + 1.0)) as usize).collect();
        let rows = Labelled { inputs: inputs.view(), classes: &classes };
        for loss in [Loss::CrossEntropy, Loss::SquaredError] {
            for widths in [&[5, 3][..], &[5, 7, 3], &[5, 4, 6, 3]] {
                let count = layer_lengths(widths).sum();
                let weights: Vec<f32> = (0..count).map(|_| random.gen_range(-1.0..1.0)).collect();
                let mut gradient = vec![0.0; count];
                Layers::new(widths, &weights, loss).mean_loss(rows, &mut gradient);
                for (index, slope) in gradient.iter().enumerate() {
                    let [below, above] = [-0.01, 0.01].map(|step| {
                        let mut moved = weights.clone();
                        moved[index] += step;
                        Layers::new(widths, &moved, loss).mean_loss(rows, &mut [])
                    });
                    assert!(((above - below) / 0.02 - slope).abs() < 2e-5, "{loss:?} {widths:?}, weight {index}");
                }
            }
        }
    }
}
