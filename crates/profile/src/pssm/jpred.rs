//! JPred's `.pssm`: PSI-BLAST's scores after the logistic function, twenty a row, without residues.

use super::{IMPOSSIBLE, Row};
use crate::{
    Entry, Error, Result,
    text::{lines, words},
};

/// Rows start at the first line that is one.
pub fn parse(text: &str) -> Result<Entry<Row>> {
    let mut lines = lines(text).skip_while(|(_, line)| row(line).is_none()).peekable();
    let mut entry = Entry::new("", lines.peek().map_or(1, |&(number, _)| number));
    for (number, line) in lines {
        let expected = "JPred's 20 values, each the logistic function of a whole score";
        entry.push(None, row(line).ok_or_else(|| Error::syntax(number, expected, line))?)?;
    }
    Ok(entry)
}

/// Undoes the logistic function. Other rows of twenty fractions, such as frequencies, give no whole scores.
pub fn row(line: &str) -> Option<Row> {
    let mut words = words(line);
    let mut row = [0; 20];
    for score in &mut row {
        let value: f64 = words.next()?.parse().ok()?;
        let logit = (value / (1.0 - value)).ln().round().clamp(IMPOSSIBLE.into(), -f64::from(IMPOSSIBLE));
        let is_whole = (1.0 / (1.0 + (-logit).exp()) - value).abs() < 1e-3;
        *score = is_whole.then_some(logit as i8)?;
    }
    words.next().is_none().then_some(row)
}
