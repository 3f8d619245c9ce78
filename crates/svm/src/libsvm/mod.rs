//! LIBSVM's data and model files.
//!
//! A data line is a label, then `index:value` for each feature that is not zero. Blank lines and `#` comments are
//! skipped. Rows are stored densely, so very wide, sparse files are refused.

mod classifier;
mod data;
mod model_file;
mod text;

pub use classifier::{Classifier, Prediction};
pub use data::{Data, MAX_VALUES};
pub use text::MAX_INDEX;

use crate::Error;

fn bad_line(line: usize, problem: impl Into<String>) -> Error {
    Error::Format { line, problem: problem.into() }
}

/// The start of `text`, quoted for a message.
fn quoted(text: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(40)]))
}
