#![doc = include_str!("../README.md")]

mod encode;
mod signal;

pub use encode::{logistic, one_hot};
pub use signal::{Error, MAX_WIDTH, Signal};
