//! PSI-BLAST's ASCII PSSM in all its dialects, and MMseqs2's look-alike.
//!
//! Columns vary in width, shift at −10 and may touch (`-9-10-11`). Numbers touch only at a minus sign, so a number
//! ends where its digits do, and that one rule reads every dialect.

use betaturn_chain::AMINO_ACIDS;

use super::{IMPOSSIBLE, Row, column_order};
use crate::{
    Entry, Error, Result,
    text::{after, is_one_of, lines, single_letter, words},
};

/// What a header says about the rows under it.
#[derive(Clone, Copy)]
struct Layout {
    order: [usize; 20],
    /// MMseqs2 shows consensus letters, which are not the query's.
    consensus: bool,
}

impl Layout {
    fn from_header(line: &str) -> Option<Self> {
        let order = column_order(words(line).skip_while(|word| single_letter(word).is_none()).take(20))?;
        Some(Self { order, consensus: words(line).take(2).any(|word| is_one_of(word, &["Cns"])) })
    }
}

/// Whether a line is a header or a row. Letters alone, without numbers below them, could be a spaced sequence.
pub fn is_typical(line: &str) -> bool {
    let has_scores = |(_, _, rest)| scores(rest).is_some();
    after(line, "Last position-specific").is_some()
        || after(line, "Query profile of sequence").is_some()
        || row_start(line).is_some_and(has_scores)
}

/// Each header starts a record.
pub fn parse(text: &str) -> Result<Vec<Entry<Row>>> {
    let mut entries: Vec<Entry<Row>> = Vec::new();
    let mut layout = Layout { order: std::array::from_fn(|index| index), consensus: false };
    let (mut id, mut previous) = ("", None);
    for (number, line) in lines(text) {
        let Some((position, residue, rest)) = row_start(line) else {
            if let Some(name) = after(line, "Query profile of sequence") {
                id = name.trim();
            } else if let Some(header) = Layout::from_header(line) {
                (layout, previous) = (header, None);
            } else if previous.is_some() && words(line).next().is_some_and(|word| word.parse::<u32>().is_ok()) {
                return Err(Error::syntax(number, "a position, a residue and 20 scores", line));
            }
            continue;
        };
        let expected = "20 whole scores after the residue, then 20 percentages or nothing";
        let scores = scores(rest).ok_or_else(|| Error::syntax(number, expected, line))?;
        match previous.replace(position) {
            None => entries.push(Entry::new(std::mem::take(&mut id), number)),
            Some(previous) if u64::from(previous) + 1 == u64::from(position) => {}
            Some(_) => return Err(Error::syntax(number, "the next position; a row is missing or repeated", line)),
        }
        let mut row = [0; 20];
        layout.order.iter().zip(scores).for_each(|(&amino_acid, score)| row[amino_acid] = score);
        if let Some(entry) = entries.last_mut() {
            entry.push((!layout.consensus).then_some(residue), row)?;
        }
    }
    Ok(entries)
}

/// A matrix in PSI-BLAST's short form, which has the scores alone.
pub fn to_text(sequence: &str, rows: &[Row]) -> String {
    let mut text = String::from("\nLast position-specific scoring matrix computed\n         ");
    text.extend(AMINO_ACIDS.iter().map(|&letter| format!("{:>4}", char::from(letter))));
    for ((position, residue), row) in (1..).zip(sequence.chars()).zip(rows) {
        text += &format!("\n{position:>5} {residue}  ");
        text.extend(row.iter().map(|score| format!(" {score:>3}")));
    }
    text + "\n"
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'"')
}

/// The longest prefix whose bytes pass the test, and the rest.
fn span(bytes: &[u8], test: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().position(|byte| !test(byte)).unwrap_or(bytes.len()))
}

/// The number at the start of `bytes`, after any separators.
fn number(bytes: &[u8]) -> Option<(i32, &[u8])> {
    let (sign, bytes) = match span(bytes, is_separator).1 {
        [b'-', b'I' | b'i', rest @ ..] => return Some((IMPOSSIBLE.into(), rest)),
        [b'-', rest @ ..] => (-1, rest),
        rest => (1, rest),
    };
    let (digits, rest) = span(bytes, u8::is_ascii_digit);
    let value = || digits.iter().fold(0, |value, digit| 10 * value + i32::from(digit - b'0'));
    ((1..=9).contains(&digits.len()) && rest.first() != Some(&b'.')).then(|| (sign * value(), rest))
}

/// The position and residue that open a row, and the rest of it.
fn row_start(line: &str) -> Option<(u32, u8, &[u8])> {
    let (position, rest) = number(line.as_bytes())?;
    match span(rest, is_separator).1 {
        [letter, rest @ ..] if letter.is_ascii_alphabetic() && !rest.first().is_some_and(u8::is_ascii_alphabetic) => {
            Some((position.try_into().ok()?, letter.to_ascii_uppercase(), rest))
        }
        _ => None,
    }
}

fn scores(mut rest: &[u8]) -> Option<Row> {
    let mut row = [0; 20];
    for score in &mut row {
        let value;
        (value, rest) = number(rest)?;
        *score = value.try_into().ok()?;
    }
    // Had a score been lost, a percentage would have taken its place.
    let further = std::iter::successors(number(rest), |(_, rest)| number(rest)).take(20).count();
    matches!(further, 0 | 20).then_some(row)
}
