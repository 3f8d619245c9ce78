//! A feature a turn, with the Sequence Ontology's term for it.

use std::io::{self, Write};

use betaturn_chain::Turn;

use super::{Entry, number::push_probability};

pub const HEADER: &str = "##gff-version 3";

pub fn write(entry: &Entry<'_>, text: &mut Vec<u8>) -> io::Result<()> {
    let (annotation, id) = (entry.annotation, escape(&entry.annotation.id));
    writeln!(text, "##sequence-region {id} 1 {}", annotation.sequence.len())?;
    let mut feature = |residues: std::ops::Range<usize>, score: Option<f32>, term: &str, name: &str| {
        write!(text, "{id}\tbetaturn\t{term}\t{}\t{}\t", residues.start + 1, residues.end)?;
        match score {
            Some(score) => push_probability(text, score),
            None => text.push(b'.'),
        }
        writeln!(text, "\t.\t.\tID={id}.turn{};Name={name}", residues.start + 1)
    };
    if let Some(turns) = &annotation.turns {
        for (index, &turn @ Turn(_, kind)) in turns.iter().enumerate() {
            let score = entry.turn_probabilities.get(index).copied();
            feature(turn.residues(), score, "beta_turn", &format!("type {kind};turn_type={kind}"))?;
        }
        return Ok(());
    }
    // A model without types calls residues, so each run of them is a feature, scored by its mean.
    for residues in annotation.turn_runs() {
        let score = annotation.probability.get(residues.clone()).map(|run| run.iter().sum::<f32>() / run.len() as f32);
        feature(residues, score, "polypeptide_turn_motif", "turn residues")?;
    }
    Ok(())
}

/// Percent-encodes every byte that the specification does not allow in a `seqid`.
fn escape(id: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".:^*$@!+_?-|".contains(&byte);
    id.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}
