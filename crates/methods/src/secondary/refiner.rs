//! The second stage: a residual network along the chain, which also gives the shape letters.
//!
//! It reads a profile as its difference from BLOSUM62. A chain without relatives then has zeros there, so labelled
//! chains with no profile, which are ten times as many, can train it too.

use betaturn_chain::{AMINO_ACIDS, Letter, Secondary, Shape};
use betaturn_net::sequence::{Architecture, Block, Schedule, SequenceNetwork, Sequences};
use betaturn_profile::pssm::blosum62;
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::window_network::{WindowNetwork, one_hot, scaled};
use crate::{Chain, Example, Progress, Result, Step};

pub(super) const GROUPS: [usize; 2] = [Secondary::ALL.len(), Shape::ALL.len()];

/// The residue, its profile, whether it ends the chain, the strength of the whole profile, and the first stage's states.
const INPUTS: usize = 2 * AMINO_ACIDS.len() + 2 + Secondary::ALL.len();
const WIDTH: usize = 64;
const BLOCKS: &[Block] =
    &[Block::Convolution(1), Block::Convolution(2), Block::Recurrent, Block::Convolution(4), Block::Convolution(1)];
const SCHEDULE: Schedule =
    Schedule { epochs: 1, batch: 8, learning_rate: 0.005, weight_decay: 0.1, input_dropout: 0.0, dropout: 0.0 };
/// How often training meets a chain with a profile, and one without.
const PROFILED_VISITS: usize = 8;
const PLAIN_VISITS: usize = 2;

pub(super) fn inputs(first: &WindowNetwork, chain: &Chain) -> Result<Array2<f32>> {
    let states = first.predict(chain)?;
    let rows = chain.required_pssm()?.iter().zip(blosum62(&chain.sequence));
    let differences: Vec<[f32; 20]> =
        rows.map(|(row, plain)| std::array::from_fn(|at| scaled(row[at].saturating_sub(plain[at])))).collect();
    let squares = differences.as_flattened().iter().map(|difference| difference * difference);
    let strength = 2.0 * (squares.sum::<f32>() / differences.as_flattened().len() as f32).sqrt();

    let mut values = Vec::with_capacity(differences.len() * INPUTS);
    for (index, letter) in chain.sequence.bytes().enumerate() {
        values.extend(one_hot(letter));
        values.extend(differences[index]);
        values.extend([f32::from(index == 0 || index + 1 == differences.len()), strength]);
        values.extend(states.row(index));
    }
    Ok(Array2::from_shape_vec((differences.len(), INPUTS), values).expect("the rows are alike"))
}

pub(super) fn train(
    first: &WindowNetwork,
    examples: &[&Example],
    seed: u64,
    progress: Progress<'_>,
) -> SequenceNetwork {
    let count = |example: &Example| if example.chain.pssm.is_some() { PROFILED_VISITS } else { PLAIN_VISITS };
    let visits = examples.iter().flat_map(|&example| std::iter::repeat_n(example, count(example))).collect();
    let architecture = Architecture { inputs: INPUTS, width: WIDTH, blocks: BLOCKS.into(), groups: GROUPS.into() };
    let report = |done, steps| progress(Step::new("Training on whole chains", done, steps));
    SCHEDULE.fit(architecture, &Visits { first, visits }, seed, &report)
}

/// The training chains, each as often as it is met, and each time with its profile blurred afresh.
struct Visits<'a> {
    first: &'a WindowNetwork,
    visits: Vec<&'a Example>,
}

impl Sequences for Visits<'_> {
    fn lengths(&self) -> Vec<usize> {
        self.visits.iter().map(|example| example.chain.sequence.len()).collect()
    }

    fn get(&self, index: usize) -> (Array2<f32>, Array2<f32>) {
        let Example { chain, observed } = self.visits[index];
        let chain = blurred(chain, &mut Xoshiro256PlusPlus::seed_from_u64(index as u64));
        let mut targets = Array2::zeros((chain.sequence.len(), GROUPS.iter().sum()));
        observed.secondary.iter().enumerate().for_each(|(row, state)| targets[[row, state.index()]] = 1.0);
        observed.shape.iter().enumerate().for_each(|(row, shape)| targets[[row, GROUPS[0] + shape.index()]] = 1.0);
        (inputs(self.first, &chain).expect("a blurred profile fits its chain"), targets)
    }
}

/// The chain as a shallower search might see it: its scores drawn towards BLOSUM62's, and jittered.
fn blurred(chain: &Chain, random: &mut impl Rng) -> Chain {
    let (depth, jitter): (f32, f32) = (random.gen_range(0.35..1.1), random.gen_range(0.0..1.7));
    let mut pssm = blosum62(&chain.sequence);
    for (plain, &real) in pssm.as_flattened_mut().iter_mut().zip(chain.pssm.iter().flatten().flatten()) {
        let shift = depth * f32::from(real.saturating_sub(*plain)) + jitter * random.gen_range(-1.0..1.0);
        *plain = plain.saturating_add(shift.round() as i8);
    }
    Chain { pssm: Some(pssm), ..Chain::new(&chain.id, &chain.sequence) }
}
