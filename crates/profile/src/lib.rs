#![doc = include_str!("../README.md")]

pub mod bteval;
mod entry;
mod error;
pub mod fasta;
pub mod psiblast;
pub mod pssm;
mod source;
mod states;
mod text;

pub use entry::{Entry, Track};
pub use error::{Error, Problem, Result};
pub use pssm::{Profile, is_profile, read_profiles};
pub use source::{Source, file_stem, read_pssm, read_secondary, read_shape};

/// The longest sequence that is read. Titin has 36,000 residues.
pub const MAX_RESIDUES: usize = 100_000;
