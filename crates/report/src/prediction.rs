//! The page of predictions. It holds them as JSON, from which a script draws what is in view.

use betaturn_chain::{Annotation, Letter, Turn, TurnType};
use minijinja::context;
use serde::Serialize;

use crate::{Error, check_length, template::render};

/// A protein on the page.
#[derive(Clone, Copy, Debug)]
pub struct Protein<'a> {
    /// The prediction, with its probabilities. Where it has no `turns`, each run of turn residues stands for one.
    pub predicted: &'a Annotation,
    /// The probability of each of `predicted.turns`. If empty, the mean over a turn's residues stands for it.
    pub turn_probabilities: &'a [f32],
    /// What the protein's structure shows.
    pub observed: Option<&'a Annotation>,
}

/// A turn, or a run of turn residues: its first index, its length and its type.
type Span = (usize, usize, Option<TurnType>);

#[derive(Serialize)]
struct ProteinData<'a> {
    id: &'a str,
    sequence: &'a str,
    /// In thousandths, like `turn_probabilities`.
    probability: Vec<u16>,
    turn_probabilities: Vec<u16>,
    predicted: Tracks,
    observed: Option<Tracks>,
}

#[derive(Serialize)]
struct Tracks {
    turns: Vec<Span>,
    secondary: String,
}

/// One self-contained page for `proteins`, predicted by `model`, which calls a residue a turn from `threshold` up.
pub fn prediction_page(proteins: &[Protein], model: &str, threshold: f32) -> Result<String, Error> {
    let proteins = proteins.iter().map(ProteinData::new).collect::<Result<Vec<_>, _>>()?;
    let title = match proteins.as_slice() {
        [protein] => format!("β-turns in {}", protein.id),
        _ => format!("β-turns in {} proteins", proteins.len()),
    };
    let data = context! { proteins, model, threshold => thousandths(threshold) };
    render("prediction.html", context! { title, data })
}

impl<'a> ProteinData<'a> {
    fn new(protein: &Protein<'a>) -> Result<Self, Error> {
        let Annotation { id, sequence, probability, .. } = protein.predicted;
        let predicted = Tracks::new(protein.predicted, sequence.len())?;
        let observed = protein.observed.map(|observed| Tracks::new(observed, sequence.len())).transpose()?;
        check_length("probabilities", probability.len(), sequence.len())?;
        let mean = |&(start, length, _): &Span| probability[start..][..length].iter().sum::<f32>() / length as f32;
        let turn_probabilities: Vec<u16> = match protein.turn_probabilities {
            [] => predicted.turns.iter().map(mean).map(thousandths).collect(),
            given => given.iter().copied().map(thousandths).collect(),
        };
        check_length("probabilities of turns", turn_probabilities.len(), predicted.turns.len())?;
        let probability = probability.iter().copied().map(thousandths).collect();
        Ok(Self { id, sequence, probability, turn_probabilities, predicted, observed })
    }
}

impl Tracks {
    fn new(annotation: &Annotation, residues: usize) -> Result<Self, Error> {
        annotation.check().map_err(|reason| Error::Annotation { id: annotation.id.clone(), reason })?;
        check_length("residues", annotation.sequence.len(), residues)?;
        let turns = match &annotation.turns {
            Some(turns) => turns.iter().map(|&Turn(start, kind)| (start, Turn::LENGTH, Some(kind))).collect(),
            None => annotation.turn_runs().map(|run| (run.start, run.len(), None)).collect(),
        };
        Ok(Self { turns, secondary: Letter::spell(&annotation.secondary) })
    }
}

fn thousandths(probability: f32) -> u16 {
    (1000.0 * probability).round() as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_residues_stand_for_untyped_turns() {
        let predicted = Annotation {
            sequence: "YNGKT".into(),
            turn: vec![true, true, false, false, true],
            probability: vec![0.5, 0.7, 0.1, 0.1, 0.9],
            ..Annotation::default()
        };
        let protein = Protein { predicted: &predicted, turn_probabilities: &[], observed: None };
        let data = ProteinData::new(&protein).unwrap();
        assert_eq!(data.predicted.turns, [(0, 2, None), (4, 1, None)]);
        assert_eq!(data.turn_probabilities, [600, 900]);
        assert!(ProteinData::new(&Protein { turn_probabilities: &[0.5], ..protein }).is_err());
    }
}
