//! A network's sizes, and where each layer's parameters lie in one flat vector.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2};
use serde::{Deserialize, Serialize};

/// The positions that a convolution sees.
pub(super) const TAPS: usize = 3;

/// How a block mixes positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    /// A rectified convolution over a position and the two at this distance.
    Convolution(usize),
    /// hₜ = hₜ₋₁ + zₜ·(cₜ − hₜ₋₁), whose gate z and candidate c depend on position t alone (Feng et al.'s minGRU).
    /// Half the channels run each way.
    Recurrent,
}

/// The sizes of a [`SequenceNetwork`](super::SequenceNetwork).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// The features of a position.
    pub inputs: usize,
    /// The channels of the state.
    pub width: usize,
    /// The blocks, first to last.
    pub blocks: Vec<Block>,
    /// The classes in each softmax group of the output.
    pub groups: Vec<usize>,
}

/// A linear layer: a matrix of `inputs` × `outputs`, then a bias.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    start: usize,
}

impl Architecture {
    /// Whether the sizes are positive and small enough to allocate.
    pub fn is_valid(&self) -> bool {
        (1..=1 << 16).contains(&self.inputs)
            && (2..=2048).contains(&self.width)
            && self.blocks.len() <= 64
            && (1..=64).contains(&self.groups.len())
            && self.groups.iter().all(|classes| (1..=1024).contains(classes))
    }

    /// The logits of a position.
    pub fn outputs(&self) -> usize {
        self.groups.iter().sum()
    }

    /// The number of weights and biases.
    pub fn parameters(&self) -> usize {
        self.layers().last().map_or(0, |layer| layer.bias().end)
    }

    /// The stem, each block's `mix` and `merge`, and the output layer.
    pub(super) fn layers(&self) -> Vec<Dense> {
        let width = self.width;
        let blocks = self.blocks.iter().flat_map(|block| match block {
            Block::Convolution(_) => [(TAPS * width, width), (width, width)],
            Block::Recurrent => [(width, 2 * width), (width, width)],
        });
        let mut start = 0;
        let sizes = [(self.inputs, width)].into_iter().chain(blocks).chain([(width, self.outputs())]);
        let place = |(inputs, outputs)| {
            let layer = Dense { inputs, outputs, start };
            start = layer.bias().end;
            layer
        };
        sizes.map(place).collect()
    }
}

impl Dense {
    pub fn weights(self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    pub fn bias(self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    pub fn matrix(self, parameters: &[f32]) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.inputs, self.outputs), &parameters[self.weights()]).expect("the sizes agree")
    }

    pub fn matrix_mut(self, parameters: &mut [f32]) -> ArrayViewMut2<'_, f32> {
        ArrayViewMut2::from_shape((self.inputs, self.outputs), &mut parameters[self.weights()])
            .expect("the sizes agree")
    }
}
