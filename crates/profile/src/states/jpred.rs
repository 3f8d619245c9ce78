//! JPred's `.jnet` and `.concise`: lines of `name:value,value,…`.

use betaturn_chain::Secondary;

use super::State;
use crate::{
    Entry, Error, Problem, Result,
    text::{after, lines, single_letter, words},
};

const PREDICTION: &str = "jnetpred:";

/// Whether a text holds JPred's final prediction.
pub fn is_jpred(text: &str) -> bool {
    lines(text).any(|(_, line)| after(line, PREDICTION).is_some())
}

/// Reads each prediction. A `.concise` file also has the query, as the first row of its alignment.
pub fn parse(text: &str) -> Result<Vec<Entry<Secondary>>> {
    let mut entries = Vec::new();
    let mut query = None;
    for (number, line) in lines(text) {
        if let Some(states) = after(line, PREDICTION) {
            let mut entry = Entry::new("", number);
            for letter in words(states).flat_map(str::chars) {
                let unknown = || Error::syntax(number, Secondary::EXPECTED, &letter.to_string());
                entry.push(None, Secondary::decode(letter, "").ok_or_else(unknown)?)?;
            }
            entries.push(entry);
        } else if after(line, "align1;").is_some() || after(line, "OrigSeq:").is_some() {
            query = line.rsplit_once(':').map(|(_, residues)| residues);
        }
    }
    if let ([entry], Some(query)) = (entries.as_mut_slice(), query) {
        entry.residues = words(query).filter_map(single_letter).map(char::from).collect();
        if entry.residues.len() != entry.values.len() {
            return Err(
                Problem::StateCount { states: entry.values.len(), residues: entry.residues.len() }.at(entry.line)
            );
        }
    }
    Ok(entries)
}
