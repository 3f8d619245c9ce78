//! Training by AdamW on the cross-entropy of every softmax group.

use betaturn_kernel::{Packed, vectorize};
use ndarray::{Array2, ArrayViewMut1, s};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Architecture, Block, SequenceNetwork, backward::Backward, dropout::Dropout, forward::Tape, softmax_groups,
};

/// A batch's gradient is summed in this many parts, however many threads there are.
const PARTS: usize = 4;
const WARM_UP: f32 = 0.04;
const MOMENTUM: f32 = 0.9;
const VARIANCE_MOMENTUM: f32 = 0.99;

/// Training data, fetched a sequence at a time.
pub trait Sequences: Sync {
    /// The length of each sequence.
    fn lengths(&self) -> Vec<usize>;

    /// The inputs and targets of a sequence, each with a row a position, in standard layout.
    ///
    /// A group's targets are class probabilities times the weight of that position and group; zeros leave it out.
    fn get(&self, index: usize) -> (Array2<f32>, Array2<f32>);
}

/// How a network is trained. The learning rate warms up and then falls linearly to zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    /// Passes over the data.
    pub epochs: usize,
    /// Sequences in one step.
    pub batch: usize,
    /// The peak learning rate.
    pub learning_rate: f32,
    /// Decoupled decay of the weights, per unit of learning rate.
    pub weight_decay: f32,
    /// The share of inputs that are dropped.
    pub input_dropout: f32,
    /// The share of a convolution's outputs that are dropped.
    pub dropout: f32,
}

impl Schedule {
    /// Whether the counts are positive and the rates in range.
    pub fn is_valid(&self) -> bool {
        let rates = [self.learning_rate, self.learning_rate * self.weight_decay, self.input_dropout, self.dropout];
        self.epochs > 0 && self.batch > 0 && rates.iter().all(|rate| (0.0..1.0).contains(rate))
    }

    /// Fits a network, calling `progress(steps done, steps)`. The result depends on `seed` but not on the threads.
    ///
    /// # Panics
    /// If the schedule or the architecture is not valid, or the data's columns do not fit it.
    pub fn fit(
        &self,
        architecture: Architecture,
        data: &dyn Sequences,
        seed: u64,
        progress: &dyn Fn(usize, usize),
    ) -> SequenceNetwork {
        assert!(self.is_valid() && architecture.is_valid(), "the settings are out of range");
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let input_dropout = Dropout::new(self.input_dropout, architecture.inputs, &mut generator);
        let dropout = Dropout::new(self.dropout, architecture.width, &mut generator);
        let mut network = initialise(architecture, &mut generator);
        let mut gradients = vec![vec![0.0; network.parameters.len()]; PARTS];
        let mut moments = [0, 1].map(|_| vec![0.0; network.parameters.len()]);
        let mut transposes = vec![Packed::default(); network.layers.len() - 1];
        let lengths = data.lengths();
        let mut order: Vec<usize> = (0..lengths.len()).collect();
        let (mut step, steps) = (0, self.epochs.saturating_mul(order.len().div_ceil(self.batch)));
        for _ in 0..self.epochs {
            order.shuffle(&mut generator);
            for batch in order.chunks(self.batch) {
                let layers = transposes.par_iter_mut().zip(&network.layers[1..]);
                layers.for_each(|(packed, (layer, _))| packed.repack(layer.matrix(&network.parameters).t()));
                let parts = share_out(batch, &lengths, &mut generator);
                gradients.par_iter_mut().zip(parts).with_max_len(1).for_each(|(gradient, part)| {
                    gradient.fill(0.0);
                    let mut backward = Backward { network: &network, transposes: &transposes, gradient };
                    for (index, seed) in part {
                        let (mut inputs, targets) = data.get(index);
                        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
                        input_dropout.apply(&mut inputs, &mut generator);
                        let mut tape = Tape { dropout: &dropout, generator, inputs: Vec::new(), records: Vec::new() };
                        let logits = network.forward(inputs.view(), Some(&mut tape));
                        backward.add(inputs.view(), tape, &errors(logits, &targets, &network.architecture.groups));
                    }
                });
                step += 1;
                let elapsed = (step as f32 - 0.5) / steps as f32;
                let rate = self.learning_rate * (elapsed / WARM_UP).min((1.0 - elapsed) / (1.0 - WARM_UP));
                update(&mut network, &mut gradients, &mut moments, step, rate, self.weight_decay);
                progress(step, steps);
            }
        }
        network.rounded()
    }
}

