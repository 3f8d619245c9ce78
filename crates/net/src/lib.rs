#![doc = include_str!("../README.md")]

mod fit_error;
mod optimise;
mod pca;
mod perceptron;
pub mod sequence;

pub use fit_error::FitError;
pub use optimise::{Objective, Optimiser, Point};
pub use pca::Pca;
pub use perceptron::{Labelled, Loss, Perceptron, PerceptronParams};
