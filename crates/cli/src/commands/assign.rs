//! `betaturn assign`

use std::path::PathBuf;

use anyhow::Result;
use betaturn_structure::{Chain, Residue};
use rayon::prelude::*;

use crate::{
    destination::Destination,
    output::{Column, Entry, Format, Values, Writer, numbering, spreadsheet_text},
    structures::{self, ChainOption},
};

/// Label the beta-turns, secondary structure and shapes that structures show
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn assign 1ubq.cif --format tracks
  betaturn assign 4hhb.pdb.gz --chain A,B -o turns.tsv
  betaturn assign alphafold_models/ --format jsonl -o labels.jsonl")]
pub struct Args {
    /// PDB, mmCIF or classic DSSP files, gzipped or not; folders of them; - for standard input
    #[arg(required = true, value_name = "STRUCTURE")]
    structures: Vec<PathBuf>,
    #[command(flatten)]
    chains: ChainOption,
    /// The form of the output
    #[arg(long, short, value_enum, default_value = "tsv")]
    format: Format,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let mut writer = Writer::new(Destination::open(args.output.as_deref(), &args.structures)?, args.format);
    let failures = structures::for_each_batch(&args.structures, &args.chains, |chains| {
        let entry = |chain| Entry {
            columns: columns(chain, args.format),
            annotation: &chain.annotation,
            turn_probabilities: &[],
        };
        Ok(writer.write(&chains.par_iter().map(entry).collect::<Vec<_>>())?)
    })?;
    writer.finish()?;
    failures.into_result()
}

fn columns(chain: &Chain, format: Format) -> Vec<Column<'_>> {
    let numbers = |name, decimals, get: fn(&Residue) -> Option<f32>| {
        Column(name, Values::Numbers(chain.residues.iter().map(get).collect(), decimals))
    };
    let plddt = numbers("plddt", 2, |residue| residue.plddt);
    if format != Format::Tsv {
        return Vec::from_iter(chain.residues.iter().any(|residue| residue.plddt.is_some()).then_some(plddt));
    }
    let id = spreadsheet_text(chain.annotation.chain.as_deref().unwrap_or_default());
    let mut columns = vec![Column("chain", Values::Text(vec![id; chain.residues.len()]))];
    columns.extend(numbering(&chain.residues));
    columns.extend([
        numbers("phi", 1, |residue| residue.phi),
        numbers("psi", 1, |residue| residue.psi),
        numbers("omega", 1, |residue| residue.omega),
        plddt,
    ]);
    columns
}
