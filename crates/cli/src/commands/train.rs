//! `betaturn train`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use betaturn_methods::{Chain, Dataset, Fitted, Method, Model, Predictor, Settings, Step, sequence::Lesson};
use betaturn_profile::fasta;

use crate::{
    destination::Destination,
    options::{TrackOptions, TrainingOptions, method_parser},
    progress::{self, note},
};

/// Train a model on labelled chains
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn train my_set --method hsvmlr -o my.model
  betaturn train my_set --method esm -o my.model       stopped and run again, it keeps its embeddings
  betaturn predict proteins.fasta --model my.model")]
pub struct Args {
    /// A folder from `betaturn dataset`, or BTEVAL's files
    dataset: PathBuf,
    /// The method
    #[arg(long, value_parser = method_parser(), ignore_case = true)]
    method: Method,
    /// The model file to write
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    tracks: TrackOptions,
    #[command(flatten)]
    training: TrainingOptions,
    /// For esm, esm-small and fast: a JSON file with another network or schedule
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// For the same methods: also learn from this model's predictions for the chains
    #[arg(long, value_name = "MODEL")]
    teacher: Option<PathBuf>,
    /// More sequences for the teacher to label
    #[arg(long, value_name = "FASTA", requires = "teacher")]
    unlabelled: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let extras = [&args.recipe, &args.teacher, &args.unlabelled].into_iter().flatten();
    let is_network = matches!(args.method, Method::Esm | Method::EsmSmall | Method::Fast);
    ensure!(is_network || extras.clone().next().is_none(), "--recipe and --teacher are for esm, esm-small and fast");
    let mut output = Destination::open(Some(&args.output), extras.chain([&args.dataset]).chain(args.tracks.inputs()))?;
    let mut dataset = Dataset::read(&args.dataset, &args.tracks.paths())?;
    args.tracks.note_unused(&[args.method]);
    let mut settings = args.training.settings();
    if let Some(path) = &args.recipe {
        let read = || anyhow::Ok(serde_json::from_str(&betaturn_files::read_text(path)?)?);
        settings.recipe = Some(read().with_context(|| path.display().to_string())?);
    }
    if let Some(teacher) = &args.teacher {
        settings.lessons = lessons(&Model::open(teacher)?, &dataset, args.unlabelled.as_deref(), &settings)?;
    }
    args.method.prepare(&mut dataset.examples, &settings, &progress::show)?;
    let model = args.method.train(&dataset.examples.iter().collect::<Vec<_>>(), &settings, &progress::show)?;
    model.write(&mut output)?;
    output.finish()?;
    note(format_args!(
        "Trained {} on {} chains; its threshold is {:.2}.",
        args.method,
        dataset.examples.len(),
        model.threshold()
    ));
    if let Fitted::Svm(machines) = model.fitted() {
        let (c, gamma) = machines.hyperparameters();
        note(format_args!("C {c}, gamma {gamma}, support vectors {:?}.", machines.support_counts()));
    }
    if let Some((log_loss, mcc)) = model.as_sequence_model().map(|model| model.validation()) {
        note(format_args!("On the chains held out to calibrate it: log loss {log_loss:.4}, MCC {mcc:.4}."));
    }
    Ok(())
}

fn lessons(teacher: &Model, dataset: &Dataset, unlabelled: Option<&Path>, settings: &Settings) -> Result<Vec<Lesson>> {
    let network = teacher.as_sequence_model().context("a teacher must be an esm, esm-small or fast model")?;
    teacher.prepare(settings.weights.as_deref(), &progress::show)?;
    let mut chains = Vec::new();
    if let Some(path) = unlabelled {
        let file = betaturn_files::open(path).with_context(|| path.display().to_string())?;
        for record in fasta::Reader::new(file, "sequence") {
            let record = record.map_err(|error| error.in_file(path))?;
            chains.push(Chain::new(record.id, record.sequence));
        }
    }
    // The labelled chains' embeddings are likely to be in the cache; the others are needed only once.
    let mut sequences: Vec<_> = dataset.examples.iter().map(|example| example.chain.sequence.as_str()).collect();
    let mut predictions = network.predict_cached(&sequences, &progress::show)?;
    let mut done = 0;
    for batch in chains.chunks(128) {
        progress::show(Step::new("Labelling with the teacher", done, chains.len()));
        predictions.extend(teacher.predict(&batch.iter().collect::<Vec<_>>())?);
        done += batch.len();
    }
    sequences.extend(chains.iter().map(|chain| chain.sequence.as_str()));
    Ok(sequences
        .into_iter()
        .zip(predictions)
        .map(|(sequence, prediction)| Lesson { sequence: sequence.into(), prediction })
        .collect())
}
