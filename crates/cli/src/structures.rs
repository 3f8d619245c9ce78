//! Structures in batches, where one bad file does not stop the rest.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use betaturn_methods::Step;
use betaturn_profile::fasta::SeenIds;
use betaturn_structure::{Chain, Structure};
use rayon::prelude::*;

use crate::{
    exit::PartlyFailed,
    listing::{self, File},
    progress::{self, note},
};

/// Which chains of a structure are wanted.
#[derive(clap::Args, Clone, Default)]
pub struct ChainOption {
    /// Take only these chains of a structure, by the author's ids
    #[arg(long = "chain", value_name = "ID", value_delimiter = ',')]
    pub ids: Vec<String>,
}

impl ChainOption {
    /// The wanted chains of a file's text, and a note for each that lost residues.
    pub fn read(&self, file: &File, text: &str) -> Result<(Vec<Chain>, Vec<String>)> {
        let Structure { mut chains, mut omissions } = Structure::parse(text, &file.name)?;
        let id_of = |chain: &Chain| chain.annotation.chain.clone().unwrap_or_default();
        if let Some(missing) = self.ids.iter().find(|&id| !chains.iter().any(|chain| id_of(chain) == *id)) {
            match omissions.iter().find(|omission| omission.chain == *missing) {
                Some(omission) => bail!("{omission}"),
                None => bail!(
                    "there is no protein chain `{missing}`; it has `{}`",
                    Vec::from_iter(chains.iter().map(id_of)).join("`, `")
                ),
            }
        }
        chains.retain(|chain| self.ids.is_empty() || self.ids.contains(&id_of(chain)));
        omissions.retain(|omission| self.ids.is_empty() || self.ids.contains(&omission.chain));
        Ok((chains, omissions.iter().map(|omission| format!("note: {}: {omission}", file.path.display())).collect()))
    }
}

/// The files of a batch that could not be read.
#[must_use]
pub struct Failures {
    failed: usize,
    files: usize,
}

impl Failures {
    /// The batch's result, once the rest has been written.
    pub fn into_result(self) -> Result<()> {
        let Self { failed, files } = self;
        ensure!(failed == 0, PartlyFailed(format!("{failed} of {files} files could not be read; the rest were used")));
        Ok(())
    }
}

/// Reads structures in parallel, reports the bad ones, and gives `take` the chains of the others in order.
pub fn for_each_batch(
    paths: &[PathBuf],
    wanted: &ChainOption,
    mut take: impl FnMut(Vec<Chain>) -> Result<()>,
) -> Result<Failures> {
    let (files, mut seen) = (listing::files(paths)?, SeenIds::default());
    let (mut done, mut failed) = (0, 0);
    for batch in files.chunks(16 * rayon::current_num_threads()) {
        let read = |file: &File| wanted.read(file, &betaturn_files::read_text(&file.path)?);
        let mut chains = Vec::new();
        for (file, result) in batch.iter().zip(batch.par_iter().with_max_len(1).map(read).collect::<Vec<_>>()) {
            let checked = result.and_then(|read| {
                read.0.iter().try_for_each(|chain| seen.insert(&chain.annotation.id))?;
                Ok(read)
            });
            match checked.with_context(|| file.path.display().to_string()) {
                Ok((own, notes)) => {
                    notes.iter().for_each(note);
                    chains.extend(own);
                }
                Err(error) if files.len() == 1 => return Err(error),
                Err(error) => {
                    note(format_args!("error: {error:#}"));
                    failed += 1;
                }
            }
        }
        take(chains)?;
        done += batch.len();
        progress::show(Step::new("Reading structures", done, files.len()));
    }
    ensure!(failed < files.len(), "none of the {failed} files could be read");
    Ok(Failures { failed, files: files.len() })
}
