//! Cutting text into lines and fields.

use std::path::Path;

use crate::{Error, Result};

/// Reads a file and parses it, naming the file in any error.
pub fn parse_file<T>(path: &Path, parse: impl FnOnce(String) -> Result<T>) -> Result<T> {
    betaturn_files::read_text(path).map_err(Error::from).and_then(parse).map_err(|error| error.in_file(path))
}

/// The lines that hold something, numbered from 1. A spreadsheet's empty rows hold nothing.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(ending).map(str::trim_end)).filter(|(_, line)| words(line).next().is_some())
}

/// The words of a line, between spaces, commas, semicolons or quotes.
pub fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"')).filter(|word| !word.is_empty())
}

/// The id of a `>` header, which is its first word and may be empty.
pub fn header_id(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('>').map(|header| header.split_whitespace().next().unwrap_or_default())
}

/// The upper-case form of a word that is one letter.
pub fn single_letter(word: &str) -> Option<u8> {
    match word.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(letter.to_ascii_uppercase()),
        _ => None,
    }
}

/// Whether `word` is one of `names`, in either case.
pub fn is_one_of(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

/// What follows `prefix`, in either case, at the start of a line.
pub fn after<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
