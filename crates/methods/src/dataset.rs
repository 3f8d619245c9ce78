//! Reading labelled chains: a folder with `labels.jsonl`, or BTEVAL's files.

use std::{
    collections::HashSet,
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use betaturn_chain::Annotation;
use betaturn_files::Lines;
use betaturn_profile::{MAX_RESIDUES, Problem, bteval};
use rayon::prelude::*;

use crate::{Chain, Error, Example, Result, TrackPaths, Tracks};

const LABEL_FILES: [&str; 2] = ["labels.jsonl", "labels.jsonl.gz"];
const PSSM_FOLDERS: &[&str] = &["pssm", "pssms"];
const SECONDARY_FOLDERS: &[&str] = &["ss", "proteus", "psipred", "jpred"];
const SHAPE_FOLDERS: &[&str] = &["shape", "dsp", "frag1d"];

/// Labelled chains with their inputs.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The chains, in the order of their files.
    pub examples: Vec<Example>,
    /// Where their tracks came from.
    pub tracks: TrackPaths,
}

impl Dataset {
    /// Reads a data set: a folder, or one file of labels.
    ///
    /// Tracks come from `given`, or else from the folders `pssm`; `ss`, `proteus`, `psipred` or `jpred`; and `shape`,
    /// `dsp` or `frag1d`, beside the labels. Each of BTEVAL's files is a fold.
    pub fn read(path: &Path, given: &TrackPaths) -> Result<Self> {
        let annotations = Self::read_labels(path)?;
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let find = |given: &Option<PathBuf>, names: &[&str]| {
            given.clone().or_else(|| names.iter().map(|name| folder.join(name)).find(|path| path.is_dir()))
        };
        let tracks = TrackPaths {
            pssm: find(&given.pssm, PSSM_FOLDERS),
            secondary: find(&given.secondary, SECONDARY_FOLDERS),
            shape: find(&given.shape, SHAPE_FOLDERS),
        };
        let sources = Tracks::open(&tracks)?;
        let examples = annotations.into_par_iter().map(|observed| {
            let mut chain = Chain::new(&observed.id, &observed.sequence);
            sources.fill(&mut chain).map(|()| Example { chain, observed })
        });
        // Collected in two steps, so that the error is always the first chain's.
        Ok(Self { examples: examples.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?, tracks })
    }

    /// The folder's `labels.jsonl`, gzipped or not, if it has one.
    pub fn labels_in(folder: &Path) -> Option<PathBuf> {
        LABEL_FILES.iter().map(|name| folder.join(name)).find(|file| file.exists())
    }

    /// Reads the labels of a data set, and none of its tracks.
    pub fn read_labels(path: &Path) -> Result<Vec<Annotation>> {
        let refuse = |reason: &str| Error::Dataset { path: path.to_owned(), reason: reason.into() };
        let files = label_files(path)?;
        let mut annotations = Vec::new();
        for (fold, file) in files.iter().enumerate() {
            if is_bteval(file) {
                let fold = (files.len() > 1).then_some(fold);
                annotations.extend(bteval::read(file)?.into_iter().map(|chain| Annotation { fold, ..chain }));
            } else {
                annotations.extend(read_annotations(file)?);
            }
        }
        let mut ids = HashSet::new();
        if let Some(repeat) = annotations.iter().find(|chain| !ids.insert(&chain.id)) {
            return Err(refuse(&format!("the id `{}` is used twice; keep one of the two chains", repeat.id)));
        }
        if annotations.is_empty() {
            return Err(refuse("found no labelled chain; a data set holds labels.jsonl, or BTEVAL's files"));
        }
        Ok(annotations)
    }
}

fn label_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    if let Some(labels) = Dataset::labels_in(path) {
        return Ok(vec![labels]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(Error::file(path))?;
    files.retain(|file| is_bteval(file));
    files.sort();
    Ok(files)
}

/// Standard input and pipes cannot be looked at twice, so they count as JSON lines.
fn is_bteval(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && betaturn_files::open(path)
            .and_then(|file| file.take(3 * MAX_RESIDUES as u64).read_to_end(&mut start))
            .is_ok()
        && bteval::is_bteval(&String::from_utf8_lossy(&start))
}

/// Reads and checks a file with one JSON [`Annotation`] a line.
pub fn read_annotations(path: &Path) -> Result<Vec<Annotation>> {
    let mut lines = Lines::new(betaturn_files::open(path).map_err(Error::file(path))?);
    let mut annotations = Vec::new();
    while let Some((line, text)) = lines.next_line().map_err(Error::file(path))? {
        if !text.trim().is_empty() {
            annotations.push(parse(text).map_err(|reason| Error::Labels { path: path.to_owned(), line, reason })?);
            lines.start_record();
        }
    }
    Ok(annotations)
}

fn parse(line: &str) -> Result<Annotation, String> {
    let mut annotation: Annotation = serde_json::from_str(line).map_err(|error| {
        let reason = error.to_string().replace(" at line 1 column ", " at column ");
        format!("{reason}; each line is a JSON object with at least `id`, `sequence` and `turn`")
    })?;
    if annotation.sequence.len() > MAX_RESIDUES {
        return Err(Problem::TooLong.to_string());
    }
    annotation.check().map_err(|error| error.to_string())?;
    annotation.sequence.make_ascii_uppercase();
    Ok(annotation)
}
