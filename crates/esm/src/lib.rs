#![doc = include_str!("../README.md")]

mod attention;
mod config;
mod convert;
mod encoder;
mod error;
mod forward;
mod hub;
mod layout;
mod source;
mod store;
mod tokens;
mod windows;

pub use encoder::Encoder;
pub use error::Error;
pub use layout::Precision;
pub use source::{Checkpoint, Event, Source};
pub use windows::MAX_WINDOW;
