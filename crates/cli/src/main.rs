//! The `betaturn` command.

mod blas;
mod commands;
mod destination;
mod exit;
mod input;
mod listing;
mod options;
mod output;
mod progress;
mod regression_tables;
mod search;
mod structures;
mod table;

use std::{num::NonZeroU16, process::ExitCode};

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  betaturn predict proteins.fasta                  the most accurate model; downloads ESM-2 once
  betaturn predict proteins.fasta --model fast     no download, for whole proteomes
  betaturn assign 1ubq.cif --format tracks         the turns that a structure shows
  betaturn scan peptide.fasta --region 8-11        substitutions that make or break a turn

Exit status:
  0 done   1 bad input or a failed write   2 bad arguments   3 some inputs failed, the rest were written
  4 the language model cannot be had   130 interrupted";

/// Predicts beta-turns in proteins.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 120)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to use [default: one a core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroU16>,
}

fn main() -> ExitCode {
    exit::report(run(Arguments::parse_from(commands::join_weights(std::env::args_os()))))
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    exit::catch_signals()?;
    blas::keep_on_one_thread();
    let threads = arguments.threads.map_or(0, |threads| threads.get().into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    // A parallel step that starts outside the pool costs a sleep and a waking.
    rayon::scope(|_| arguments.command.run())
}
