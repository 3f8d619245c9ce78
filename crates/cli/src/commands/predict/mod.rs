//! `betaturn predict`

mod columns;
mod pictures;
mod profiles;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use betaturn_methods::{Model, Predictor, Step};
use rayon::prelude::*;

use self::{columns::Columns, pictures::Pictures, profiles::Profiles};
use crate::{
    destination::{Destination, refuse_shared},
    input::{self, Input},
    options::{ModelOptions, TrackOptions, probability},
    output::{Entry, Format, Writer},
    progress,
    structures::ChainOption,
};

/// Predict the beta-turns of proteins
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn predict proteins.fasta -o turns.tsv
  echo GEWTYDDATKTFTVTE | betaturn predict - --model fast --format tracks
  betaturn predict 1ubq.cif --report 1ubq.html --b-factor coloured.cif
  betaturn predict protein.fasta --model hsvmlr --pssm protein.pssm
  betaturn predict proteins.fasta --model hsvmlr --db swissprot")]
pub struct Args {
    /// FASTA files, bare sequences, structures or profiles, gzipped or not; folders of them; - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
    /// The form of the output
    #[arg(long, short, value_enum, default_value = "tsv")]
    format: Format,
    /// The probability from which a residue is called a turn [default: the model's, for the best MCC]
    #[arg(long, value_name = "P", value_parser = probability)]
    threshold: Option<f64>,
    /// Add the probability of each secondary-structure state and shape letter, and in the TSV of each turn type
    #[arg(long)]
    full: bool,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a self-contained page with a plot for each protein
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// For one PDB or mmCIF input: also write a copy with the probabilities as B-factors
    #[arg(long, value_name = "FILE")]
    b_factor: Option<PathBuf>,
    #[command(flatten)]
    chains: ChainOption,
    /// Make each profile by searching this BLAST database with psiblast
    #[arg(long, value_name = "DATABASE", conflicts_with = "pssm")]
    db: Option<PathBuf>,
    #[command(flatten)]
    tracks: TrackOptions,
}

pub fn run(args: Args) -> Result<()> {
    let model = Model::open(&args.model.model)?;
    let threshold = args.threshold.map_or(model.threshold(), |threshold| threshold as f32);
    let is_compressed = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "gz");
    ensure!(!args.b_factor.as_ref().is_some_and(is_compressed), "the copy is not compressed; name it without .gz");
    refuse_shared([&args.output, &args.report, &args.b_factor])?;
    let open = |path: Option<&PathBuf>| {
        let sources = args.inputs.iter().chain(args.tracks.inputs()).chain([&args.model.model]);
        Destination::open(path.map(PathBuf::as_path), sources)
    };
    let [report, structure] =
        [&args.report, &args.b_factor].map(|path| path.as_ref().map(|path| open(Some(path))).transpose());
    let (mut writer, mut pictures) =
        (Writer::new(open(args.output.as_ref())?, args.format), Pictures::new(report?, structure?));
    let profiles = Profiles::open(model.method(), &args.tracks, args.db.as_deref())?;

    let (mut inputs, mut done) = (input::read(&args.inputs, &args.chains)?, 0);
    // An error ends its batch at once.
    let length = |input: &Result<Input>| input.as_ref().map_or(usize::MAX, |input| input.chain.sequence.len());
    let mut next_batch = || model.next_batch(&mut inputs, length).into_iter().collect::<Result<Vec<_>>>();
    let mut batch = next_batch()?;
    // Every row of a table has the same columns, so the first chain decides on the author's numbers.
    let is_numbered = batch.first().is_some_and(|input| input.origin.is_some());
    while !batch.is_empty() {
        pictures.admit(&batch)?;
        let hits = profiles.fill(&mut batch)?;
        // Only now is the language model fetched, so that bad input costs no download.
        args.model.prepare(&model)?;
        let chains: Vec<_> = batch.iter().map(|input| &input.chain).collect();
        let predictions = model.predict(&chains)?;
        let call = |(prediction, chain): (&betaturn_methods::Prediction, &&_)| prediction.call(chain, threshold);
        let calls: Vec<_> = predictions.par_iter().zip(&chains).map(call).collect();
        let columns: Vec<_> =
            predictions.par_iter().map(|prediction| Columns::new(prediction, args.format, args.full)).collect();
        let entries = (0..batch.len()).map(|index| Entry {
            annotation: &calls[index].annotation,
            turn_probabilities: &calls[index].turn_probabilities,
            columns: columns[index].list(hits.get(index).copied(), is_numbered.then_some(&batch[index])),
        });
        writer.write(&Vec::from_iter(entries))?;
        done += chains.iter().map(|chain| chain.sequence.len()).sum::<usize>();
        progress::show(Step::new("Residues predicted", done, 0));
        pictures.keep(calls, batch);
        batch = next_batch()?;
    }
    pictures.finish(model.method().name(), threshold)?;
    writer.finish()
}
