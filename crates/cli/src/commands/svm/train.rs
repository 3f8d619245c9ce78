//! `betaturn svm train`

use std::{
    ffi::OsString,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use betaturn_methods::Step;
use betaturn_svm::{
    Error, Params, Split,
    libsvm::{Classifier, Data},
};
use clap::ArgAction;

use super::{print_summary, reading, rounded, switch};
use crate::{
    destination::Destination,
    progress::{self, note},
};

/// Train a model that LIBSVM also reads
#[derive(clap::Args)]
#[command(
    disable_help_flag = true,
    args_override_self = true,
    allow_negative_numbers = true,
    after_help = "Examples:
  betaturn svm train -c 4 -g 0.03 train.txt my.model
  betaturn svm train -w1 3 -w-1 1 -b 1 train.txt my.model     weigh the class 1 more, and add probabilities
  betaturn svm train -c 4 -v 5 train.txt                      print the five-fold accuracy"
)]
pub struct Args {
    /// Lines of `label index:value ...`, with two different integer labels
    data: PathBuf,
    /// The model file to write [default: DATA's name with .model added, in this folder]
    model: Option<PathBuf>,
    /// The cost C
    #[arg(short, default_value_t = 1.0)]
    cost: f64,
    /// The kernel's gamma [default: 1 / the number of features]
    #[arg(short)]
    gamma: Option<f64>,
    /// The tolerance of the stopping rule
    #[arg(short, default_value_t = 0.001)]
    epsilon: f64,
    /// Memory for kernel values, in megabytes
    #[arg(short, value_name = "MB", default_value_t = 100.0, value_parser = megabytes)]
    memory: f64,
    /// Whether to use shrinking
    #[arg(short = 'h', value_name = "0|1", default_value = "1", value_parser = switch, action = ArgAction::Set)]
    shrinking: bool,
    /// Multiply C for one label, as in `-w1 3` or `-w-1 0.5`
    #[arg(short, value_name = "LABEL WEIGHT", value_parser = weight)]
    weights: Vec<(i32, f64)>,
    /// Print the accuracy of cross-validation in this many folds, and write no model
    #[arg(short = 'v', value_parser = clap::value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// Whether to add probability estimates
    #[arg(short = 'b', value_name = "0|1", default_value = "0", value_parser = switch, action = ArgAction::Set)]
    probability: bool,
    /// Print no progress and no summary
    #[arg(short)]
    quiet: bool,
    /// The kind of machine: only 0, C-SVC
    #[arg(short, value_parser = ["0"], hide_possible_values = true)]
    svm_type: Option<String>,
    /// The kernel: only 2, RBF
    #[arg(short = 't', value_parser = ["2"], hide_possible_values = true)]
    kernel: Option<String>,
    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
}

/// Rewrites `-w1 3` as `-w1=3` after `svm train`, since clap gives an option no second word once one is attached.
pub fn join_weights(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut joined: Vec<OsString> = Vec::new();
    for word in words {
        // Only after a weight's flag, since a shell's glob may give tens of thousands of words.
        let is_training = || joined.iter().skip_while(|word| *word != "svm").any(|word| word == "train");
        let label = joined.last().and_then(|last| last.to_str()?.strip_prefix("-w")?.parse::<i32>().ok());
        let awaits_weight = label.is_some() && is_training();
        match joined.last_mut().filter(|_| awaits_weight) {
            Some(last) => last.extend(["=".into(), word]),
            None => joined.push(word),
        }
    }
    joined
}

fn weight(text: &str) -> Result<(i32, f64), &'static str> {
    let parsed = text.split_once('=').and_then(|(label, weight)| label.parse().ok().zip(weight.parse().ok()));
    parsed.ok_or("attach the label to -w and follow it with the weight, as in `-w1 3` or `-w-1 0.5`")
}

fn megabytes(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&megabytes| megabytes > 0.0).ok_or("give a positive number")
}

pub fn run(args: &Args) -> Result<()> {
    let params = Params {
        c: args.cost,
        // As in LIBSVM, 0 asks for the default.
        gamma: args.gamma.filter(|&gamma| gamma != 0.0),
        tolerance: args.epsilon,
        cache_bytes: (args.memory * f64::from(1 << 20)) as usize,
        shrinking: args.shrinking,
        probability: args.probability,
        ..Params::default()
    };
    params.check()?;
    let mut report = |share: f64| {
        if !args.quiet {
            progress::show(Step::new("Training", (1000.0 * share) as usize, 1000));
        }
        ControlFlow::Continue(())
    };
    if let Some(folds) = args.folds {
        let (data, classes, params) = read(args, params)?;
        let splits = Split::folds(&classes, classes.len().min(folds as usize), params.seed)?;
        let accuracy =
            params.cross_validate(data.points.rows(), &classes, &splits, &mut report)?.accuracy(&classes, &splits);
        return print_summary(format_args!("Cross Validation Accuracy = {}%", rounded(100.0 * accuracy)), None);
    }
    let beside = || Path::new(args.data.file_name().unwrap_or_default()).with_added_extension("model");
    let path = args.model.clone().unwrap_or_else(beside);
    let mut output = Destination::open(Some(&path), [&args.data])?;
    let (data, _, params) = read(args, params)?;
    let classifier = Classifier::train(&params, &data, &mut report)?;
    classifier.write(&mut output)?;
    output.finish()?;
    let summary = classifier.model.summary().context("training left no summary")?;
    if !summary.converged {
        note("warning: training stopped short of the tolerance; scale the features, lower -c or raise -e");
    }
    if args.quiet {
        return Ok(());
    }
    let (count, rho) = (classifier.model.coefficients().len(), classifier.rho());
    let lines = format!(
        "optimization finished, #iter = {}\nobj = {:.6}, rho = {rho:.6}\nnSV = {count}, nBSV = {}\nTotal nSV = {count}",
        summary.iterations, summary.objective, summary.bounded
    );
    print_summary(lines, Some(&path))
}

/// The data, each row's class, and `params` completed for them.
fn read(args: &Args, mut params: Params) -> Result<(Data, Vec<bool>, Params)> {
    let (data, name) = (reading(&args.data, Data::read)?, args.data.display());
    let (labels, classes) = match data.two_classes() {
        Err(Error::Classes(0)) => bail!("{name} has no rows; lines look like \"1 3:0.25 7:-2\""),
        Err(Error::Classes(1)) => {
            bail!("{name}: every row has the label {}; training needs two classes", data.labels[0])
        }
        Err(Error::Classes(count)) => bail!(
            "{name} has {count} different labels, and this solver trains two classes; \
             relabel one class against the rest, or use LIBSVM's svm-train"
        ),
        classes => classes?,
    };
    for &(label, weight) in &args.weights {
        match labels.iter().position(|&known| known == label) {
            Some(class) => params.class_weights[class] *= weight,
            None => {
                bail!("-w{label} weighs a label that no row has; those of {name} are {} and {}", labels[0], labels[1])
            }
        }
    }
    params.gamma.get_or_insert(data.default_gamma());
    Ok((data, classes, params))
}
