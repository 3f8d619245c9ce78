#![doc = include_str!("../README.md")]

mod bootstrap;
mod calibration;
mod confusion;
mod error;
mod folds;
mod grouped;
mod ranking;

pub use bootstrap::{Bootstrap, Difference, Interval};
pub use calibration::{Calibration, CalibrationBin};
pub use confusion::Confusion;
pub use error::{Error, Result};
pub use folds::folds_by_group;
pub use grouped::{GroupedScores, Metrics};
pub use ranking::{Cutoff, Ranking};
