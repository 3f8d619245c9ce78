//! What can go wrong.

use crate::points::LARGEST_VALUE;

/// The result of this crate's functions.
pub type Result<T> = std::result::Result<T, Error>;

/// A refused input, or an interrupted job.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("{name} must lie between {least:e} and {most:e}, and is {value}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The least value allowed.
        least: f64,
        /// The greatest value allowed.
        most: f64,
    },
    /// Two things that must have one size do not.
    #[error("expected {expected} {what}, found {found}")]
    Size {
        /// What was counted.
        what: &'static str,
        /// The size that the rest of the input implies.
        expected: usize,
        /// The size given.
        found: usize,
    },
    /// A feature is infinite, not a number, or too large to square.
    #[error("row {row}, column {column} (from 0) holds {value}; features must lie within ±{LARGEST_VALUE:e}")]
    Value {
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        column: usize,
        /// The feature.
        value: f64,
    },
    /// An index names a row that does not exist, or one that the same list has already named.
    #[error("row {0} does not exist, or is listed twice")]
    Row(usize),
    /// The rows have no features.
    #[error("the rows have no features")]
    NoFeatures,
    /// The training rows are not of exactly two classes.
    #[error("training needs rows of exactly two classes, and these have {0}")]
    Classes(usize),
    /// Probabilities were asked of a model that has none.
    #[error("the model was trained without probability estimates")]
    NoProbabilities,
    /// A line of a file cannot be read.
    #[error("line {line}: {problem}")]
    Format {
        /// The line, from 1.
        line: usize,
        /// What is wrong, and what would be right.
        problem: String,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// Reading, writing or reserving memory failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Checks that `value` lies in `least..=most`.
pub(crate) fn within(name: &'static str, value: f64, least: f64, most: f64) -> Result<()> {
    if (least..=most).contains(&value) { Ok(()) } else { Err(Error::Parameter { name, value, least, most }) }
}

/// Checks that two sizes agree.
pub(crate) fn same_size(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Size { what, expected, found }) }
}
