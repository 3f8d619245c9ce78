//! Pairing each prediction with its labels.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use betaturn_chain::Annotation;

use crate::progress::note;

/// One chain, as predicted and as observed.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub predicted: &'a Annotation,
    pub observed: &'a Annotation,
}

/// Pairs chains in the order of the labels: by id, or else with an unclaimed prediction of the same sequence.
pub fn pairs<'a>(predictions: &'a [Annotation], labels: &'a [Annotation]) -> Result<Vec<Pair<'a>>> {
    let labelled: HashSet<&str> = labels.iter().map(|chain| chain.id.as_str()).collect();
    let (mut by_id, mut by_sequence) = (HashMap::new(), HashMap::new());
    for chain in predictions {
        ensure!(by_id.insert(&chain.id, chain).is_none(), "`{}` is predicted twice; keep one of the two", chain.id);
        if !labelled.contains(chain.id.as_str()) {
            by_sequence.entry(&chain.sequence).or_insert(chain);
        }
    }
    let mut pairs = Vec::new();
    for observed in labels {
        if let Some(&predicted) = by_id.get(&observed.id).or_else(|| by_sequence.get(&observed.sequence)) {
            check_sequences(predicted, observed)?;
            pairs.push(Pair { predicted, observed });
        }
    }

    let used: HashSet<&str> = pairs.iter().map(|pair| pair.predicted.id.as_str()).collect();
    let scored: HashSet<&str> = pairs.iter().map(|pair| pair.observed.id.as_str()).collect();
    let (unused, unscored) = (others(predictions, &used), others(labels, &scored));
    ensure!(
        !pairs.is_empty(),
        "no id or sequence is in both files: the predictions have {unused}, the labels {unscored}"
    );
    let renamed = pairs.iter().filter(|pair| pair.predicted.id != pair.observed.id).count();
    for (applies, message) in [
        (renamed > 0, format!("Matched {renamed} of the chains by sequence, as their ids differ.")),
        (used.len() < predictions.len(), format!("warning: no labels for {unused}")),
        (scored.len() < labels.len(), format!("warning: no prediction for {unscored}")),
    ] {
        applies.then(|| note(message));
    }
    Ok(pairs)
}

fn check_sequences(predicted: &Annotation, observed: &Annotation) -> Result<()> {
    let (ours, theirs) = (predicted.sequence.as_bytes(), observed.sequence.as_bytes());
    let Some(index) = (0..ours.len().max(theirs.len())).find(|&index| ours.get(index) != theirs.get(index)) else {
        return Ok(());
    };
    let [ours, theirs] =
        [&predicted.sequence, &observed.sequence].map(|text| text.get(index..=index).unwrap_or("its end"));
    bail!(
        "`{}` differs at position {}: the prediction has {ours}, the labels {theirs}; predict from the labelled sequence",
        observed.id,
        index + 1
    )
}

/// The first few ids of `chains` that are not `known`.
fn others(chains: &[Annotation], known: &HashSet<&str>) -> String {
    let ids = Vec::from_iter(chains.iter().map(|chain| chain.id.as_str()).filter(|id| !known.contains(id)));
    match ids.split_at_checked(3) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => ids.join(", "),
    }
}
