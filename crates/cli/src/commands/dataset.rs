//! `betaturn dataset`

use std::{
    collections::HashSet,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use betaturn_chain::{Annotation, Turn};
use betaturn_methods::{Chain, Error, Example, Settings, Step, cv::Folds};
use betaturn_profile::{MAX_RESIDUES, file_stem, pssm};

use crate::{
    destination::{Destination, create_folder},
    output::{Column, Values, json_line},
    progress::{self, note},
    search,
    structures::{self, ChainOption},
};

/// Turn structures into a data set for `train` and `cv`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn dataset structures/ -o my_set                    for esm, fast and lrnn
  betaturn dataset structures/ -o my_set --db swissprot     with profiles, for every method

Similar sequences share a fold.")]
pub struct Args {
    /// PDB, mmCIF or classic DSSP files, gzipped or not, or folders of them
    #[arg(required = true, value_name = "STRUCTURE")]
    structures: Vec<PathBuf>,
    /// The folder for labels.jsonl and pssm/
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    chains: ChainOption,
    /// Make each chain's profile by searching this BLAST database with psiblast
    #[arg(long, value_name = "DATABASE")]
    db: Option<PathBuf>,
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u16).range(2..))]
    folds: u16,
    /// The seed that deals families of chains into folds
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let database = args.db.as_deref().map(search::open).transpose()?;
    create_folder(&args.output)?;
    let mut labels = Destination::open(
        Some(&args.output.join("labels.jsonl")),
        args.structures.iter().filter(|path| !path.is_dir()),
    )?;
    let mut examples = Vec::new();
    let failures = structures::for_each_batch(&args.structures, &args.chains, |chains| {
        for observed in chains.into_iter().map(|chain| chain.annotation) {
            match observed.sequence.len() {
                Turn::LENGTH..=MAX_RESIDUES => {
                    examples.push(Example { chain: Chain::new(&observed.id, &observed.sequence), observed })
                }
                length => note(format_args!("note: `{}` is left out, since it has {length} residues", observed.id)),
            }
        }
        Ok(())
    })?;
    ensure!(!examples.is_empty(), "no chain is long enough to hold a turn");

    progress::show(Step::new("Finding similar sequences", 0, 1));
    let folds = match Folds::dealt(&examples, args.folds.into(), args.seed) {
        Err(Error::OneFamily) => {
            note("note: all the chains are similar, so they have no folds; `train` can use them, but `cv` cannot");
            None
        }
        folds => Some(folds?),
    };
    let mut hits = Vec::new();
    if let Some(database) = database {
        hits = search::fill(&database, examples.iter_mut().map(|example| &mut example.chain).collect())?;
        write_profiles(&examples, &args.output.join("pssm"))?;
    }
    for (index, example) in examples.iter().enumerate() {
        let fold = folds.as_ref().map(|folds| folds.of_chains()[index]);
        let source = hits.get(index).map(|&has_hits| Column("profile", Values::Constant(search::source(has_hits))));
        labels.write_all(
            json_line(&Annotation { fold, ..example.observed.clone() }, Vec::from_iter(source))?.as_bytes(),
        )?;
    }
    labels.finish()?;
    let folds = folds.map_or(0, |folds| folds.numbers().len());
    note(format_args!("Wrote {} chains in {folds} folds to {}.", examples.len(), args.output.display()));
    failures.into_result()
}

fn write_profiles(examples: &[Example], folder: &Path) -> Result<()> {
    let mut stems = HashSet::new();
    let clash = examples.iter().find(|example| !stems.insert(file_stem(&example.chain.id)));
    ensure!(
        clash.is_none(),
        "`{}` would share its profile's file with another chain; rename its structure",
        clash.map_or("", |example| &example.chain.id)
    );
    for Example { chain, .. } in examples {
        let text = pssm::to_text(&chain.sequence, chain.required_pssm()?);
        let path = folder.join(format!("{}.pssm", file_stem(&chain.id)));
        Destination::draft(&path, &text, [""; 0])?.finish().with_context(|| chain.id.clone())?;
    }
    Ok(())
}
