//! Lines of `number index:value …`, parsed on all threads a batch at a time.

use std::{io::Read, ops::Range};

use betaturn_files::MAX_LINE_BYTES;
use rayon::prelude::*;

use super::{bad_line, quoted};
use crate::{LARGEST_VALUE, Result};

/// The largest index of a feature.
pub const MAX_INDEX: usize = 100_000;

const BATCH_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 64 << 10;

/// A line's leading number (a label or a coefficient), and where its features are.
pub(super) struct Record {
    pub(super) line: usize,
    pub(super) leader: f64,
    entries: Range<usize>,
}

/// Consecutive records.
#[derive(Default)]
pub(super) struct Piece {
    pub(super) records: Vec<Record>,
    entries: Vec<(usize, f64)>,
    lines: usize,
}

impl Piece {
    /// The record's indices, ascending, with their values.
    pub(super) fn features(&self, record: &Record) -> &[(usize, f64)] {
        &self.entries[record.entries.clone()]
    }

    /// Parses whole lines, which it counts from 0.
    fn parse(&mut self, text: &[u8]) -> std::result::Result<(), String> {
        self.records.clear();
        self.entries.clear();
        let mut rest = text;
        self.lines = 0;
        while !rest.is_empty() {
            let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            self.parse_line(&rest[..length])?;
            rest = rest[length..].strip_prefix(b"\r\n").or(rest.get(length + 1..)).unwrap_or_default();
            self.lines += 1;
        }
        Ok(())
    }

    fn parse_line(&mut self, line: &[u8]) -> std::result::Result<(), String> {
        let Some((word, mut rest)) = next_word(line) else { return Ok(()) };
        let leader = number::<f64>(word).filter(|leader| leader.is_finite()).ok_or_else(|| {
            let (form, word) = ("lines look like \"1 3:0.25 7:-2\"", quoted(word));
            format!("the line starts with {word}, which is not a number; {form}")
        })?;
        let (first, mut least_index) = (self.entries.len(), 0);
        loop {
            let (index, value);
            if let Some(parsed) = plain_entry(rest) {
                (index, value, rest) = parsed;
            } else if let Some((word, after)) = next_word(rest) {
                ((index, value), rest) = (entry(word)?, after);
            } else {
                break;
            }
            if !(least_index..=MAX_INDEX).contains(&index) {
                return Err(misplaced(index, least_index));
            }
            least_index = index + 1;
            self.entries.push((index, value));
        }
        self.records.push(Record { line: self.lines, leader, entries: first..self.entries.len() });
        Ok(())
    }
}

#[cold]
fn misplaced(index: usize, least_index: usize) -> String {
    match index > MAX_INDEX {
        true => format!("index {index} is past the limit of {MAX_INDEX}; number the features in use from 1"),
        false => format!("index {index} follows {}; sort each line's indices, and list none twice", least_index - 1),
    }
}

/// The next word before any comment, and what follows it.
fn next_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.trim_ascii_start();
    let length = text.iter().position(|&byte| byte.is_ascii_whitespace() || byte == b'#').unwrap_or(text.len());
    (length > 0).then(|| text.split_at(length))
}

fn number<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

fn entry(word: &[u8]) -> std::result::Result<(usize, f64), String> {
    let parts = memchr::memchr(b':', word).map(|colon| (number(&word[..colon]), number::<f64>(&word[colon + 1..])));
    match parts {
        Some((Some(index), Some(value))) if value.abs() <= LARGEST_VALUE => Ok((index, value)),
        Some((Some(_), Some(_))) => Err(format!("the value in {} is not within ±{LARGEST_VALUE:e}", quoted(word))),
        _ => Err(format!("expected index:value, such as 3:0.25, and found {}", quoted(word))),
    }
}

/// The usual entry, a space and `digits:[-]digits[.digits]`, read eight bytes at a time; and what follows it.
///
/// It is within two units in the last place of [`entry`], which takes every other form.
#[inline(always)]
fn plain_entry(text: &[u8]) -> Option<(usize, f64, &[u8])> {
    const TENTHS: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    let window: &[u8; 64] = text.first_chunk()?;
    let (index, length) = digits(window, 1);
    if window[0] != b' ' || length == 0 || window[1 + length] != b':' {
        return None;
    }
    let negative = window[2 + length] == b'-';
    let mut end = 2 + length + usize::from(negative);
    let (whole, length) = digits(window, end);
    let mut value = f64::from(whole);
    end += length;
    if window[end] == b'.' {
        end += 1;
        let (mut fraction, mut scale) = (0.0, 1.0);
        for _ in 0..3 {
            let (part, length) = digits(window, end);
            (fraction, scale) = (fraction * TENTHS[length] + f64::from(part), scale * TENTHS[length]);
            end += length;
            if window[end] == b' ' {
                break;
            }
        }
        value += fraction / scale;
    }
    let signed = f64::from_bits(value.to_bits() | u64::from(negative) << 63);
    (length > 0 && window[end] == b' ').then(|| (index as usize, signed, &text[end..]))
}

