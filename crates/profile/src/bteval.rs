//! The format of the original BT426: a header, a sequence and a line of `t` and `n` for each chain.

use std::path::Path;

use betaturn_chain::{Annotation, Letter};

use crate::{
    Error, Problem, Result,
    fasta::{SeenIds, clean},
    text::{header_id, lines, parse_file},
};

/// Reads one file, which is one fold of the original set.
pub fn read(path: &Path) -> Result<Vec<Annotation>> {
    parse_file(path, |text| parse(&text))
}

/// Whether a text starts as BTEVAL's files do. Its first chain is enough.
pub fn is_bteval(text: &str) -> bool {
    let mut lines = lines(text).map(|(_, line)| line.trim()).skip_while(|line| header_id(line).is_none()).skip(1);
    let (Some(sequence), Some(labels)) = (lines.next(), lines.next()) else { return false };
    labels.len() == sequence.len() && labels.chars().all(|letter| bool::from_letter(letter).is_some())
}

/// Parses the contents of one file. Anything above the first header is a title.
pub fn parse(text: &str) -> Result<Vec<Annotation>> {
    let mut lines = lines(text).skip_while(|(_, line)| header_id(line).is_none());
    let mut chains = Vec::new();
    let mut seen = SeenIds::default();
    while let Some((number, header)) = lines.next() {
        let id = header_id(header).filter(|id| !id.is_empty());
        let id = id.ok_or_else(|| Error::syntax(number, "a `>name` line", header))?;
        seen.insert(id).map_err(|problem| problem.at(number))?;
        let (Some((sequence_line, sequence)), Some((label_line, labels))) = (lines.next(), lines.next()) else {
            return Err(Error::syntax(number, "a sequence and a line of `t` and `n` under the header", header));
        };
        let sequence = clean(id, sequence).map_err(|error| error.problem.at(sequence_line))?;
        let turn: Option<Vec<_>> = labels.trim().chars().map(bool::from_letter).collect();
        let turn = turn.ok_or_else(|| Error::syntax(label_line, "a line of `t` and `n`", labels))?;
        if turn.len() != sequence.len() {
            return Err(Problem::StateCount { states: turn.len(), residues: sequence.len() }.at(label_line));
        }
        chains.push(Annotation { id: id.to_owned(), sequence, turn, ..Annotation::default() });
    }
    if chains.is_empty() {
        let formats = "BTEVAL's three lines a chain: `>name`, the sequence, and a line of `t` and `n`";
        return Err(Problem::Unrecognised { what: "labelled chain", formats }.into());
    }
    Ok(chains)
}
