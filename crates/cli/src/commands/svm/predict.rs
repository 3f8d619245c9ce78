//! `betaturn svm predict`

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use betaturn_methods::Step;
use betaturn_svm::libsvm::{Classifier, Prediction};

use super::{print_summary, reading, rounded, switch};
use crate::{destination::Destination, progress};

/// Label data with a two-class RBF model, from this program or from LIBSVM
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn svm predict test.txt my.model labels.txt
  betaturn svm predict -b 1 test.txt my.model -       probabilities, to standard output")]
pub struct Args {
    /// Lines of `label index:value ...`. The labels only count towards the accuracy
    data: PathBuf,
    /// The model file
    model: PathBuf,
    /// The file to write, a line for each row
    output: PathBuf,
    /// Whether to write each label's probability too. The model needs `-b 1` in training
    #[arg(short = 'b', value_name = "0|1", default_value = "0", value_parser = switch, action = clap::ArgAction::Set)]
    probability: bool,
    /// Print no progress and no accuracy
    #[arg(short)]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut output = Destination::open(Some(&args.output), [&args.data, &args.model])?;
    let classifier = reading(&args.model, Classifier::read)?;
    let sigmoid = classifier.model.sigmoid().filter(|_| args.probability);
    if args.probability {
        ensure!(sigmoid.is_some(), "{} has no probability estimates; train it with -b 1", args.model.display());
        writeln!(output, "labels {} {}", classifier.labels[0], classifier.labels[1])?;
    }
    let (mut rows, mut hits) = (0, 0);
    for batch in reading(&args.data, |file| classifier.predict(file))? {
        for Prediction { given, decision_value } in batch.with_context(|| args.data.display().to_string())? {
            let probability = sigmoid.map(|sigmoid| sigmoid.probability(decision_value));
            let label = classifier.label(probability.map_or(decision_value > 0.0, |probability| probability > 0.5));
            write!(output, "{label}")?;
            if let Some(greater) = probability {
                let of = |label| rounded(if label == classifier.label(true) { greater } else { 1.0 - greater });
                write!(output, " {} {}", of(classifier.labels[0]), of(classifier.labels[1]))?;
            }
            writeln!(output)?;
            (rows, hits) = (rows + 1, hits + usize::from(f64::from(label) == given));
        }
        if !args.quiet {
            progress::show(Step::new("Scoring rows", rows, 0));
        }
    }
    ensure!(rows > 0, "{} has no rows; lines look like \"1 3:0.25 7:-2\"", args.data.display());
    output.finish()?;
    if args.quiet {
        return Ok(());
    }
    let accuracy = rounded(100.0 * hits as f64 / rows as f64);
    print_summary(format_args!("Accuracy = {accuracy}% ({hits}/{rows}) (classification)"), Some(&args.output))
}
