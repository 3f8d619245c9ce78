//! One record of a track file, and its check against a sequence.

use betaturn_chain::amino_acid_index;

use crate::{MAX_RESIDUES, Problem, Result};

/// What a file says about one residue: a row of a PSSM, a secondary structure or a shape.
pub trait Track: Copy + Send + Sync {
    /// What messages call the track.
    const NAME: &'static str;
    /// The formats that are read, for messages.
    const FORMATS: &'static str;
    /// The usual file extensions, the preferred one first.
    const EXTENSIONS: &'static [&'static str];

    /// Every record of a file. An alignment is seen from the row that spells `sequence`, or else from its first.
    fn parse(text: &str, sequence: Option<&str>) -> Result<Vec<Entry<Self>>>;

    /// Whether values that come without residues can belong to `sequence`, which has their length.
    fn plausible(_values: &[Self], _sequence: &str) -> bool {
        true
    }
}

/// One record of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry<T> {
    /// The record's name; empty where the format has none.
    pub id: String,
    /// The line that it starts on.
    pub line: usize,
    /// One upper-case letter for each value; empty where the format has none.
    pub residues: String,
    /// One value a residue.
    pub values: Vec<T>,
}

impl<T: Track> Entry<T> {
    pub(crate) fn new(id: &str, line: usize) -> Self {
        Self { id: id.to_owned(), line, residues: String::new(), values: Vec::new() }
    }

    pub(crate) fn push(&mut self, residue: Option<u8>, value: T) -> Result<()> {
        if self.values.len() == MAX_RESIDUES {
            return Err(Problem::TooLong.at(self.line));
        }
        self.residues.extend(residue.map(char::from));
        self.values.push(value);
        Ok(())
    }

    /// Refuses a sequence that the record was not made for.
    pub fn check(&self, sequence: &str) -> Result<()> {
        let mut pairs = (1..).zip(sequence.bytes().zip(self.residues.bytes()));
        let problem = match pairs.find(|&(_, (expected, found))| !agree(expected.to_ascii_uppercase(), found)) {
            Some((position, (expected, found))) => {
                Problem::Mismatch { position, expected: expected.into(), found: found.into() }
            }
            None if self.values.len() != sequence.len() => {
                Problem::Length { expected: sequence.len(), found: self.values.len() }
            }
            None if self.residues.is_empty() && !T::plausible(&self.values, sequence) => Problem::Unrelated,
            None => return Ok(()),
        };
        Err(problem.at(self.line))
    }
}

/// The indices of the standard amino acids that a letter can stand for; none for X.
pub(crate) fn meanings(letter: u8) -> impl Iterator<Item = usize> + Clone {
    let letters = match letter {
        b'B' => *b"DN",
        b'Z' => *b"EQ",
        b'J' => *b"IL",
        b'U' => *b"CX",
        b'O' => *b"KX",
        _ => [letter, b'X'],
    };
    letters.into_iter().filter_map(amino_acid_index)
}

/// Programs rewrite rare letters as X or as their nearest standard residue.
fn agree(a: u8, b: u8) -> bool {
    a == b || a == b'X' || b == b'X' || meanings(a).any(|meaning| meanings(b).any(|other| other == meaning))
}
