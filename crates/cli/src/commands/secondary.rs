//! `betaturn secondary`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use betaturn_eval::Interval;
use betaturn_methods::{
    Dataset, Example, Settings, TrackPaths,
    cv::Folds,
    secondary::{self, Encoding, SecondaryModel},
};
use betaturn_report::Table;

use crate::{
    destination::Destination,
    progress::{self, note},
};

/// Score, study or rebuild the built-in predictor of secondary structure from a profile
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn secondary score fixtures/bt426
  betaturn secondary study my_set
  betaturn secondary train my_set more_sequences -o crates/methods/models/secondary.bin

Chains marked `near_bt426` are left out of `study` and `train`.")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Give the built-in predictor's accuracy on a data set
    Score {
        /// A folder with labels.jsonl and pssm/
        dataset: PathBuf,
    },
    /// Compare Q3 and training time with and without PCA, for one-hot and PSSM windows
    Study {
        /// A folder with labels.jsonl and pssm/; its first fold is the test
        dataset: PathBuf,
    },
    /// Train the file that is built into the program
    Train {
        /// Folders with labels.jsonl; at least one also has pssm/
        #[arg(required = true)]
        datasets: Vec<PathBuf>,
        /// The file to write
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
}

pub fn run(args: Args) -> Result<()> {
    let table = match args.action {
        Action::Score { dataset } => score(&dataset)?,
        Action::Study { dataset } => study(&dataset)?,
        Action::Train { datasets, output } => return train(&datasets, &output),
    };
    progress::clear();
    Ok(write!(std::io::stdout(), "{table}")?)
}

fn score(path: &Path) -> Result<Table> {
    let dataset = Dataset::read(path, &TrackPaths::default())?;
    let accuracy = SecondaryModel::embedded().accuracy(&Vec::from_iter(&dataset.examples))?;
    let mut table = Table::new(["measure", "% right (95% interval)"]);
    table.push(["Q3, first stage", &percent(accuracy.first_stage_q3)]);
    table.push(["Q3", &percent(accuracy.q3)]);
    if let Some(shape) = accuracy.shape {
        table.push(["shape letters", &percent(shape)]);
    }
    Ok(table)
}

fn study(path: &Path) -> Result<Table> {
    let (examples, seed) = (read_unrelated(path)?, Settings::default().seed);
    examples.iter().try_for_each(|example| example.chain.required_pssm().map(drop))?;
    let folds = Folds::of(&examples, seed)?;
    let (training, test) = folds.split(&examples, folds.numbers()[0]);
    note(format_args!("Training on {} chains and testing on {}.", training.len(), test.len()));
    let mut table = Table::new(["window", "components", "variance %", "steps", "seconds", "Q3 % (95% interval)"]);
    for trial in secondary::study(&training, &test, seed, &progress::show)? {
        table.push([
            if trial.encoding == Encoding::Pssm { "PSSM" } else { "one-hot" }.into(),
            trial.components.map_or("no PCA".into(), |(count, _)| count.to_string()),
            format!("{:.0}", 100.0 * trial.components.map_or(1.0, |(_, share)| share)),
            trial.steps.to_string(),
            format!("{:.1}", trial.seconds),
            percent(trial.q3),
        ]);
    }
    Ok(table)
}

fn train(paths: &[PathBuf], output: &Path) -> Result<()> {
    let mut output = Destination::open(Some(output), paths)?;
    let datasets = paths.iter().map(|path| read_unrelated(path)).collect::<Result<Vec<_>>>()?;
    let examples: Vec<&Example> = datasets.iter().flatten().collect();
    SecondaryModel::train(&examples, Settings::default().seed, &progress::show)?.write(&mut output)?;
    note(format_args!("Trained on {} chains.", examples.len()));
    output.finish()
}

fn read_unrelated(path: &Path) -> Result<Vec<Example>> {
    let mut examples = Dataset::read(path, &TrackPaths::default())?.examples;
    examples.retain(|example| !example.observed.near_bt426);
    Ok(examples)
}

fn percent(Interval { estimate, low, high }: Interval) -> String {
    format!("{:.1}", Interval { estimate: 100.0 * estimate, low: 100.0 * low, high: 100.0 * high })
}
