//! The gradient against finite differences, and a task that needs both kinds of block.

use super::*;

fn architecture() -> Architecture {
    Architecture { inputs: 2, width: 10, blocks: vec![Block::Convolution(2), Block::Recurrent], groups: vec![2, 2] }
}

/// Random bits, labelled with the bit two places before and with the sequence's last bit.
struct Bits;

impl Sequences for Bits {
    fn lengths(&self) -> Vec<usize> {
        vec![7; 128]
    }

    fn get(&self, index: usize) -> (Array2<f32>, Array2<f32>) {
        let is = |position: usize, class: usize| f32::from(index >> position & 1 == class);
        let targets = Array2::from_shape_fn((7, 4), |(position, column)| match column {
            0 | 1 => position.checked_sub(2).map_or(0.0, |earlier| is(earlier, column)),
            _ => is(6, column - 2),
        });
        (Array2::from_shape_fn((7, 2), |(position, class)| is(position, class)), targets)
    }
}

fn loss(network: &SequenceNetwork, index: usize) -> f32 {
    let (inputs, targets) = Bits.get(index);
    let mut probabilities = network.logits(inputs.view());
    softmax_groups(&mut probabilities, &network.architecture.groups);
    -(probabilities.ln() * targets).sum()
}

#[test]
fn the_gradient_matches_finite_differences() {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(3);
    let (network, dropout) = (initialise(architecture(), &mut generator), Dropout::new(0.0, 10, &mut generator));
    let transposes: Vec<_> =
        network.layers[1..].iter().map(|(layer, _)| Packed::new(layer.matrix(&network.parameters).t())).collect();
    let (mut gradient, (inputs, targets)) = (vec![0.0; network.parameters.len()], Bits.get(0b101_1001));
    let mut tape = Tape { dropout: &dropout, generator, inputs: Vec::new(), records: Vec::new() };
    let errors = errors(network.forward(inputs.view(), Some(&mut tape)), &targets, &[2, 2]);
    Backward { network: &network, transposes: &transposes, gradient: &mut gradient }.add(inputs.view(), tape, &errors);
    for (index, slope) in gradient.into_iter().enumerate() {
        let [below, above] = [-5e-4, 5e-4].map(|change| {
            let mut parameters = network.parameters.clone();
            parameters[index] += change;
            loss(&SequenceNetwork::new(architecture(), parameters), 0b101_1001)
        });
        assert!(
            ((above - below) / 1e-3 - slope).abs() < 0.01,
            "parameter {index}: {slope} against {}",
            (above - below) / 1e-3
        );
    }
}

#[test]
fn a_long_sequence_gives_in_parts_what_training_sees_whole() {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(4);
    let (network, dropout) = (initialise(architecture(), &mut generator), Dropout::new(0.0, 10, &mut generator));
    let inputs = Array2::from_shape_fn((1001, 2), |(position, column)| ((position * (column + 1)) as f32).sin());
    let mut tape = Tape { dropout: &dropout, generator, inputs: Vec::new(), records: Vec::new() };
    assert_eq!(network.logits(inputs.view()), network.forward(inputs.view(), Some(&mut tape)));
}

#[test]
fn it_learns_near_and_far_alike_on_any_number_of_threads() {
    let schedule =
        Schedule { epochs: 80, batch: 8, learning_rate: 0.02, weight_decay: 0.0, input_dropout: 0.0, dropout: 0.1 };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| schedule.fit(architecture(), &Bits, 1, &|_, _| {}))
    });
    assert_eq!(one.parameters, three.parameters);
    let mean = (0..128).map(|index| loss(&one, index)).sum::<f32>() / 128.0;
    assert!(mean < 2.0, "{mean}, where guessing at either of the two tasks gives 6 ln 2");
}