fn initialise(architecture: Architecture, generator: &mut impl Rng) -> SequenceNetwork {
    let (mut parameters, layers) = (vec![0.0; architecture.parameters()], architecture.layers());
    for layer in &layers {
        let limit = (layer.inputs as f32).sqrt().recip();
        parameters[layer.weights()].fill_with(|| generator.gen_range(-limit..limit));
    }
    // Gates start with memories of between two and about fifty positions.
    for (index, _) in architecture.blocks.iter().enumerate().filter(|(_, block)| **block == Block::Recurrent) {
        parameters[layers[2 * index + 1].bias()][..architecture.width].fill_with(|| generator.gen_range(-4.0..0.0));
    }
    SequenceNetwork::new(architecture, parameters)
}

/// Deals a batch into parts of like size, with a seed for each sequence's dropout.
fn share_out(batch: &[usize], lengths: &[usize], generator: &mut impl Rng) -> Vec<Vec<(usize, u64)>> {
    let (mut batch, mut parts) = (batch.to_vec(), vec![(0, Vec::new()); PARTS]);
    batch.sort_by_key(|&index| std::cmp::Reverse(lengths[index]));
    for index in batch {
        let (size, part) = parts.iter_mut().min_by_key(|(size, _)| *size).expect("there are parts");
        *size += lengths[index];
        part.push((index, generator.next_u64()));
    }
    parts.into_iter().map(|(_, part)| part).collect()
}

/// The gradient of −Σ t·ln softmax(logits), which is softmax·Σ t − t in each group.
fn errors(mut logits: Array2<f32>, targets: &Array2<f32>, groups: &[usize]) -> Array2<f32> {
    softmax_groups(&mut logits, groups);
    let mut start = 0;
    for classes in groups {
        let columns = s![.., start..start + classes];
        for (mut row, targets) in logits.slice_mut(columns).outer_iter_mut().zip(targets.slice(columns).outer_iter()) {
            row *= targets.sum();
        }
        start += classes;
    }
    logits - targets
}

/// One step of AdamW (Loshchilov and Hutter 2019).
fn update(
    network: &mut SequenceNetwork,
    gradients: &mut [Vec<f32>],
    [means, variances]: &mut [Vec<f32>; 2],
    step: usize,
    rate: f32,
    decay: f32,
) {
    let (gradient, others) = gradients.split_first_mut().expect("there are parts");
    others.iter().for_each(|other| ArrayViewMut1::from(&mut gradient[..]).scaled_add(1.0, &ndarray::aview1(other)));
    for (layer, _) in &network.layers {
        network.parameters[layer.weights()].iter_mut().for_each(|weight| *weight *= 1.0 - rate * decay);
    }
    let rate = rate * (1.0 - VARIANCE_MOMENTUM.powf(step as f32)).sqrt() / (1.0 - MOMENTUM.powf(step as f32));
    let vectors = [&mut network.parameters[..], gradient, means, variances];
    vectorize!(|_simd, vectors: [&'a mut [f32]; 4], rate: f32| {
        let [parameters, gradient, means, variances] = vectors;
        for (((parameter, slope), mean), variance) in parameters.iter_mut().zip(gradient).zip(means).zip(variances) {
            *mean += (1.0 - MOMENTUM) * (*slope - *mean);
            *variance += (1.0 - VARIANCE_MOMENTUM) * (*slope * *slope - *variance);
            *parameter -= rate * *mean / (variance.sqrt() + 1e-6);
        }
    });
    network.repack();
}

#[cfg(test)]
mod tests;
