//! The fitted network, and its stored form in half precision.

use betaturn_kernel::{Packed, exp, math, vectorize};
use half::f16;
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Architecture, architecture::Dense, forward::flat_mut};

/// A fitted network. [`Schedule::fit`](super::Schedule::fit) makes one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct SequenceNetwork {
    pub(super) architecture: Architecture,
    pub(super) parameters: Vec<f32>,
    pub(super) layers: Vec<(Dense, Packed)>,
}

impl SequenceNetwork {
    pub(super) fn new(architecture: Architecture, parameters: Vec<f32>) -> Self {
        let layers = architecture.layers().into_iter().map(|layer| (layer, Packed::default())).collect();
        let mut network = Self { architecture, parameters, layers };
        network.repack();
        network
    }

    pub(super) fn repack(&mut self) {
        self.layers.par_iter_mut().for_each(|(layer, packed)| packed.repack(layer.matrix(&self.parameters)));
    }

    /// The network as it will be once stored and read back.
    pub(super) fn rounded(self) -> Self {
        Self::new(self.architecture, self.parameters.iter().map(|&value| f16::from_f32(value).to_f32()).collect())
    }

    /// The network's sizes.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// The logits of each position of one sequence, computed on the calling thread.
    ///
    /// # Panics
    /// If `inputs` does not have the architecture's number of columns.
    pub fn logits(&self, inputs: ArrayView2<'_, f32>) -> Array2<f32> {
        self.forward(inputs, None)
    }
}

/// Turns logits into probabilities, which sum to 1 in each of the `groups` of columns.
pub fn softmax_groups(logits: &mut Array2<f32>, groups: &[usize]) {
    let values = flat_mut(logits);
    vectorize!(|simd, values: &'a mut [f32], groups: &'a [usize]| {
        // `exp` clamps its argument, so neither a sum nor a quotient can overflow.
        math::map(
            simd,
            values,
            #[inline(always)]
            |x| exp(simd, x),
        );
        for mut row in values.chunks_exact_mut(groups.iter().sum()) {
            for &classes in groups {
                let group;
                (group, row) = row.split_at_mut(classes);
                let total = group.iter().sum::<f32>();
                group.iter_mut().for_each(|value| *value /= total);
            }
        }
    });
}

#[derive(Serialize, Deserialize)]
struct Stored {
    architecture: Architecture,
    parameters: Vec<[u8; 2]>,
}

impl From<SequenceNetwork> for Stored {
    fn from(network: SequenceNetwork) -> Self {
        let parameters = network.parameters.iter().map(|&value| f16::from_f32(value).to_le_bytes()).collect();
        Self { architecture: network.architecture, parameters }
    }
}

impl TryFrom<Stored> for SequenceNetwork {
    type Error = &'static str;

    fn try_from(Stored { architecture, parameters }: Stored) -> Result<Self, Self::Error> {
        if !architecture.is_valid() || architecture.parameters() != parameters.len() {
            return Err("the weights do not fit the architecture");
        }
        Ok(Self::new(architecture, parameters.into_iter().map(|bytes| f16::from_le_bytes(bytes).to_f32()).collect()))
    }
}
