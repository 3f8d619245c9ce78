//! HH-suite's `.hhm`, whose match states hold weighted frequencies as −1000·log₂ f.

use super::{
    Row, column_order,
    scores::{Frequencies, from_frequencies},
};
use crate::{
    Entry, Error, MAX_RESIDUES, Problem, Result,
    text::{after, lines, single_letter, words},
};

/// Reads each model, from its `NAME` to its `//`.
pub fn parse(text: &str) -> Result<Vec<Entry<Row>>> {
    let mut entries = Vec::new();
    let mut lines = lines(text);
    let mut id = "";
    while let Some((number, line)) = lines.next() {
        if let Some(name) = after(line, "NAME").filter(|rest| rest.starts_with(char::is_whitespace)) {
            id = name.split_whitespace().next().unwrap_or_default();
        } else if let Some(order) = after(line, "HMM").and_then(|rest| column_order(words(rest))) {
            entries.push(read_states(Entry::new(id, number), &order, &mut lines)?);
        }
    }
    Ok(entries)
}

fn read_states<'a>(
    mut entry: Entry<Row>,
    order: &[usize; 20],
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Entry<Row>> {
    let mut columns = Vec::new();
    for (number, line) in lines {
        if after(line, "//").is_some() {
            entry.values = from_frequencies(&columns, &entry.residues);
            return Ok(entry);
        }
        // The other lines hold transitions.
        let mut words = words(line);
        let Some(residue) = words.next().and_then(single_letter) else { continue };
        let position = words.next().and_then(|word| word.parse().ok());
        let column = frequencies(words, order).filter(|_| position == Some(columns.len() + 1));
        columns.push(column.ok_or_else(|| Error::syntax(number, "a residue, the next position and 20 values", line))?);
        entry.residues.push(residue.into());
        if columns.len() > MAX_RESIDUES {
            return Err(Problem::TooLong.at(number));
        }
    }
    Err(Error::syntax(entry.line, "this model to end in `//`", "the end of the file"))
}

fn frequencies<'a>(mut words: impl Iterator<Item = &'a str>, order: &[usize; 20]) -> Option<Frequencies> {
    let mut column = [0.0; 20];
    for &amino_acid in order {
        column[amino_acid] = match words.next()? {
            "*" => 0.0,
            word => (word.parse::<u32>().ok()? as f32 / -1000.0).exp2(),
        };
    }
    Some(column)
}
