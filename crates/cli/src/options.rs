//! Options that several commands share.

use std::path::PathBuf;

use betaturn_methods::{Method, Model, Settings, TrackPaths};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::progress;

/// Where per-residue inputs are.
#[derive(clap::Args)]
#[command(next_help_heading = "Tracks, each one file or a folder of files named after the ids")]
pub struct TrackOptions {
    /// Profiles: PSSMs, .hhm files or alignments
    #[arg(long, value_name = "PATH")]
    pub pssm: Option<PathBuf>,
    /// Predicted secondary structure [default: predicted from the profile]
    #[arg(long, value_name = "PATH")]
    pub ss: Option<PathBuf>,
    /// Predicted shape strings [default: predicted from the profile]
    #[arg(long, value_name = "PATH")]
    pub shape: Option<PathBuf>,
}

impl TrackOptions {
    pub fn paths(&self) -> TrackPaths {
        TrackPaths { pssm: self.pssm.clone(), secondary: self.ss.clone(), shape: self.shape.clone() }
    }

    /// Tells of each track that none of `methods` reads.
    pub fn note_unused(&self, methods: &[Method]) {
        let readers: [fn(Method) -> bool; 3] = [Method::needs_pssm, Method::reads_secondary, Method::reads_shapes];
        let options =
            [("--pssm", &self.pssm, "hsvmlr"), ("--ss", &self.ss, "hsvmlr"), ("--shape", &self.shape, "hsvmlr-shape")];
        for ((option, path, reader), reads) in options.into_iter().zip(readers) {
            if path.is_some() && !methods.iter().copied().any(reads) {
                progress::note(format_args!("note: {} does not use {option}; {reader} does", methods[0]));
            }
        }
    }

    /// The paths that were given.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.pssm.iter().chain(&self.ss).chain(&self.shape)
    }
}

/// Where the language model is.
#[derive(clap::Args)]
pub struct WeightsOption {
    /// A folder with ESM-2's config.json and model.safetensors [default: from the Hugging Face hub]
    #[arg(long, value_name = "DIR")]
    pub weights: Option<PathBuf>,
}

/// The model that predicts.
#[derive(clap::Args)]
pub struct ModelOptions {
    /// esm (most accurate), esm-small, fast (no download), hsvmlr (from a PSSM), or a file from `betaturn train`
    #[arg(long, short, default_value = "esm")]
    pub model: PathBuf,
    #[command(flatten)]
    weights: WeightsOption,
}

impl ModelOptions {
    /// Loads the model's language model, downloading it if need be.
    pub fn prepare(&self, model: &Model) -> anyhow::Result<()> {
        Ok(model.prepare(self.weights.weights.as_deref(), &progress::show)?)
    }
}

/// How methods are trained.
#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub struct TrainingOptions {
    /// Search for C and gamma on the training chains, in place of the defaults
    #[arg(long)]
    grid: bool,
    /// The seed of every random choice
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
    /// The memory in which the SVM methods and fsklr train, in megabytes
    #[arg(long, value_name = "MB", default_value_t = Settings::default().memory)]
    memory: usize,
    #[command(flatten)]
    weights: WeightsOption,
}

impl TrainingOptions {
    pub fn settings(&self) -> Settings {
        Settings {
            seed: self.seed,
            grid: self.grid,
            memory: self.memory,
            weights: self.weights.weights.clone(),
            ..Settings::default()
        }
    }
}

/// Parses a method's name, and lists the methods in `--help`.
pub fn method_parser() -> impl TypedValueParser<Value = Method> {
    let names = Method::ALL.iter().map(|method| PossibleValue::new(method.name()).help(method.summary()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Method>())
}

/// Parses a probability or a significance level.
pub fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}
