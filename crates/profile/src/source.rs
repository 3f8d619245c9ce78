//! Finding a sequence's track in a file or a folder.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use betaturn_chain::{Secondary, Shape};

use crate::{
    Entry, Error, Problem, Result, Track,
    pssm::Row,
    text::{is_one_of, parse_file},
};

/// Extensions that say nothing about the track, and rank below its own.
const NEUTRAL_EXTENSIONS: &[&str] = &["txt", "out", "dat", "csv", "tsv", "fas", "fa", "fasta", "faa", "seq"];

/// Reads the profile of `sequence`: twenty scores a residue, in half bits and in PSI-BLAST's order.
pub fn read_pssm(path: &Path, sequence: &str) -> Result<Vec<Row>> {
    read(path, "", sequence)
}

/// Reads the predicted secondary structure of `sequence`.
pub fn read_secondary(path: &Path, sequence: &str) -> Result<Vec<Secondary>> {
    read(path, "", sequence)
}

/// Reads the predicted shape string of `sequence`.
pub fn read_shape(path: &Path, sequence: &str) -> Result<Vec<Shape>> {
    read(path, "", sequence)
}

fn read<T: Track>(path: &Path, id: &str, sequence: &str) -> Result<Vec<T>> {
    parse_file(path, |text| Records::parse(&text, Some(sequence))?.get(id, sequence))
}

/// An id as the stem of a file name: anything but letters, digits, `-` and inner dots becomes `_`.
pub fn file_stem(id: &str) -> String {
    let is_safe = |index, c: char| c.is_alphanumeric() || (index > 0 && matches!(c, '.' | '-'));
    id.char_indices().map(|(index, c)| if is_safe(index, c) { c } else { '_' }).collect()
}

/// The tracks of many sequences: one file of records, or a folder of files named after the ids.
///
/// `T` is `[i8; 20]` for profiles, [`Secondary`] or [`Shape`].
pub struct Source<T> {
    path: Option<PathBuf>,
    contents: Contents<T>,
}

enum Contents<T> {
    File {
        text: String,
        records: Records<T>,
    },
    /// Each stem's best file, with the rank of its extension.
    Folder(HashMap<String, (usize, PathBuf)>),
}

impl<T: Track> Source<T> {
    /// Reads a file, or lists a folder.
    pub fn open(path: &Path) -> Result<Self> {
        let contents = if path.is_dir() {
            Contents::Folder(list::<T>(path).map_err(|error| error.in_file(path))?)
        } else {
            parse_file(path, Self::from_text)?.contents
        };
        Ok(Self { path: Some(path.to_owned()), contents })
    }

    /// Takes the contents of a file.
    pub fn from_text(text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        Ok(Self { path: None, contents: Contents::File { records: Records::parse(&text, None)?, text } })
    }

    /// The track of one sequence, checked against it.
    pub fn get(&self, id: &str, sequence: &str) -> Result<Vec<T>> {
        let found = match &self.contents {
            // The sequence may be a later row of an alignment.
            Contents::File { text, records } => {
                records.get(id, sequence).or_else(|_| Records::parse(text, Some(sequence))?.get(id, sequence))
            }
            // Only listed files are opened, so no id can lead out of the folder.
            Contents::Folder(files) => match stems(id).find_map(|stem| files.get(&stem)) {
                Some((_, path)) => return read(path, id, sequence),
                None => {
                    let file = format!("{}.{}", file_stem(id), T::EXTENSIONS[0]);
                    Err(Problem::NoFile { what: T::NAME, id: id.to_owned(), file }.into())
                }
            },
        };
        found.map_err(|error| Error { path: self.path.clone(), ..error })
    }
}

/// The stems that an id's file may have: itself, its safe form, or a part of `sp|P12345|NAME`.
fn stems(id: &str) -> impl Iterator<Item = String> {
    let parts = id.split('|').skip(1).chain(id.split('|').take(1));
    [id.to_owned(), file_stem(id)].into_iter().chain(parts.map(str::to_owned))
}

fn list<T: Track>(folder: &Path) -> Result<HashMap<String, (usize, PathBuf)>> {
    let rank = |extension: &str| {
        T::EXTENSIONS.iter().chain(NEUTRAL_EXTENSIONS).position(|known| known.eq_ignore_ascii_case(extension))
    };
    let mut files = HashMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            continue;
        }
        let name = entry.file_name().to_string_lossy().into_owned();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let mut offer = |stem: &str, rank| {
            let file = (rank, entry.path());
            let best = files.entry(stem.to_owned()).or_insert_with(|| file.clone());
            if file < *best {
                *best = file;
            }
        };
        match name.rsplit_once('.').and_then(|(stem, extension)| Some((stem, rank(extension)?))) {
            None => offer(name, usize::MAX),
            Some((stem, rank)) => {
                offer(stem, rank);
                // Programs often append to their input's name, as in `P12345.fasta.pssm`.
                if let Some((stem, _)) = stem.rsplit_once('.').filter(|(_, inner)| is_one_of(inner, NEUTRAL_EXTENSIONS))
                {
                    offer(stem, rank);
                }
            }
        }
    }
    Ok(files)
}

/// The records of one file, indexed.
struct Records<T> {
    entries: Vec<Entry<T>>,
    by_id: HashMap<String, Vec<usize>>,
    by_residues: HashMap<String, usize>,
    by_length: HashMap<usize, Vec<usize>>,
}

impl<T: Track> Records<T> {
    fn parse(text: &str, sequence: Option<&str>) -> Result<Self> {
        let mut entries = T::parse(text, sequence)?;
        entries.retain(|entry| !entry.values.is_empty());
        if entries.is_empty() {
            return Err(Problem::Unrecognised { what: T::NAME, formats: T::FORMATS }.into());
        }
        let mut records =
            Self { entries, by_id: HashMap::new(), by_residues: HashMap::new(), by_length: HashMap::new() };
        for (index, entry) in records.entries.iter().enumerate() {
            if !entry.id.is_empty() {
                records.by_id.entry(entry.id.clone()).or_default().push(index);
            }
            records.by_residues.entry(entry.residues.clone()).or_insert(index);
            records.by_length.entry(entry.values.len()).or_default().push(index);
        }
        Ok(records)
    }

    /// Prefers the record with this id, then the one with this sequence, then the only one that fits.
    fn get(&self, id: &str, sequence: &str) -> Result<Vec<T>> {
        let fits = |index: &&usize| self.entries[**index].check(sequence).is_ok();
        let named = self.by_id.get(id).map(|indices| indices.iter().find(fits).unwrap_or(&indices[0]));
        let only_fit = || {
            let mut fitting = self.by_length.get(&sequence.len())?.iter().filter(fits);
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let index = named.or_else(|| self.by_residues.get(sequence)).or_else(only_fit);
        let index = index.or((self.entries.len() == 1).then_some(&0));
        let entry = &self.entries[*index.ok_or_else(|| Problem::NoRecord(id.to_owned()))?];
        entry.check(sequence)?;
        Ok(entry.values.clone())
    }
}
