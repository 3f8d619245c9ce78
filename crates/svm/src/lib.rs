#![doc = include_str!("../README.md")]

mod batch;
mod error;
mod grid;
mod kernel;
pub mod libsvm;
mod model;
mod params;
mod platt;
mod points;
mod solver;

pub use batch::{Progress, Solution, Split, Summary, silent};
pub use error::{Error, Result};
pub use grid::{Grid, GridPoint};
pub use kernel::sliding_sums;
pub use model::Model;
pub use params::Params;
pub use platt::Sigmoid;
pub use points::{LARGEST_VALUE, Points, Rows};
