//! A row a residue.

use std::io;

use betaturn_chain::{Letter, Turn};

use super::{
    Column, Entry, Values,
    number::{push_number, push_probability},
    printable,
};

/// Users' text as a cell. An apostrophe goes before what a spreadsheet would take for a formula or a quotation.
pub fn spreadsheet_text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@', '"', '\'']) { format!("'{text}") } else { text }
}

pub fn header(entry: &Entry<'_>) -> String {
    let annotation = entry.annotation;
    let optional = [
        ("turn_type", annotation.turns.is_some()),
        ("secondary", !annotation.secondary.is_empty()),
        ("shape", !annotation.shape.is_empty()),
    ];
    let mut names = vec!["id", "position", "residue", "probability", "turn"];
    names.extend(optional.into_iter().filter_map(|(name, is_present)| is_present.then_some(name)));
    names.extend(entry.columns.iter().map(|column| column.0));
    names.join("\t")
}

pub fn write(entry: &Entry<'_>, text: &mut Vec<u8>) -> io::Result<()> {
    let (annotation, id) = (entry.annotation, spreadsheet_text(&entry.annotation.id));
    let mut types = annotation.turns.as_ref().map(|_| vec!["."; annotation.sequence.len()]);
    for (types, turns) in types.iter_mut().zip(&annotation.turns) {
        turns.iter().for_each(|&Turn(start, kind)| types[start] = kind.name());
    }
    for (index, (residue, &turn)) in annotation.sequence.bytes().zip(&annotation.turn).enumerate() {
        text.extend_from_slice(id.as_bytes());
        text.push(b'\t');
        push_number(text, Some((index + 1) as f32), 0, "");
        text.extend_from_slice(&[b'\t', residue, b'\t']);
        push_probability(text, annotation.probability.get(index).copied().unwrap_or(turn.into()));
        push_letter(text, Some(&turn));
        types.iter().for_each(|types| push_cell(text, types[index]));
        push_letter(text, annotation.secondary.get(index));
        push_letter(text, annotation.shape.get(index));
        for Column(_, values) in &entry.columns {
            match values {
                Values::Text(cells) => push_cell(text, &cells[index]),
                Values::Constant(cell) => push_cell(text, cell),
                Values::Numbers(values, decimals) => {
                    text.push(b'\t');
                    push_number(text, values[index], *decimals, "NA");
                }
                Values::Probabilities(values) => {
                    text.push(b'\t');
                    push_probability(text, values[index]);
                }
            }
        }
        text.push(b'\n');
    }
    Ok(())
}

fn push_cell(text: &mut Vec<u8>, cell: &str) {
    text.push(b'\t');
    text.extend_from_slice(cell.as_bytes());
}

fn push_letter(text: &mut Vec<u8>, state: Option<&impl Letter>) {
    if let Some(state) = state {
        text.extend_from_slice(&[b'\t', state.letter() as u8]);
    }
}
