//! One residue a row: PSIPRED's `.ss2`, SPIDER3, NetSurfP, Frag1D and plain tables.

use super::{RESIDUE_LABELS, State};
use crate::{
    Entry, Error, Result,
    text::{after, header_id, is_one_of, lines, single_letter, words},
};

/// The names of the column that counts residues. NetSurfP's early layout leaves it unnamed.
const POSITION_LABELS: &[&str] = &["n", "num", "no", "pos", "position", "index", "#", ""];

/// Whether most lines are rows.
pub fn is_table(text: &str) -> bool {
    let content = lines(text).filter(|(_, line)| after(line, "#").is_none());
    let content = content.filter(|(_, line)| is_row(line) || header_id(line).is_none());
    let (rows, all) =
        content.take(200).fold((0, 0), |(rows, all), (_, line)| (rows + u32::from(is_row(line)), all + 1));
    2 * rows > all
}

fn is_symbol(word: &str) -> bool {
    word == "-" || single_letter(word).is_some()
}

/// A row has a few words of one letter. A spaced line of a wrapped block has many.
fn is_row(line: &str) -> bool {
    (1..=5).contains(&words(line).filter(|word| is_symbol(word)).count())
}

/// What one row says.
struct Fields<'a> {
    id: Option<&'a str>,
    position: Option<i64>,
    residue: Option<&'a str>,
    state: &'a str,
    label: &'a str,
}

impl<'a> Fields<'a> {
    /// Without a header a row is a position, a residue and a state, of which the first two are optional.
    fn by_place(line: &'a str) -> Option<Self> {
        let mut words = words(line).peekable();
        let position = words.next_if(|word| !is_symbol(word)).map(str::parse).transpose().ok()?;
        let first = words.next().filter(|word| is_symbol(word))?;
        let (residue, state) = words.find(|word| is_symbol(word)).map_or((None, first), |second| (Some(first), second));
        Some(Self { id: None, position, residue, state, label: "" })
    }
}

/// The columns that a header names.
struct Header<'a> {
    separator: Option<char>,
    id: Option<usize>,
    position: Option<usize>,
    residue: usize,
    /// The column of states and its name, if the table has this track.
    state: Option<(usize, &'a str)>,
}

impl<'a> Header<'a> {
    fn parse<S: State>(line: &'a str) -> Option<Self> {
        words(line).find(|word| is_one_of(word, RESIDUE_LABELS))?;
        let separator = ['\t', ';', ','].into_iter().find(|&separator| line.contains(separator));
        let mut names = split(line, separator);
        // `#` is SPIDER3's name for the position, but marks a comment where Frag1D names the position next.
        if names.len() > 1 && names[0] == "#" && is_one_of(names[1], POSITION_LABELS) {
            names.remove(0);
        }
        let column = |labels: &[&str]| {
            labels.iter().find_map(|label| names.iter().position(|name| name.eq_ignore_ascii_case(label)))
        };
        let (id, position, residue) = (column(&["id"]), column(POSITION_LABELS), column(RESIDUE_LABELS)?);
        let state = column(S::LABELS).map(|index| (index, names[index]));
        // Prose that mentions a residue is no header.
        let is_prose = separator.is_none() && (residue > 2 || position.is_none() && names.len() > 2 && state.is_none());
        (!is_prose).then_some(Self { separator, id, position, residue, state })
    }

    fn fields(&self, line: &'a str) -> Option<Fields<'a>> {
        let fields = split(line, self.separator);
        let (state, label) = self.state?;
        Some(Fields {
            id: self.id.and_then(|index| fields.get(index)).map(|id| header_id(id).unwrap_or(id)),
            position: self.position.and_then(|index| fields.get(index)?.parse().ok()),
            residue: Some(fields.get(self.residue)?),
            state: fields.get(state)?,
            label,
        })
    }
}

fn split(line: &str, separator: Option<char>) -> Vec<&str> {
    let Some(separator) = separator else { return line.split_whitespace().collect() };
    let mut quoted = false;
    let ends_field = |c| {
        quoted ^= c == '"';
        c == separator && !quoted
    };
    line.split(ends_field).map(|field| field.trim().trim_matches('"').trim()).collect()
}

/// A record ends where the id changes or the positions start again.
pub fn parse<S: State>(text: &str) -> Result<Vec<Entry<S>>> {
    let mut entries: Vec<Entry<S>> = Vec::new();
    let mut header = None;
    let (mut id, mut previous) = ("", None);
    for (number, line) in lines(text) {
        if let Some(query) = after(line, "//BEGIN") {
            id = query.rsplit_once('=').map_or("", |(_, id)| id.trim());
            continue;
        }
        if let Some(name) = header_id(line).filter(|_| header.as_ref().is_none_or(|h: &Header<'_>| h.id.is_none())) {
            id = name;
            continue;
        }
        let fields = header.as_ref().map_or_else(|| Fields::by_place(line), |header| header.fields(line));
        let Some(fields) = fields.filter(|fields| is_symbol(fields.state) && after(line, "#").is_none()) else {
            if let Some(found) = Header::parse::<S>(line) {
                header = Some(found);
            } else if after(line, "#").or(after(line, "//")).is_none() && (!entries.is_empty() || starts_rows(line)) {
                return Err(Error::syntax(number, S::EXPECTED, line));
            }
            continue;
        };

        let id = fields.id.unwrap_or(id);
        let restarts = fields.position.zip(previous).is_some_and(|(position, previous)| position <= previous);
        previous = fields.position;
        if restarts || entries.last().is_none_or(|entry| entry.id != id) {
            entries.push(Entry::new(id, number));
        }
        let state = fields.state.chars().find_map(|letter| S::decode(letter, fields.label));
        let state = state.ok_or_else(|| Error::syntax(number, S::EXPECTED, line))?;
        let residue = fields.residue.and_then(single_letter);
        let last = entries.len() - 1;
        let entry = &mut entries[last];
        entry.push(residue, state)?;
        if residue.is_some() != fields.residue.is_some() || ![0, entry.values.len()].contains(&entry.residues.len()) {
            return Err(Error::syntax(number, "a residue of one letter and its state on every row", line));
        }
    }
    Ok(entries)
}

/// Whether a line above the first row is a faulty row rather than a title.
fn starts_rows(line: &str) -> bool {
    is_row(line) && words(line).next().is_some_and(|word| word.parse::<i64>().is_ok())
}
