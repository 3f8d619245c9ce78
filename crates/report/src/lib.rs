#![doc = include_str!("../README.md")]

mod document;
mod heat_map;
mod plot;
mod prediction;
mod table;
mod template;

pub use document::{Block, Document, Section};
pub use heat_map::HeatMap;
pub use plot::{Axis, Mark, Plot, Series};
pub use prediction::{Protein, prediction_page};
pub use table::Table;

/// Why a page or picture could not be made.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("chain `{id}`: {reason}")]
    Annotation { id: String, reason: betaturn_chain::AnnotationError },
    #[error("{found} {what} were given where {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("a template failed: {0}")]
    Template(#[from] minijinja::Error),
}

fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}
