#![doc = include_str!("../README.md")]

mod chain;
pub mod cv;
mod dataset;
mod embedded;
mod error;
pub mod features;
pub mod hsvmlr;
pub mod logistic;
pub mod lrnn;
mod method;
mod model;
mod model_file;
mod prediction;
mod progress;
pub mod secondary;
pub mod sequence;

#[cfg(test)]
use openblas_src as _;

pub use chain::{Chain, Example, TrackPaths, Tracks};
pub use dataset::{Dataset, read_annotations};
pub use embedded::Embedded;
pub use error::{Error, Result};
pub use method::{Method, Settings};
pub use model::{Fitted, Model, Predictor};
pub use prediction::{Calls, Detail, Prediction};
pub use progress::{Progress, Step, Unit};
