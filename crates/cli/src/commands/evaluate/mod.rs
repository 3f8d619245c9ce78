//! `betaturn evaluate`

mod matching;
mod predictions;
mod scores;

use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use betaturn_chain::Annotation;
use betaturn_eval::Bootstrap;
use betaturn_methods::Dataset;

use self::scores::Scores;
use crate::{
    destination::Destination,
    input::START_BYTES,
    listing,
    options::probability,
    structures::{self, ChainOption},
};

/// Score predictions against observed turns
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn evaluate predictions.jsonl my_set
  betaturn predict 1ubq.cif | betaturn evaluate - 1ubq.cif
  betaturn evaluate predictions.tsv labels.jsonl --threshold 0.5 --json")]
pub struct Args {
    /// What `betaturn predict` wrote, as tsv or jsonl
    predictions: PathBuf,
    /// A labels.jsonl, a data set, or structures
    labels: PathBuf,
    /// Call residues from this probability up, in place of the file's own calls
    #[arg(long, value_name = "P", value_parser = probability)]
    threshold: Option<f64>,
    /// Resamples of the chains behind each interval
    #[arg(long, value_name = "N", default_value_t = Bootstrap::default().replicates)]
    replicates: usize,
    /// The seed of the resamples
    #[arg(long, default_value_t = Bootstrap::default().seed)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let from_pipe = [&args.predictions, &args.labels].map(|path| path == Path::new("-"));
    ensure!(from_pipe.contains(&false), "only one of the two inputs can be standard input");
    let labels = read_labels(&args.labels)?;
    let mut predictions =
        predictions::read(&args.predictions).with_context(|| args.predictions.display().to_string())?;
    if let Some(threshold) = args.threshold {
        predictions.iter_mut().try_for_each(|chain| call_again(chain, threshold as f32))?;
    }
    let pairs = matching::pairs(&predictions, &labels)?;
    let bootstrap = Bootstrap { replicates: args.replicates, seed: args.seed, ..Bootstrap::default() };
    let scores = Scores::new(&pairs, labels.len(), &bootstrap)?;

    let mut output = Destination::open(None, [&args.predictions, &args.labels])?;
    if args.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&scores)?)?;
    } else {
        write!(output, "{scores}")?;
    }
    output.finish()
}

fn read_labels(path: &Path) -> Result<Vec<Annotation>> {
    let is_structure = |file: &listing::File| {
        let mut start = Vec::new();
        let read = |file: Box<dyn std::io::BufRead + Send>| file.take(START_BYTES).read_to_end(&mut start);
        file.path.is_file()
            && betaturn_files::open(&file.path).and_then(read).is_ok()
            && betaturn_structure::is_structure(&start)
    };
    let paths = [path.to_owned()];
    let has_labels = Dataset::labels_in(path).is_some();
    if has_labels || !listing::files(&paths).is_ok_and(|files| files.iter().take(10).any(is_structure)) {
        return Ok(Dataset::read_labels(path)?);
    }
    let mut labels = Vec::new();
    let failures = structures::for_each_batch(&paths, &ChainOption::default(), |chains| {
        labels.extend(chains.into_iter().map(|chain| chain.annotation));
        Ok(())
    })?;
    failures
        .into_result()
        .map(|()| labels)
        .map_err(|_| anyhow::anyhow!("remove or mend the structures that could not be read"))
}

/// The file's turns were called at another threshold, so they are no longer scored.
fn call_again(chain: &mut Annotation, threshold: f32) -> Result<()> {
    ensure!(!chain.probability.is_empty(), "--threshold needs probabilities, and `{}` has none", chain.id);
    chain.turn = chain.probability.iter().map(|&probability| probability >= threshold).collect();
    chain.turns = None;
    Ok(())
}
