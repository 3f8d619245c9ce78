//! Residual networks that label each position of a sequence.
//!
//! A linear stem maps each position's inputs to the network's width. Each block then adds
//! `merge(mix(standardize(x)))` to the state x, where `mix` is a dilated convolution or a two-way recurrence. The
//! outputs are the logits of several softmax groups.

mod architecture;
mod backward;
mod dropout;
mod forward;
mod mixing;
mod network;
mod train;

pub use architecture::{Architecture, Block};
pub use network::{SequenceNetwork, softmax_groups};
pub use train::{Schedule, Sequences};
