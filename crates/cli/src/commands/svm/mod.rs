//! `betaturn svm`: LIBSVM's `svm-train` and `svm-predict`, with their flags and files.

mod predict;
mod train;

use std::{fmt::Display, io::Write, path::Path};

use anyhow::{Context, Result};

pub use self::train::join_weights;
use crate::{destination::Destination, progress::note};

/// Train or apply a two-class RBF SVM, with LIBSVM's files and flags
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Train(train::Args),
    Predict(predict::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Train(args) => train::run(&args),
        Command::Predict(args) => predict::run(&args),
    }
}

/// Opens `path` for `read`, and names it in any error.
fn reading<T>(
    path: &Path,
    read: impl FnOnce(Box<dyn std::io::BufRead + Send>) -> betaturn_svm::Result<T>,
) -> Result<T> {
    let attempt = || read(betaturn_files::open(path)?);
    attempt().with_context(|| path.display().to_string())
}

/// Prints figures to standard output as LIBSVM does, unless the main result has gone there.
fn print_summary(summary: impl Display, output: Option<&Path>) -> Result<()> {
    if output == Some(Path::new("-")) {
        note(summary);
        return Ok(());
    }
    let mut stdout = Destination::open(None, [""; 0])?;
    writeln!(stdout, "{summary}")?;
    stdout.finish()
}

/// `value` to six significant digits, as LIBSVM prints it.
fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// The parser of a flag that takes 0 or 1.
fn switch(text: &str) -> Result<bool, &'static str> {
    match text {
        "0" => Ok(false),
        "1" => Ok(true),
        _ => Err("give 0 or 1"),
    }
}
