#![doc = include_str!("../README.md")]

mod cache;
mod input;
mod output;

pub use cache::cache_folder;
pub use input::{Lines, MAX_FILE_BYTES, MAX_LINE_BYTES, name_of, open, read_rest, read_text};
pub use output::{AtomicFile, discard_drafts, write_atomically};