/// The number in the digits at `start`, eight at most, and their count.
#[inline(always)]
fn digits(window: &[u8; 64], start: usize) -> (u32, usize) {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let bytes = u64::from_le_bytes(*window[start..].first_chunk().expect("an entry fits")) ^ (0x30 * EACH);
    // A byte is now a digit's value, or else adding 0x76 sets its top bit if that is not set already.
    let length = ((bytes.wrapping_add(0x76 * EACH) | bytes) & (0x80 * EACH)).trailing_zeros() / 8;
    // Neighbours merge three times: into twos, fours, then eight digits.
    let ones = bytes.unbounded_shl(64 - 8 * length);
    let twos = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
    ((fours * 10_000 + (fours >> 32)) as u32, length as usize)
}

/// The records of a file.
pub(super) struct Batches<R> {
    reader: R,
    /// Read, and not yet parsed.
    text: Vec<u8>,
    pieces: Vec<Piece>,
    /// The length of the latest batches that had no record.
    idle_bytes: usize,
    pub(super) lines_read: usize,
    /// Whether the text so far ends inside a word.
    pub(super) ends_abruptly: bool,
}

impl<R: Read> Batches<R> {
    pub(super) fn new(reader: R, lines_read: usize) -> Self {
        Self {
            reader,
            text: Vec::with_capacity(2 * BATCH_BYTES),
            pieces: Vec::new(),
            idle_bytes: 0,
            lines_read,
            ends_abruptly: false,
        }
    }

    /// The next megabyte or so, or `None` at the end.
    pub(super) fn next(&mut self) -> Result<Option<&[Piece]>> {
        let length = self.read_lines()?;
        let (mut texts, mut rest) = (Vec::new(), &self.text[..length]);
        while !rest.is_empty() {
            let end = rest.get(PIECE_BYTES..).and_then(|tail| memchr::memchr(b'\n', tail));
            texts.extend(rest.split_off(..end.map_or(rest.len(), |end| PIECE_BYTES + end + 1)));
        }
        self.pieces.resize_with(texts.len(), Piece::default);
        let outcomes: Vec<_> = self.pieces.par_iter_mut().zip(texts).map(|(piece, text)| piece.parse(text)).collect();
        for (piece, outcome) in self.pieces.iter_mut().zip(outcomes) {
            outcome.map_err(|problem| bad_line(self.lines_read + piece.lines + 1, problem))?;
            piece.records.iter_mut().for_each(|record| record.line += self.lines_read + 1);
            self.lines_read += piece.lines;
        }
        let is_idle = self.pieces.iter().all(|piece| piece.records.is_empty());
        self.idle_bytes = if is_idle { self.idle_bytes + length } else { 0 };
        if self.idle_bytes > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            return Err(bad_line(
                self.lines_read,
                format!("blank lines and comments pass the limit of {limit} MiB; remove them"),
            ));
        }
        if let Some(last) = self.text.drain(..length).next_back() {
            self.ends_abruptly = !last.is_ascii_whitespace();
        }
        Ok((length > 0).then_some(&self.pieces))
    }

    /// Reads on, and returns the length of the whole lines in hand.
    fn read_lines(&mut self) -> Result<usize> {
        while self.text.len() <= MAX_LINE_BYTES {
            if self.reader.by_ref().take(BATCH_BYTES as u64).read_to_end(&mut self.text)? < BATCH_BYTES {
                return Ok(self.text.len());
            }
            // The last byte may be the first half of a CRLF.
            let cut = memchr::memrchr(b'\n', &self.text);
            if let Some(end) = cut.or_else(|| memchr::memrchr(b'\r', &self.text[..self.text.len() - 1])) {
                return Ok(end + 1);
            }
        }
        Err(bad_line(self.lines_read + 1, format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_quick_reader_agrees_with_the_general_one(word in "[0-9]{0,9}:-?[0-9]{0,9}\\.?[0-9]{0,26}[e/:é]?") {
            if let Some((index, value, rest)) = plain_entry(format!(" {word} {:64}", "").as_bytes()) {
                let expected = entry(word.as_bytes()).unwrap();
                prop_assert_eq!((index, rest.len()), (expected.0, 65));
                prop_assert!((value - expected.1).abs() <= 3.0 * f64::EPSILON * value.abs());
            }
        }

        #[test]
        fn no_text_panics(text in "[-+0-9:. \t\r\n#e]{0,300}") {
            let mut piece = Piece::default();
            if piece.parse(text.as_bytes()).is_ok() {
                prop_assert!(piece.records.iter().all(|record| piece.features(record).is_sorted_by(|a, b| a.0 < b.0)));
            }
        }
    }
}
