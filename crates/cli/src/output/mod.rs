//! The text formats of `predict` and `assign`.

mod gff3;
mod jsonl;
mod number;
mod tracks;
mod tsv;

use std::io::{self, Write};

use betaturn_chain::Annotation;
use betaturn_structure::Residue;
use ndarray::ArrayView1;
use rayon::prelude::*;

pub use self::{jsonl::line as json_line, tsv::spreadsheet_text};
use crate::{destination::Destination, progress};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A row a residue
    Tsv,
    /// A line a chain, in the form of labels.jsonl
    Jsonl,
    /// A feature a turn
    Gff3,
    /// The sequence with its turns beneath, for reading
    Tracks,
}

/// A chain to write.
pub struct Entry<'a> {
    pub annotation: &'a Annotation,
    /// The probability of each of the annotation's `turns`; empty for observed ones.
    pub turn_probabilities: &'a [f32],
    /// Further columns. Every entry of one output has the same.
    pub columns: Vec<Column<'a>>,
}

/// A name, and a value for each residue.
pub struct Column<'a>(pub &'a str, pub Values<'a>);

pub enum Values<'a> {
    /// Cells as they are to be written, in the TSV only.
    Text(Vec<String>),
    /// In the TSV and, as an array, in JSON.
    Probabilities(ArrayView1<'a, f32>),
    /// The same for other numbers, to so many decimals. Those that are undefined are `NA`, or `null`.
    Numbers(Vec<Option<f32>>, u8),
    /// One value for the chain, in JSON and in each row of the TSV.
    Constant(&'a str),
}

/// The author's residue numbers and insertion codes.
pub fn numbering<'a>(residues: &[Residue]) -> [Column<'a>; 2] {
    let cell = |text: &str| match text {
        "" => ".".into(),
        _ if text.parse::<i64>().is_ok() => text.into(),
        _ => spreadsheet_text(text),
    };
    [
        Column("number", Values::Text(residues.iter().map(|residue| cell(&residue.number)).collect())),
        Column("insertion", Values::Text(residues.iter().map(|residue| cell(&residue.insertion)).collect())),
    ]
}

/// Writes entries in order, in one format.
pub struct Writer {
    destination: Destination,
    format: Format,
    is_started: bool,
}

impl Writer {
    pub fn new(destination: Destination, format: Format) -> Self {
        Self { destination, format, is_started: false }
    }

    /// Formats `entries` in parallel, and passes them on at once.
    pub fn write(&mut self, entries: &[Entry<'_>]) -> io::Result<()> {
        let Some(first) = entries.first() else { return Ok(()) };
        let (format, is_terminal) = (self.format, self.destination.is_terminal());
        let in_colour = is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let render = |entry| {
            let mut text = Vec::new();
            match format {
                Format::Tsv => tsv::write(entry, &mut text),
                Format::Jsonl => jsonl::write(entry, &mut text),
                Format::Gff3 => gff3::write(entry, &mut text),
                Format::Tracks => tracks::write(entry, in_colour, &mut text),
            }
            .map(|()| text)
        };
        let texts = entries.par_iter().map(render).collect::<io::Result<Vec<_>>>()?;
        if is_terminal {
            progress::clear();
        }
        match (std::mem::replace(&mut self.is_started, true), format) {
            (false, Format::Tsv) => writeln!(self.destination, "{}", tsv::header(first))?,
            (false, Format::Gff3) => writeln!(self.destination, "{}", gff3::HEADER)?,
            _ => {}
        }
        texts.iter().try_for_each(|text| self.destination.write_all(text))?;
        self.destination.flush()
    }

    pub fn finish(self) -> anyhow::Result<()> {
        self.destination.finish()
    }
}

/// `text` with spaces for the characters that would end a cell or a line, or steer a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
