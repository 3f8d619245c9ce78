//! The file formats, told apart by their content.

pub(crate) mod cif;
pub(crate) mod dssp;
pub(crate) mod pdb;

use std::ops::{ControlFlow, Range};

use crate::{Error, geometry::Point};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Pdb,
    Cif,
    Dssp,
}

impl Format {
    /// The format of the first line that belongs to one.
    pub fn of(text: &str) -> Option<Self> {
        let mut before_fasta = lines(text).map(|(_, line)| line).take_while(|line| !line.starts_with('>'));
        before_fasta.find_map(|line| {
            let begins = |words: &[&str]| words.iter().any(|word| starts_with(line.trim_start(), word));
            if begins(&["==== Secondary Structure Definition", dssp::HEADER]) {
                Some(Self::Dssp)
            } else if begins(&["data_", "_atom_site."]) && !line.trim().contains(' ') {
                Some(Self::Cif)
            } else {
                let is_record = begins(&["ATOM ", "HETATM", "HEADER  ", "REMARK  ", "CRYST1 ", "SEQRES "]);
                (is_record && line.contains(|letter: char| letter.is_ascii_digit())).then_some(Self::Pdb)
            }
        })
    }
}

/// Whether the first few kilobytes of a file are those of a structure.
pub fn is_structure(start: &[u8]) -> bool {
    Format::of(&String::from_utf8_lossy(start)).is_some()
}

/// The author's name for a residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label<'a> {
    pub chain: &'a str,
    pub number: &'a str,
    pub insertion: &'a str,
}

/// An atom record. Its numbers are left as text, since most atoms are not in the backbone.
pub(crate) struct Atom<'a> {
    /// Where the record starts in the file.
    pub offset: usize,
    pub is_in_first_model: bool,
    /// Whether the file says that its residue is part of a chain, and no ligand.
    pub is_polymer: bool,
    pub label: Label<'a>,
    pub residue: &'a str,
    pub name: &'a str,
    pub location: &'a str,
    pub coordinates: [&'a str; 3],
    pub occupancy: &'a str,
    /// Where the B-factor is in the file; an empty range at the end of a line that stops short of it.
    pub b_factor: Option<Range<usize>>,
}

/// Hears each atom, and may stop the reading.
pub(crate) type Visitor<'v, 'a> = &'v mut dyn FnMut(Atom<'a>) -> Result<ControlFlow<()>, Error>;

/// What a file says beside its atoms.
#[derive(Default)]
pub(crate) struct Header<'a> {
    pub is_experimental: bool,
    pub is_predicted: bool,
    /// Modified residues' names, with their parents'.
    pub parents: Vec<(&'a str, &'a str)>,
}

/// Each line that is not empty, with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| (std::mem::replace(&mut next, end + 1), end))
        .filter(|(start, end)| start < end)
        .map(|(start, end)| (start, &text[start..end]))
}

fn starts_with(line: &str, word: &str) -> bool {
    line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The trimmed text in some columns of a line, counted from 0.
fn columns(line: &str, range: Range<usize>) -> &str {
    line.get(range.start..range.end.min(line.len())).unwrap_or_default().trim_ascii()
}

/// Reads the three coordinates of the record at `offset`.
pub(crate) fn point(fields: [&str; 3], text: &str, offset: usize) -> Result<Point, Error> {
    match fields.map(|field| field.parse::<f32>().ok().filter(|value| value.abs() < 1e6)) {
        [Some(x), Some(y), Some(z)] => Ok(Point([x, y, z])),
        _ => {
            let problem =
                format!("`{:.60}` are not three coordinates; check that the columns are in place", fields.join(" "));
            Err(Error::at(text, offset, problem))
        }
    }
}
