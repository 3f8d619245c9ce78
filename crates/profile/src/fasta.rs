//! Protein sequences as people bring them: FASTA, or bare text with numbers and spaces.
//!
//! The reader streams. It keeps one record, and eight bytes for each id that it has seen.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::BufRead,
};

use betaturn_files::Lines;

use crate::{MAX_RESIDUES, Problem, Result, text::header_id};

/// A named sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The first word of the header.
    pub id: String,
    /// One upper-case letter a residue, and at least one.
    pub sequence: String,
}

/// The ids seen so far, as 64-bit hashes.
#[derive(Debug, Default)]
pub struct SeenIds(HashSet<u64>);

impl SeenIds {
    /// Notes an id, and refuses one that was noted before.
    pub fn insert(&mut self, id: &str) -> Result<(), Problem> {
        let is_new = self.0.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(id));
        if is_new { Ok(()) } else { Err(Problem::DuplicateId(id.to_owned())) }
    }
}

/// An iterator over records, which ends after its first error. An input with no record is an error.
pub struct Reader<R> {
    lines: Lines<R>,
    fallback_id: String,
    /// The line and id of the header that ended the previous record.
    header: Option<(usize, String)>,
    seen: SeenIds,
    finished: bool,
}

impl<R: BufRead> Reader<R> {
    /// `fallback_id` names a sequence that has no header, or an empty one.
    pub fn new(reader: R, fallback_id: impl Into<String>) -> Self {
        let (lines, fallback_id) = (Lines::new(reader), fallback_id.into());
        Self { lines, fallback_id, header: None, seen: SeenIds::default(), finished: false }
    }

    fn read_record(&mut self) -> Result<Record> {
        let mut header = self.header.take();
        let mut body = Body::default();
        self.lines.start_record();
        loop {
            let Some((number, line)) = self.lines.next_line()? else {
                self.finished = true;
                break;
            };
            let Some(id) = header_id(line) else {
                body.push_line(line, header.is_none()).map_err(|problem| problem.at(number))?;
                continue;
            };
            if line.contains('\r') {
                return Err(Problem::CarriageReturns.at(number));
            }
            let next = Some((number, if id.is_empty() { &self.fallback_id } else { id }.to_owned()));
            if header.is_some() {
                self.header = next;
                break;
            }
            if !body.sequence.is_empty() {
                return Err(Problem::TextAboveHeader.at(number));
            }
            (header, body) = (next, Body::default());
        }

        let sequence = body.sequence;
        if header.is_none() && sequence.is_empty() {
            return Err(Problem::Unrecognised { what: "sequence", formats: "FASTA and bare letters" }.into());
        }
        let (line, id) = header.unwrap_or_else(|| (1, self.fallback_id.clone()));
        if sequence.is_empty() {
            return Err(Problem::EmptyRecord(id).at(line));
        }
        if looks_like_nucleotides(sequence.as_bytes()) {
            return Err(Problem::Nucleotides(id).at(line));
        }
        self.seen.insert(&id).map_err(|problem| problem.at(line))?;
        Ok(Record { id, sequence })
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.finished).then(|| self.read_record().inspect_err(|_| self.finished = true))
    }
}

/// Cleans a bare sequence as the reader does: upper case, without spaces, numbers or a final `*`.
pub fn clean(id: &str, text: &str) -> Result<String> {
    let mut body = Body::default();
    text.lines().try_for_each(|line| body.push_line(line, false))?;
    match body.sequence.as_bytes() {
        [] => Err(Problem::EmptyRecord(id.to_owned()).into()),
        letters if looks_like_nucleotides(letters) => Err(Problem::Nucleotides(id.to_owned()).into()),
        _ => Ok(body.sequence),
    }
}

/// The lines under one header.
#[derive(Default)]
struct Body {
    sequence: String,
    /// The number of residues on the first line.
    width: usize,
    stopped: bool,
}

impl Body {
    fn push_line(&mut self, line: &str, bare: bool) -> Result<(), Problem> {
        // GenPept wraps its numbered lines in `ORIGIN` and `//`.
        if line.starts_with([';', '#']) || line.starts_with("//") || (self.width == 0 && line.trim() == "ORIGIN") {
            return Ok(());
        }
        let start = self.sequence.len();
        // A fold has no early exit, so it is vectorised.
        if !self.stopped && line.bytes().fold(true, |all, byte| all & byte.is_ascii_alphabetic()) {
            self.sequence.push_str(line);
        } else {
            self.push_words(line)?;
        }
        self.sequence[start..].make_ascii_uppercase();

        let added = self.sequence.len() - start;
        if self.width == 0 {
            self.width = added;
        }
        if self.sequence.len() > MAX_RESIDUES {
            return Err(Problem::TooLong);
        }
        if bare && added > self.width { Err(Problem::RaggedLines) } else { Ok(()) }
    }

    fn push_words(&mut self, line: &str) -> Result<(), Problem> {
        let unnumbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
        let words = unnumbered.split_whitespace().filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
        for character in words.flat_map(str::chars) {
            match character {
                '*' => self.stopped = true,
                '-' => return Err(Problem::Gap),
                _ if !character.is_ascii_alphabetic() => return Err(Problem::Residue(character)),
                _ if self.stopped => return Err(Problem::InnerStop),
                _ => self.sequence.push(character),
            }
        }
        Ok(())
    }
}

/// Twelve letters or more, all four bases among them, and nine in ten a base or N.
///
/// Short peptides and repeats of Ala and Gly fail one of the first two conditions.
fn looks_like_nucleotides(sequence: &[u8]) -> bool {
    let has = |base| sequence.contains(&base);
    sequence.len() >= 12
        && sequence.iter().all(|letter| b"ACGTUNRYKMSWBDHVX".contains(letter))
        && sequence.iter().filter(|letter| b"ACGTUN".contains(letter)).count() * 10 >= sequence.len() * 9
        && b"ACG".iter().copied().all(has)
        && (has(b'T') || has(b'U'))
}
