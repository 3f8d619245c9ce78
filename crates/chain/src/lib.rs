#![doc = include_str!("../README.md")]

mod alphabet;
mod annotation;
mod turn;

pub use alphabet::{AMINO_ACIDS, Letter, Secondary, Shape, amino_acid_index};
pub use annotation::{Annotation, AnnotationError};
pub use turn::{Turn, TurnType};
