//! Learns the maps of shape letters from a data set's angles and letters.
//!
//! `fit_shapes DATASET src/shapes.bin` reads `labels.jsonl` and `backbone.jsonl.gz`. Every tenth chain is left out, so
//! that a test can measure the agreement on it.

use std::{env, error::Error, path::PathBuf};

use betaturn_chain::{AMINO_ACIDS, Annotation, Letter};
use betaturn_files::{read_text, write_atomically};
use betaturn_structure::{SHAPE_CELLS, shape_cell};

const MAP: usize = SHAPE_CELLS * SHAPE_CELLS;

#[derive(serde::Deserialize)]
struct Angles {
    phi: Vec<Option<f32>>,
    psi: Vec<Option<f32>>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = |index| env::args_os().nth(index).map(PathBuf::from).ok_or("give a data set and the file to write");
    let (labels, angles) =
        (read_text(&path(1)?.join("labels.jsonl"))?, read_text(&path(1)?.join("backbone.jsonl.gz"))?);
    let mut votes = vec![[0_u32; 8]; (AMINO_ACIDS.len() + 1) * MAP];
    for (_, (labels, angles)) in labels.lines().zip(angles.lines()).enumerate().filter(|(index, _)| index % 10 != 0) {
        let (chain, angles): (Annotation, Angles) = (serde_json::from_str(labels)?, serde_json::from_str(angles)?);
        for (index, letter) in chain.sequence.bytes().enumerate() {
            let (Some(phi), Some(psi), 0..8) = (angles.phi[index], angles.psi[index], chain.shape[index].index())
            else {
                continue;
            };
            for [map, row, column] in [letter, b'X'].map(|letter| shape_cell(letter, phi, psi)) {
                votes[map * MAP + row * SHAPE_CELLS + column][chain.shape[index].index()] += 1;
            }
        }
    }
    Ok(write_atomically(&path(2)?, Vec::from_iter(votes.chunks(MAP).flat_map(winners)))?)
}

/// Each cell's commonest shape. A cell with no votes takes its neighbours', until none is left.
fn winners(votes: &[[u32; 8]]) -> Vec<u8> {
    let mut votes = votes.to_vec();
    while votes.contains(&[0; 8]) && votes.iter().any(|cell| *cell != [0; 8]) {
        let around = |cell: usize, shape: usize| {
            let shift = |place: usize, step: usize| (place + SHAPE_CELLS + step - 1) % SHAPE_CELLS;
            let neighbour =
                |step: usize| shift(cell / SHAPE_CELLS, step / 3) * SHAPE_CELLS + shift(cell % SHAPE_CELLS, step % 3);
            (0..9).map(|step| votes[neighbour(step)][shape].min(100)).sum()
        };
        let fill = |cell: usize| {
            if votes[cell] == [0; 8] { std::array::from_fn(|shape| around(cell, shape)) } else { votes[cell] }
        };
        votes = (0..MAP).map(fill).collect();
    }
    votes.iter().map(|cell| (0..8).max_by_key(|&shape| cell[usize::from(shape)]).unwrap_or_default()).collect()
}
