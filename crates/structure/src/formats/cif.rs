//! The tables of an mmCIF file that describe atoms and modified residues.

use std::{iter::Peekable, ops::ControlFlow};

use super::{Atom, Header, Label, Visitor, starts_with};
use crate::Error;

pub(crate) fn read<'a>(text: &'a str, visit: Visitor<'_, 'a>) -> Result<Header<'a>, Error> {
    let (mut header, mut tokens) = (Header::default(), Tokens { text, offset: 0 }.peekable());
    let mut has_atoms = false;
    while let Some(token) = tokens.next() {
        let (mut tags, mut row) = (Vec::new(), Vec::new());
        if token.kind == Kind::Loop {
            tags.extend(std::iter::from_fn(|| next(&mut tokens, Kind::Tag)).map(|tag| tag.text));
        } else if token.kind == Kind::Tag {
            // A table of one row is written as pairs of a tag and a value.
            let mut tag = Some(token);
            while let Some((name, value)) = tag.zip(next(&mut tokens, Kind::Value)) {
                tags.push(name.text);
                row.push(value);
                tag = tokens.next_if(|next| next.kind == Kind::Tag && category(next.text) == category(name.text));
            }
        }
        let Some(name) = tags.first().map(|tag| category(tag).to_ascii_lowercase()) else { continue };
        let mut table = Table { text, tags, row, tokens: &mut tokens };
        match &name[..] {
            "_atom_site" if !std::mem::replace(&mut has_atoms, true) => table.atoms(visit)?,
            "_pdbx_struct_mod_residue" => table.parents(&mut header)?,
            "_exptl" => header.is_experimental = true,
            name => header.is_predicted |= name.starts_with("_ma_"),
        }
    }
    Ok(header)
}

fn category(tag: &str) -> &str {
    tag.split_once('.').map_or(tag, |(category, _)| category)
}

fn next<'a>(tokens: &mut Peekable<Tokens<'a>>, kind: Kind) -> Option<Token<'a>> {
    tokens.next_if(|token| token.kind == kind)
}

struct Table<'t, 'a> {
    text: &'a str,
    tags: Vec<&'a str>,
    /// The values that have been read of the next row.
    row: Vec<Token<'a>>,
    tokens: &'t mut Peekable<Tokens<'a>>,
}

impl<'a> Table<'_, 'a> {
    /// The column of the first of `names` that the table has.
    fn column(&self, names: &[&str]) -> Option<usize> {
        let is = |tag: &str, name: &str| tag.split_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(name));
        names.iter().find_map(|name| self.tags.iter().position(|tag| is(tag, name)))
    }

    fn rows(&mut self, mut visit: impl FnMut(&[Token<'a>]) -> Result<ControlFlow<()>, Error>) -> Result<(), Error> {
        loop {
            let lacking = self.tags.len() - self.row.len();
            self.row.extend(std::iter::from_fn(|| next(self.tokens, Kind::Value)).take(lacking));
            let Some(first) = self.row.first() else { return Ok(()) };
            if self.row.len() < self.tags.len() {
                let (found, expected) = (self.row.len(), self.tags.len());
                let problem = format!("a row has {found} of its {expected} values; the file is cut short or damaged");
                return Err(Error::at(self.text, first.offset, problem));
            }
            if visit(&self.row)?.is_break() {
                return Ok(());
            }
            self.row.clear();
        }
    }

    fn parents(&mut self, header: &mut Header<'a>) -> Result<(), Error> {
        let (own, parent) = (self.column(&["label_comp_id", "auth_comp_id"]), self.column(&["parent_comp_id"]));
        self.rows(|row| {
            header.parents.push((value(row, own), value(row, parent)));
            Ok(ControlFlow::Continue(()))
        })
    }

    fn atoms(&mut self, visit: Visitor<'_, 'a>) -> Result<(), Error> {
        let both = |item: &str| ["auth", "label"].map(|by| self.column(&[&format!("{by}_{item}_id")]));
        let [chain, number, residue, name] = ["asym", "seq", "comp", "atom"].map(both);
        let [x, y, z, group, model, location, insertion, occupancy, b_factor] = [
            "Cartn_x",
            "Cartn_y",
            "Cartn_z",
            "group_PDB",
            "pdbx_PDB_model_num",
            "label_alt_id",
            "pdbx_PDB_ins_code",
            "occupancy",
            "B_iso_or_equiv",
        ]
        .map(|name| self.column(&[name]));
        let mut first_model = None;
        self.rows(|row| {
            let get = |column| value(row, column);
            let either =
                |[author, label]: [_; 2]| Some(get(author)).filter(|text| !text.is_empty()).unwrap_or(get(label));
            visit(Atom {
                offset: row[0].offset,
                is_in_first_model: *first_model.get_or_insert(get(model)) == get(model),
                is_polymer: !get(group).eq_ignore_ascii_case("HETATM"),
                label: Label { chain: get(chain[0].or(chain[1])), number: either(number), insertion: get(insertion) },
                residue: either(residue),
                name: either(name),
                location: get(location),
                coordinates: [x, y, z].map(get),
                occupancy: get(occupancy),
                b_factor: b_factor.map(|column| row[column].offset..row[column].offset + row[column].text.len()),
            })
        })
    }
}

/// A cell; empty where the column is missing, or the value unknown or inapplicable.
fn value<'a>(row: &[Token<'a>], column: Option<usize>) -> &'a str {
    column.map(|column| row[column].text).filter(|&text| text != "." && text != "?").unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Value,
    Tag,
    Loop,
    Block,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: Kind,
    /// Without its quotes.
    text: &'a str,
    offset: usize,
}

struct Tokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        let find = |from: usize, ends: fn(&[u8], usize) -> bool| (from..bytes.len()).find(|&at| ends(bytes, at));
        let is_break = |bytes: &[u8], at: usize| matches!(bytes[at], b'\n' | b'\r');
        let mut start = find(self.offset, |bytes, at| bytes[at] > b' ')?;
        while bytes[start] == b'#' {
            start = find(find(start, is_break)?, |bytes, at| bytes[at] > b' ')?;
        }
        // A quote closes a value only before a space, and a text field ends at a semicolon that begins a line.
        let closing = match bytes[start] {
            quote @ (b'\'' | b'"') => Some((start + 1..bytes.len()).find(|&at| {
                is_break(bytes, at) || bytes[at] == quote && bytes.get(at + 1).is_none_or(|&next| next <= b' ')
            })),
            b';' if start == 0 || is_break(bytes, start - 1) => {
                Some((start + 1..bytes.len()).find(|&at| bytes[at] == b';' && is_break(bytes, at - 1)))
            }
            _ => None,
        };
        if let Some(end) = closing.map(|end| end.unwrap_or(bytes.len())) {
            self.offset = end + 1;
            return Some(Token { kind: Kind::Value, text: &self.text[start + 1..end], offset: start + 1 });
        }
        self.offset = find(start, |bytes, at| bytes[at] <= b' ').unwrap_or(bytes.len());
        let text = &self.text[start..self.offset];
        let kind = match bytes[start] {
            b'_' => Kind::Tag,
            b'l' | b'L' if text.eq_ignore_ascii_case("loop_") => Kind::Loop,
            b'd' | b'D' if starts_with(text, "data_") => Kind::Block,
            _ => Kind::Value,
        };
        Some(Token { kind, text, offset: start })
    }
}
