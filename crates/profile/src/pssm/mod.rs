//! Position-specific scoring matrices, read from a file or built from an alignment.

mod alignment;
mod ascii;
mod hhm;
mod jpred;
mod scores;

use std::path::Path;

use betaturn_chain::amino_acid_index;

pub use ascii::to_text;
pub use scores::blosum62;

use crate::{
    Entry, Problem, Result, Track,
    text::{after, header_id, lines, parse_file, single_letter},
};

/// One residue's scores, in half bits and in the order of [`betaturn_chain::AMINO_ACIDS`].
pub type Row = [i8; 20];

/// The score that stands for minus infinity. It is below any that PSI-BLAST gives to a possible residue.
const IMPOSSIBLE: i8 = -16;

/// A profile with the sequence that it was made for.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// The name that the file gives it, or else the caller's.
    pub id: String,
    /// One upper-case letter a residue.
    pub sequence: String,
    /// One row a residue.
    pub pssm: Vec<Row>,
}

/// Whether the start of a file is that of a profile. An alignment in FASTA's layout counts as sequences.
pub fn is_profile(start: &[u8]) -> bool {
    Format::of(&String::from_utf8_lossy(start)).is_some_and(|format| !matches!(format, Format::Fasta))
}

/// Reads profiles with their sequences, so that no other input is needed.
pub fn read_profiles(path: &Path, fallback_id: &str) -> Result<Vec<Profile>> {
    parse_file(path, |text| parse_profiles(&text, fallback_id))
}

/// Parses profiles with their sequences. Those without a name take `fallback_id`, numbered if there are several.
pub fn parse_profiles(text: &str, fallback_id: &str) -> Result<Vec<Profile>> {
    let entries = Row::parse(text, None)?;
    let count = entries.len();
    if count == 0 {
        return Err(Problem::Unrecognised { what: Row::NAME, formats: Row::FORMATS }.into());
    }
    let profile = |(number, entry): (usize, Entry<Row>)| {
        if entry.residues.is_empty() {
            return Err(Problem::NoSequence.at(entry.line));
        }
        let id = match (entry.id.is_empty(), count) {
            (false, _) => entry.id,
            (true, 1) => fallback_id.to_owned(),
            (true, _) => format!("{fallback_id}_{number}"),
        };
        Ok(Profile { id, sequence: entry.residues, pssm: entry.values })
    };
    (1..).zip(entries).map(profile).collect()
}

enum Format {
    Ascii,
    Hhm,
    Jpred,
    Stockholm,
    Fasta,
}

impl Format {
    /// The first line that is typical of a format decides.
    fn of(text: &str) -> Option<Self> {
        lines(text).find_map(|(_, line)| match line {
            _ if after(line, "HHsearch").is_some() => Some(Self::Hhm),
            _ if after(line, "# STOCKHOLM").is_some() => Some(Self::Stockholm),
            _ if header_id(line).is_some() => Some(Self::Fasta),
            _ if ascii::is_typical(line) => Some(Self::Ascii),
            _ => jpred::row(line).map(|_| Self::Jpred),
        })
    }
}

impl Track for Row {
    const NAME: &'static str = "profile";
    const FORMATS: &'static str =
        "PSI-BLAST's ASCII PSSM, MMseqs2's and JPred's PSSM, HH-suite's .hhm, A3M, aligned FASTA and Stockholm";
    const EXTENSIONS: &'static [&'static str] = &[
        "pssm",
        "ascii_pssm",
        "asciipssm",
        "mat",
        "matrix",
        "a3m",
        "a2m",
        "sto",
        "stk",
        "stockholm",
        "afa",
        "aln",
        "msa",
        "hhm",
    ];

    fn parse(text: &str, sequence: Option<&str>) -> Result<Vec<Entry<Self>>> {
        match Format::of(text) {
            Some(Format::Ascii) => ascii::parse(text),
            Some(Format::Hhm) => hhm::parse(text),
            Some(Format::Jpred) => jpred::parse(text).map(|entry| vec![entry]),
            Some(Format::Stockholm) => alignment::parse_stockholm(text, sequence),
            Some(Format::Fasta) => alignment::parse_fasta(text, sequence).map(|entry| vec![entry]),
            None => Ok(Vec::new()),
        }
    }

    /// Log-odds sum to more than zero for the profile's own sequence, and to less for an unrelated one.
    fn plausible(rows: &[Self], sequence: &str) -> bool {
        let score = |(row, letter): (&Self, u8)| Some(i64::from(row[amino_acid_index(letter)?]));
        rows.iter().zip(sequence.bytes()).filter_map(score).sum::<i64>() >= 0
    }
}

/// The amino acid of each column, if the first twenty words name each one once.
fn column_order<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<[usize; 20]> {
    let mut order = [0; 20];
    for column in &mut order {
        *column = amino_acid_index(single_letter(words.next()?)?)?;
    }
    (0..20).all(|amino_acid| order.contains(&amino_acid)).then_some(order)
}
