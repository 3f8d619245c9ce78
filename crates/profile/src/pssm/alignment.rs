//! Multiple alignments (A3M, aligned FASTA, Stockholm) and their weighted frequencies.

use std::collections::{HashMap, HashSet};

use betaturn_chain::amino_acid_index;

use super::{
    Row,
    scores::{Frequencies, from_frequencies},
};
use crate::{
    Entry, Error, MAX_RESIDUES, Problem, Result,
    text::{after, header_id, is_one_of, lines},
};

/// Rows that HH-suite adds to an alignment, and that are no sequences.
const ANNOTATIONS: &[&str] = &["ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "Consensus"];

/// The code of a gap or a non-standard residue, after those of the amino acids.
const OTHER: u8 = 20;

struct Aligned<'a> {
    id: &'a str,
    line: usize,
    letters: Vec<u8>,
}

impl Aligned<'_> {
    fn extend(&mut self, number: usize, text: &str) -> Result<()> {
        // Databases of A3M files end each in a NUL.
        for byte in text.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != 0) {
            self.letters.push(match byte {
                b'~' | b'*' => b'-',
                _ if byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'.') => byte,
                _ => return Err(Error::syntax(number, "residues and gaps", text)),
            });
        }
        Ok(())
    }

    fn residues(&self) -> impl Iterator<Item = u8> {
        self.letters.iter().copied().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase())
    }
}

/// A3M, A2M or aligned FASTA.
pub fn parse_fasta(text: &str, sequence: Option<&str>) -> Result<Entry<Row>> {
    let mut rows = Vec::new();
    let mut in_sequence = false;
    for (number, line) in lines(text).filter(|(_, line)| !line.starts_with(['#', ';'])) {
        if let Some(id) = header_id(line) {
            in_sequence = !is_one_of(id, ANNOTATIONS);
            rows.extend(in_sequence.then(|| Aligned { id, line: number, letters: Vec::new() }));
        } else if let Some(row) = rows.last_mut().filter(|_| in_sequence) {
            row.extend(number, line)?;
        }
    }
    profile(&rows, sequence)
}

/// Stockholm, whose rows may come in several blocks. Each `//` ends an alignment.
pub fn parse_stockholm(text: &str, sequence: Option<&str>) -> Result<Vec<Entry<Row>>> {
    let mut entries = Vec::new();
    let mut rows: Vec<Aligned<'_>> = Vec::new();
    let mut indices = HashMap::new();
    let body = lines(text).skip_while(|(_, line)| after(line, "# STOCKHOLM").is_none());
    for (number, line) in body.filter(|(_, line)| after(line, "#").is_none()) {
        if after(line, "//").is_some() {
            entries.push(profile(&std::mem::take(&mut rows), sequence)?);
            indices = HashMap::new();
            continue;
        }
        let fields = line.trim_start().split_once(char::is_whitespace);
        let (id, letters) = fields.ok_or_else(|| Error::syntax(number, "a name and its aligned residues", line))?;
        let index = *indices.entry(id).or_insert(rows.len());
        if index == rows.len() {
            rows.push(Aligned { id, line: number, letters: Vec::new() });
        }
        rows[index].extend(number, letters)?;
    }
    match rows.first() {
        Some(row) => Err(Error::syntax(row.line, "this alignment to end in `//`", "the end of the file")),
        None => Ok(entries),
    }
}

/// The profile over the residues of the row that spells `sequence`, or else of the first row.
fn profile(rows: &[Aligned<'_>], sequence: Option<&str>) -> Result<Entry<Row>> {
    let [first, _, ..] = rows else { return Err(Problem::LoneSequence.into()) };
    let wanted = sequence.and_then(|sequence| rows.iter().find(|row| row.residues().eq(sequence.bytes())));
    let query = wanted.unwrap_or(first);
    let residues: String = query.residues().map(char::from).collect();
    if residues.len() > MAX_RESIDUES {
        return Err(Problem::TooLong.at(query.line));
    }

    // Rows differ in length only in A3M, where lower case marks insertions that take no column.
    let is_a3m = rows.iter().any(|row| row.letters.len() != first.letters.len());
    let has_column = |letter: &u8| !is_a3m || letter.is_ascii_uppercase() || *letter == b'-';
    let mut width = 0;
    let mut columns = Vec::with_capacity(residues.len());
    for letter in &query.letters {
        columns.extend(letter.is_ascii_alphabetic().then(|| has_column(letter).then_some(width)));
        width += usize::from(has_column(letter));
    }
    if columns.iter().flatten().count() * 2 <= columns.len() {
        return Err(Error::syntax(query.line, "the query's residues, in upper case if the file is A3M", query.id));
    }

    let mut coded: Vec<Vec<u8>> = Vec::with_capacity(rows.len());
    for row in rows {
        let letters: Vec<u8> = row.letters.iter().copied().filter(has_column).collect();
        if letters.len() != width {
            return Err(Problem::Unaligned { expected: width, found: letters.len() }.at(row.line));
        }
        let code = |column: &Option<usize>| amino_acid_index(letters[(*column)?].to_ascii_uppercase());
        coded.push(columns.iter().map(|column| code(column).map_or(OTHER, |index| index as u8)).collect());
    }
    let mut seen = HashSet::new();
    let distinct: Vec<&[u8]> = coded.iter().map(Vec::as_slice).filter(|row| seen.insert(*row)).collect();
    let values = from_frequencies(&weighted_frequencies(&distinct, columns.len()), &residues);
    Ok(Entry { id: query.id.to_owned(), line: query.line, residues, values })
}

/// Henikoff and Henikoff's position-based weights: each column shares one vote equally among its kinds of residue,
/// and each kind among its sequences. A sequence's weight is the mean over the columns that it covers.
fn weighted_frequencies(rows: &[&[u8]], width: usize) -> Vec<Frequencies> {
    let tally = |weights: &mut dyn Iterator<Item = f32>| {
        let mut totals = vec![[0.0; 21]; width];
        for (row, weight) in rows.iter().zip(weights) {
            totals.iter_mut().zip(*row).for_each(|(column, &code)| column[usize::from(code)] += weight);
        }
        totals.iter().map(|column| std::array::from_fn(|code| column[code])).collect::<Vec<Frequencies>>()
    };
    let mut shares = tally(&mut std::iter::repeat(1.0));
    for counts in &mut shares {
        let kinds = counts.iter().filter(|&&count| count > 0.0).count() as f32;
        *counts = counts.map(|count| (kinds * count).recip());
    }
    let weight = |row: &&[u8]| {
        let covered = shares.iter().zip(*row).filter_map(|(shares, &code)| shares.get(usize::from(code)));
        let (sum, count) = covered.fold((0.0, 0.0_f32), |(sum, count), share| (sum + share, count + 1.0));
        sum / count.max(1.0)
    };
    tally(&mut rows.iter().map(weight))
}
