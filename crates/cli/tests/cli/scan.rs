//! `betaturn scan`, against known chemistry.

use std::collections::HashMap;

use betaturn_chain::TurnType;
use betaturn_methods::Dataset;

use crate::support::{Scratch, repository};

/// The residues that are kept on each side of a turn.
const FLANK: usize = 12;

/// The amino acids at `offset` in bt426's first turns of a type, by the mean probability that they give it, best first.
fn ranking(model: &str, kind: TurnType, offset: usize, turns: usize) -> String {
    let (scratch, chains) = (Scratch::new(), Dataset::read_labels(&repository().join("fixtures/bt426")).unwrap());
    let pieces = chains.iter().filter_map(|chain| {
        let turn = chain.turns.iter().flatten().find(|turn| turn.1 == kind && turn.0 >= FLANK)?;
        chain.sequence.get(turn.0 - FLANK..turn.residues().end + FLANK)
    });
    let mut totals = HashMap::<char, f64>::new();
    for piece in pieces.take(turns) {
        // With X in its place, all twenty amino acids are substitutes.
        scratch.write("in.fasta", format!("{}X{}", &piece[..FLANK + offset], &piece[FLANK + offset + 1..]));
        let table =
            scratch.run(&format!("scan in.fasta --model {model} --type {kind} --region {}-{}", FLANK + 1, FLANK + 4));
        for cells in table.lines().map(|line| Vec::from_iter(line.split('\t'))).filter(|cells| cells[2] == "X") {
            *totals.entry(cells[3].parse().unwrap()).or_default() += cells[5].parse::<f64>().unwrap();
        }
    }
    let mut letters = Vec::from_iter(totals.keys().copied());
    letters.sort_by(|a, b| totals[b].total_cmp(&totals[a]));
    letters.into_iter().collect()
}

fn check_chemistry(model: &str, turns: usize) {
    for (kind, offset, favoured) in
        [(TurnType::IPrime, 1, 'N'), (TurnType::IPrime, 2, 'G'), (TurnType::I, 1, 'P'), (TurnType::II, 1, 'P')]
    {
        let ranking = ranking(model, kind, offset, turns);
        eprintln!("{model}, type {kind}, i+{offset}: {ranking}");
        assert!(ranking[..2].contains(favoured));
    }
}

#[test]
fn fast_knows_asn_gly_and_proline() {
    check_chemistry("fast", 30);
}

#[test]
#[ignore = "downloads ESM-2 650M"]
fn esm_knows_asn_gly_and_proline() {
    check_chemistry("esm", 4);
}

#[test]
fn every_substitution_is_listed_in_order_and_drawn() {
    let scratch = Scratch::new();
    scratch.write("in.fasta", "GEWTYDDATKTFTVTE");
    let table = scratch.run("scan in.fasta --model fast --region 6-9 --heat-map map.svg");
    let changes =
        Vec::from_iter(table.lines().skip(1).map(|line| line.split('\t').nth(6).unwrap().parse::<f64>().unwrap()));
    assert!(changes.len() == 4 * 19 && changes.is_sorted_by(|a, b| a >= b));
    assert!(scratch.read("map.svg").contains("<title>D7P "));
    assert!(scratch.fail("scan in.fasta --model fast --region 15-18", 1).contains("15-18 of 16"));
}
