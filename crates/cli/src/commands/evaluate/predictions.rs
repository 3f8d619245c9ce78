//! Reading back what `predict` writes.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use betaturn_chain::{Annotation, Letter, Secondary, Turn, TurnType};

use crate::table::Table;

/// Reads JSON lines or a table, whichever the file holds.
pub fn read(path: &Path) -> Result<Vec<Annotation>> {
    let text = betaturn_files::read_text(path)?;
    if text.trim_start().starts_with('{') {
        let lines = text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty());
        lines.map(|(text, line)| from_json(text).with_context(|| format!("line {line}"))).collect()
    } else {
        let table =
            Table::parse(&text, &["id", "position", "residue", "turn"], &["probability", "turn_type", "secondary"]);
        from_table(&table.context("expected the tsv or jsonl of `betaturn predict`")?)
    }
}

fn from_json(line: &str) -> Result<Annotation> {
    let mut chain: Annotation = serde_json::from_str(line)?;
    chain.check()?;
    chain.sequence.make_ascii_uppercase();
    Ok(chain)
}

fn from_table(table: &Table) -> Result<Vec<Annotation>> {
    let positions = table.numbers(1)?;
    let residues = table.map(2, |cell| letter(cell).filter(char::is_ascii_alphabetic).context("is not one letter"))?;
    let calls = table.map(3, |cell| match cell.to_ascii_lowercase().as_str() {
        "t" | "1" | "true" => Ok(true),
        "n" | "0" | "false" => Ok(false),
        _ => Err(anyhow!("is neither t nor n")),
    })?;
    let probabilities = table.find("probability").map(|column| table.numbers(column)).transpose()?;
    let kind = |cell: &str| (!["", "."].contains(&cell)).then(|| cell.parse::<TurnType>()).transpose();
    let kinds =
        table.find("turn_type").map(|column| table.map(column, |cell| kind(cell).ok().context("is no turn type")));
    let state = |cell: &str| letter(cell).and_then(Secondary::from_letter).context("is none of H, E and C");
    let (kinds, states) =
        (kinds.transpose()?, table.find("secondary").map(|column| table.map(column, state)).transpose()?);

    let mut chains = Vec::<(usize, Annotation)>::new();
    for (row, (id, line)) in table.cells(0).zip(table.lines()).enumerate() {
        // `predict` puts an apostrophe before an id that a spreadsheet would run.
        let id = id.strip_prefix('\'').unwrap_or(id);
        if chains.last().is_none_or(|(_, chain)| chain.id != id) {
            let turns = kinds.as_ref().map(|_| Vec::new());
            chains.push((line, Annotation { id: id.to_owned(), turns, ..Annotation::default() }));
        }
        let (_, chain) = chains.last_mut().expect("one has just been added");
        let index = chain.turn.len();
        ensure!(
            positions[row] == (index + 1) as f64,
            "line {line}: expected position {} of `{id}`, found {}; keep every row, in order",
            index + 1,
            positions[row]
        );
        chain.sequence.push(residues[row].to_ascii_uppercase());
        chain.turn.push(calls[row]);
        chain.probability.extend(probabilities.as_ref().map(|values| values[row] as f32));
        chain.secondary.extend(states.as_ref().map(|states| states[row]));
        for (turns, kinds) in chain.turns.iter_mut().zip(&kinds) {
            turns.extend(kinds[row].map(|kind| Turn(index, kind)));
        }
    }
    let check = |(line, chain): (usize, Annotation)| {
        chain.check().with_context(|| format!("`{}`, from line {line}", chain.id)).map(|()| chain)
    };
    chains.into_iter().map(check).collect()
}

fn letter(cell: &str) -> Option<char> {
    cell.parse().ok()
}
