//! The chains in users' files, whatever their kind, as one stream.

use std::{
    io::{BufRead, Cursor, Read},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result};
use betaturn_methods::Chain;
use betaturn_profile::{
    MAX_RESIDUES, Problem,
    fasta::{self, SeenIds},
    is_profile,
    pssm::parse_profiles,
};
use betaturn_structure::is_structure;

use crate::{
    listing::{self, File},
    progress::note,
    structures::ChainOption,
};

/// Enough of a file's start to tell its kind.
pub const START_BYTES: u64 = 16 << 10;

/// A chain to predict.
pub struct Input {
    pub chain: Chain,
    pub origin: Option<Origin>,
}

/// The structure that a chain came from.
pub struct Origin {
    pub observed: betaturn_structure::Chain,
    /// The whole file.
    pub text: Arc<String>,
}

type Inputs = Box<dyn Iterator<Item = Result<Input>> + Send>;

/// The chains of files and of folders' files, in order. Sequences are read as they are needed.
pub fn read(paths: &[PathBuf], wanted: &ChainOption) -> Result<Inputs> {
    let (files, wanted) = (listing::files(paths)?, wanted.clone());
    // A file's reader checks its own ids.
    let mut seen = (files.len() > 1).then(SeenIds::default);
    let inputs = files.into_iter().flat_map(move |file| {
        let name = Arc::new(file.path.display().to_string());
        let inputs = open(file, &wanted).unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
        inputs.map(move |input| (input, Arc::clone(&name)))
    });
    Ok(Box::new(inputs.map(move |(input, name)| {
        if let (Ok(input), Some(seen)) = (&input, &mut seen) {
            seen.insert(&input.chain.id).with_context(|| name.to_string())?;
        }
        input
    })))
}

fn open(file: File, wanted: &ChainOption) -> Result<Inputs> {
    let name = || file.path.display().to_string();
    let (mut rest, mut start) = (betaturn_files::open(&file.path).with_context(name)?, Vec::new());
    rest.by_ref().take(START_BYTES).read_to_end(&mut start).with_context(name)?;
    let (is_structure, is_profile) = (is_structure(&start), is_profile(&start));
    let reader: Box<dyn BufRead + Send> = Box::new(Cursor::new(start).chain(rest));
    if is_structure {
        return structure(&file, reader, wanted).with_context(name);
    }
    anyhow::ensure!(wanted.ids.is_empty(), "{}: --chain is for structures, and this is none", name());
    if is_profile {
        let text = betaturn_files::read_rest(reader).with_context(name)?;
        let profiles = parse_profiles(&text, &file.name).map_err(|error| error.in_file(&file.path))?;
        return Ok(Box::new(profiles.into_iter().map(|profile| {
            Ok(Input {
                chain: Chain { pssm: Some(profile.pssm), ..Chain::new(profile.id, profile.sequence) },
                origin: None,
            })
        })));
    }
    Ok(Box::new(fasta::Reader::new(reader, file.name).map(move |record| {
        let record = record.map_err(|error| error.in_file(&file.path))?;
        Ok(Input { chain: Chain::new(record.id, record.sequence), origin: None })
    })))
}

fn structure(file: &File, reader: impl Read, wanted: &ChainOption) -> Result<Inputs> {
    let text = Arc::new(betaturn_files::read_rest(reader)?);
    let (chains, notes) = wanted.read(file, &text)?;
    anyhow::ensure!(chains.iter().all(|chain| chain.residues.len() <= MAX_RESIDUES), Problem::TooLong);
    notes.iter().for_each(note);
    Ok(Box::new(chains.into_iter().map(move |observed| {
        let chain = Chain::new(&observed.annotation.id, &observed.annotation.sequence);
        Ok(Input { chain, origin: Some(Origin { observed, text: Arc::clone(&text) }) })
    })))
}
