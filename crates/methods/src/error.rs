//! Everything that can go wrong in training and prediction.

use std::{
    io,
    path::{Path, PathBuf},
};

/// The result of training or predicting.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to read, train or predict.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {reason}", path.display())]
    Labels { path: PathBuf, line: usize, reason: String },
    #[error("{}: {reason}", path.display())]
    Dataset { path: PathBuf, reason: String },
    #[error("{}: {reason}", path.display())]
    ModelFile { path: PathBuf, reason: String },
    #[error("`{0}` has no PSSM, which this method needs; give one with --pssm")]
    NoPssm(String),
    #[error("`{0}` lacks the esm model's tracks; `Method::prepare` adds them")]
    NoEsmTracks(String),
    #[error("a track of `{0}` is not as long as its sequence")]
    TrackLength(String),
    #[error("`{0}` has no observed `secondary`; `betaturn dataset` makes labels that do")]
    NoSecondaryLabels(String),
    #[error("{0}; give the chains two folds or more, or give them none")]
    Folds(String),
    #[error("all the chains are similar to each other, so none can be held out; add unrelated proteins")]
    OneFamily,
    /// The examples or settings cannot give a model.
    #[error("cannot train: {0}")]
    Training(String),
    #[error("these weights have {found} layers, but the model was trained on {expected}; give that checkpoint")]
    WrongWeights { expected: String, found: usize },
    #[error("cannot scan {first}-{last} of {length} residues; give a region inside a sequence of four or more")]
    Region { first: usize, last: usize, length: usize },
    #[error("this model was trained without turn types, secondary structure and shape; use esm or fast")]
    NoTurnTypes,
    #[error("cannot cache embeddings: {0}; set BETATURN_CACHE to a folder with room")]
    EmbeddingCache(io::Error),
    #[error(transparent)]
    Encoder(#[from] betaturn_esm::Error),
    #[error(transparent)]
    Profile(#[from] betaturn_profile::Error),
    #[error(transparent)]
    Eval(#[from] betaturn_eval::Error),
    #[error(transparent)]
    Fit(#[from] betaturn_net::FitError),
    #[error(transparent)]
    Regression(#[from] betaturn_fpreg::Error),
    #[error(transparent)]
    Window(#[from] betaturn_window::Error),
    #[error(transparent)]
    Svm(#[from] betaturn_svm::Error),
}

impl Error {
    /// Whether the language model could not be downloaded.
    pub fn is_download(&self) -> bool {
        matches!(self, Self::Encoder(betaturn_esm::Error::Download { .. }))
    }

    /// Names the file that an I/O error is about.
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}
