//! Shape letters: regions of the φ/ψ plane, which differ by amino acid (Ison, Hovmöller and Kretsinger 2005).

use betaturn_chain::{AMINO_ACIDS, Letter, Shape, amino_acid_index};

/// The cells along each angle.
pub const SHAPE_CELLS: usize = 90;

/// The index of each cell's shape, for each amino acid and then for any other. The example `fit_shapes` writes it.
static MAPS: &[u8] = include_bytes!("shapes.bin");

/// The map, row and column that a residue falls in.
pub fn shape_cell(letter: u8, phi: f32, psi: f32) -> [usize; 3] {
    let cell = |angle: f32| ((angle + 180.0).rem_euclid(360.0) / 360.0 * SHAPE_CELLS as f32) as usize % SHAPE_CELLS;
    [amino_acid_index(letter).unwrap_or(AMINO_ACIDS.len()), cell(phi), cell(psi)]
}

/// The shape of the amino acid with the upper-case `letter`, at angles in degrees.
pub fn shape_of(letter: u8, phi: f32, psi: f32) -> Shape {
    let [map, row, column] = shape_cell(letter, phi, psi);
    Shape::ALL[usize::from(MAPS[(map * SHAPE_CELLS + row) * SHAPE_CELLS + column])]
}
