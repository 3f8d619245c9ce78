//! `betaturn scan`

use std::{io::Write, ops::Range, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use betaturn_chain::{AMINO_ACIDS, TurnType};
use betaturn_methods::{Chain, Model, sequence::Scan};
use betaturn_report::HeatMap;

use crate::{
    destination::{Destination, refuse_shared},
    input,
    options::ModelOptions,
    output::spreadsheet_text,
    progress::{self, note},
    structures::ChainOption,
};

/// Rank the substitutions that make or break a turn in a region
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn scan hairpin.fasta --region 6-9
  betaturn scan hairpin.fasta --region 6-9 --type Ip -o scan.tsv --heat-map scan.svg

The table starts with what most favours the turn. These are predictions, with no experimental validation.")]
pub struct Args {
    /// A sequence, as for `predict`
    input: PathBuf,
    /// The residues to substitute, counted from 1 along the sequence
    #[arg(long, value_name = "FIRST-LAST", value_parser = region)]
    region: Range<usize>,
    /// Score this type of turn only: I, I', II, II', IV, VIa1, VIa2, VIb or VIII; p stands for the prime
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<TurnType>,
    /// The sequence to take, where the input has several
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    chains: ChainOption,
    #[command(flatten)]
    model: ModelOptions,
    /// Write the table to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also draw the substitutions
    #[arg(long, value_name = "FILE.svg")]
    heat_map: Option<PathBuf>,
}

fn region(text: &str) -> Result<Range<usize>, &'static str> {
    let (first, last) = text.split_once(['-', '–', ':']).unwrap_or((text, text));
    match (first.trim().parse::<usize>(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first - 1..last),
        _ => Err("give the first and last positions, counted from 1, such as 23-26"),
    }
}

pub fn run(args: Args) -> Result<()> {
    let model = Model::open(&args.model.model)?;
    let network =
        model.as_sequence_model().context("a scan needs a model of the sequence alone: esm, esm-small or fast")?;
    refuse_shared([&args.output, &args.heat_map])?;
    let sources = [&args.input, &args.model.model];
    let mut table = Destination::open(args.output.as_deref(), sources)?;
    let picture = args.heat_map.as_deref().map(|path| Destination::open(Some(path), sources)).transpose()?;
    let chain = choose(&args)?;
    args.model.prepare(&model)?;
    let scan = network.scan(&chain.sequence, args.region.clone(), args.kind, &progress::show)?;

    let turn = args.kind.map_or("turn".into(), |kind| format!("type {kind} turn"));
    let title = format!(
        "{}: a {turn} in {}-{} has probability {:.2}",
        chain.id,
        args.region.start + 1,
        args.region.end,
        scan.original
    );
    note(&title);
    if let Some(mut picture) = picture {
        let effects: Vec<_> =
            scan.probabilities.iter().map(|row| row.map(|probability| probability - scan.original)).collect();
        let heat_map = HeatMap {
            title: &title,
            residues: &chain.sequence[args.region.clone()],
            first_position: args.region.start + 1,
            effects: &effects,
            naturalness: scan.naturalness.as_deref(),
        };
        picture.write_all(heat_map.to_svg()?.as_bytes())?;
        picture.finish()?;
    }
    write_table(&mut table, &chain, args.region.start, &scan)?;
    table.finish()
}

fn choose(args: &Args) -> Result<Chain> {
    let mut chosen = None;
    for input in input::read(std::slice::from_ref(&args.input), &args.chains)? {
        let chain = input?.chain;
        match &args.id {
            Some(id) if *id == chain.id => return Ok(chain),
            Some(_) => {}
            None => {
                ensure!(
                    chosen.is_none(),
                    "{} has several sequences; choose one, such as `--id {}`",
                    args.input.display(),
                    chain.id
                );
                chosen = Some(chain);
            }
        }
    }
    let Some(chain) = chosen else { bail!("{} has no sequence of that id", args.input.display()) };
    Ok(chain)
}

fn write_table(table: &mut impl Write, chain: &Chain, start: usize, scan: &Scan) -> Result<()> {
    let own = |row: usize| chain.sequence.as_bytes()[start + row];
    let cells = (0..scan.probabilities.len()).flat_map(|row| (0..AMINO_ACIDS.len()).map(move |column| (row, column)));
    let mut cells: Vec<_> = cells.filter(|&(row, column)| AMINO_ACIDS[column] != own(row)).collect();
    cells.sort_by(|a, b| scan.probabilities[b.0][b.1].total_cmp(&scan.probabilities[a.0][a.1]));
    let last_name = if scan.naturalness.is_some() { "\tnaturalness" } else { "" };
    writeln!(table, "id\tposition\tresidue\tsubstitute\tmutation\tprobability\tchange{last_name}")?;
    let id = spreadsheet_text(&chain.id);
    for (row, column) in cells {
        let (position, residue, substitute) = (start + row + 1, char::from(own(row)), char::from(AMINO_ACIDS[column]));
        let probability = scan.probabilities[row][column];
        write!(table, "{id}\t{position}\t{residue}\t{substitute}\t{residue}{position}{substitute}")?;
        write!(table, "\t{probability:.4}\t{:.4}", probability - scan.original)?;
        if let Some(naturalness) = &scan.naturalness {
            write!(table, "\t{:.2}", naturalness[row][column])?;
        }
        writeln!(table)?;
    }
    Ok(())
}
