#![doc = include_str!("../README.md")]

mod b_factors;
mod backbone;
mod bonds;
mod error;
mod formats;
mod geometry;
mod names;
mod secondary;
mod shape;
mod structure;
mod turns;

pub use b_factors::with_b_factors;
pub use error::{Error, MAX_ATOMS};
pub use formats::is_structure;
pub use shape::{SHAPE_CELLS, shape_cell, shape_of};
pub use structure::{Chain, Omission, Residue, Structure};
