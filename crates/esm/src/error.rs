//! What can go wrong while loading a model.

use std::{
    io,
    path::{Path, PathBuf},
};

/// A failure to load a model.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("cannot download {repository} from the Hugging Face hub: {reason}")]
    Download { repository: String, reason: String },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} does not hold an ESM-2 checkpoint ({reason}); download it again", path.display())]
    Checkpoint { path: PathBuf, reason: String },
    #[error(transparent)]
    Cache(io::Error),
    #[error("this processor has no fast 8-bit products; use f32")]
    NoInt8,
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn checkpoint(path: &Path, reason: impl ToString) -> Self {
        Self::Checkpoint { path: path.to_owned(), reason: reason.to_string() }
    }
}
