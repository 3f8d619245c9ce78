//! A JSON object a chain.

use std::io::{self, Write};

use betaturn_chain::Annotation;

use super::{
    Column, Entry, Values,
    number::{push_number, push_probability},
};

/// A chain's line, with its ending.
pub fn line<'a>(annotation: &'a Annotation, columns: Vec<Column<'a>>) -> io::Result<String> {
    let mut text = Vec::new();
    write(&Entry { annotation, turn_probabilities: &[], columns }, &mut text)?;
    String::from_utf8(text).map_err(io::Error::other)
}

pub fn write(entry: &Entry<'_>, text: &mut Vec<u8>) -> io::Result<()> {
    serde_json::to_writer(&mut *text, &Annotation { probability: Vec::new(), ..entry.annotation.clone() })?;
    // The object is reopened for its arrays, whose numbers are written as in the TSV.
    text.pop();
    if !entry.annotation.probability.is_empty() {
        write_array("probability", &entry.annotation.probability, push_probability, text)?;
    }
    for Column(name, values) in &entry.columns {
        match values {
            Values::Text(_) => {}
            Values::Probabilities(values) => write_array(name, values, push_probability, text)?,
            Values::Numbers(values, decimals) => {
                write_array(name, values, |text, value| push_number(text, value, *decimals, "null"), text)?;
            }
            Values::Constant(value) => write!(text, ",\"{name}\":{}", serde_json::to_string(value)?)?,
        }
    }
    writeln!(text, "}}")
}

fn write_array<'a, T: Copy + 'a>(
    name: &str,
    values: impl IntoIterator<Item = &'a T>,
    push: impl Fn(&mut Vec<u8>, T),
    text: &mut Vec<u8>,
) -> io::Result<()> {
    write!(text, ",\"{name}\":[")?;
    for (index, &value) in values.into_iter().enumerate() {
        text.extend((index > 0).then_some(b','));
        push(text, value);
    }
    write!(text, "]")
}
