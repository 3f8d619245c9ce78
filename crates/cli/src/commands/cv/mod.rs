//! `betaturn cv`

mod curves;
mod hsvmlr;
mod lrnn;
mod published;
mod results;
mod tables;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use betaturn_methods::{
    Dataset, Embedded, Method,
    cv::{Folds, Validation},
    lrnn::Study,
};
use betaturn_report::{Document, Section};

use self::results::{Outcome, Results};
use crate::{
    destination::{Destination, create_folder},
    options::{TrackOptions, TrainingOptions},
    output::json_line,
    progress::{self, note},
};

/// Cross-validate methods on labelled chains, and write a report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn cv my_set --method hsvmlr,lr,fsklr -o results
  betaturn cv my_set --method offline --grid -o results
  betaturn cv my_set --method esm,fast --pretrained -o results

The folder gets results.json, predictions/METHOD.jsonl, report.html and plots/*.svg.")]
pub struct Args {
    /// A folder from `betaturn dataset`, or BTEVAL's files
    dataset: PathBuf,
    /// Methods, which `betaturn train --help` lists; `all`; or `offline` for all that need no language model
    #[arg(long = "method", value_name = "METHOD", value_delimiter = ',', required = true, value_parser = methods)]
    methods: Vec<Group>,
    /// The folder to write in
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Score the built-in esm, esm-small and fast in place of training them; fair only on chains unrelated to theirs
    #[arg(long)]
    pretrained: bool,
    /// A sentence on the data, to stand beside every result
    #[arg(long, value_name = "TEXT")]
    note: Vec<String>,
    #[command(flatten)]
    tracks: TrackOptions,
    #[command(flatten)]
    training: TrainingOptions,
}

#[derive(Clone)]
struct Group(Vec<Method>);

fn methods(name: &str) -> Result<Group, String> {
    let all = Method::ALL.iter().copied();
    Ok(Group(match &name.trim().to_ascii_lowercase()[..] {
        "all" => all.collect(),
        "offline" => all.filter(|method| !method.needs_language_model()).collect(),
        name => vec![name.parse().map_err(|error| format!("{error}, all, offline"))?],
    }))
}

pub fn run(args: Args) -> Result<()> {
    let mut methods = Vec::new();
    for &method in args.methods.iter().flat_map(|group| &group.0) {
        methods.extend((!methods.contains(&method)).then_some(method));
    }
    let (mut dataset, settings) = (Dataset::read(&args.dataset, &args.tracks.paths())?, args.training.settings());
    args.tracks.note_unused(&methods);
    if let Some(method) = methods.iter().find(|method| method.needs_pssm()) {
        ensure!(dataset.tracks.pssm.is_some(), "{method} needs profiles; give --pssm, or make the data set with --db");
    }
    create_folder(&args.output)?;
    let folds = Folds::of(&dataset.examples, settings.seed)?;
    let mut results = Results::new(&args.dataset, &dataset, &folds, args.note.clone());
    let mut screen = Destination::open(None, [""; 0])?;
    writeln!(screen, "{}", results.introduction.join("\n")).and_then(|()| screen.flush())?;

    for method in methods {
        method.prepare(&mut dataset.examples, &settings, &progress::show)?;
        let built_in = Embedded::named(method.name()).filter(|_| args.pretrained && !method.needs_pssm());
        let validation = match built_in {
            Some(model) => Validation::of_trained(model.load()?, &dataset.examples, &folds, &settings, &progress::show),
            None => Validation::cross(method, &dataset.examples, &folds, &settings, &progress::show),
        };
        let outcome = Outcome::new(validation?, built_in.is_some(), &dataset.examples)?;
        progress::clear();
        write!(screen, "\n{}\n{}", outcome.title(), tables::folds(&outcome)).and_then(|()| screen.flush())?;
        results.outcomes.push(outcome);
        if method == Method::Lrnn {
            results.tetrapeptides = Some(Study::of(&dataset.examples, settings.seed, &progress::show)?);
        }
    }
    results.compare()?;
    write_files(&results, &args.output, &Vec::from_iter(args.tracks.inputs().chain([&args.dataset])))?;
    if results.outcomes.len() > 1 {
        write!(screen, "\n{}", tables::summary(&results))?;
    }
    screen.finish()?;
    note(format_args!("The report is {}.", args.output.join("report.html").display()));
    Ok(())
}

/// Every file is whole before any replaces an earlier one.
fn write_files(results: &Results, folder: &Path, inputs: &[&PathBuf]) -> Result<()> {
    let sections = [
        ("Methods", tables::overview(results)),
        ("Curves", curves::all_methods(results)),
        ("Features", curves::features(results)),
        ("Inside H-SVM-LR", hsvmlr::blocks(results)),
        ("Tetrapeptides", results.tetrapeptides.as_ref().map(lrnn::blocks).unwrap_or_default()),
        ("Folds", tables::all_folds(results)),
    ];
    let document = Document {
        title: format!("β-turn prediction on {}", results.name),
        introduction: results.introduction.clone(),
        sections: sections.into_iter().map(|(heading, blocks)| Section { heading, blocks }).collect(),
    };
    let draft = |name: &str, contents: &str| Destination::draft(&folder.join(name), contents, inputs);
    let mut drafts = Vec::new();
    for outcome in &results.outcomes {
        let lines = outcome.validation.predictions.iter().map(|chain| json_line(chain, Vec::new()));
        drafts.push(draft(&format!("predictions/{}.jsonl", outcome.method), &lines.collect::<Result<String, _>>()?)?);
    }
    for plot in document.plots() {
        drafts.push(draft(&format!("plots/{}.svg", plot.name), &plot.to_svg()?)?);
    }
    drafts.push(draft("report.html", &document.to_html()?)?);
    drafts.push(draft("results.json", &format!("{:#}\n", results.to_json()))?);
    drafts.into_iter().try_for_each(Destination::finish)
}
