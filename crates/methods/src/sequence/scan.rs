//! What each substitution in a region does to a turn there.

use std::ops::Range;

use betaturn_chain::{AMINO_ACIDS, Turn, TurnType, amino_acid_index};
use betaturn_esm::MAX_WINDOW;

use super::{SequenceModel, inputs::canonical};
use crate::{Chain, Error, Prediction, Predictor, Progress, Result, Step};

/// The predictions for every single substitution in a region. Rows are its positions, and columns [`AMINO_ACIDS`].
#[derive(Clone, Debug)]
pub struct Scan {
    /// The probability of the turn in the sequence as it is.
    pub original: f32,
    /// The probability of the turn after each substitution.
    pub probabilities: Vec<[f32; 20]>,
    /// The language model's log odds of each substitute against the residue that is there, with that residue masked.
    /// `None` for a model without one.
    pub naturalness: Option<Vec<[f32; 20]>>,
}

impl SequenceModel {
    /// Tries every amino acid at each position of `region`.
    ///
    /// The turn's probability, of type `kind` if one is given, is the highest among the runs of four residues that
    /// lie in the region, or that hold a shorter region.
    pub fn scan(
        &self,
        sequence: &str,
        region: Range<usize>,
        kind: Option<TurnType>,
        progress: Progress<'_>,
    ) -> Result<Scan> {
        if region.is_empty() || region.end > sequence.len() || sequence.len() < Turn::LENGTH {
            return Err(Error::Region { first: region.start + 1, last: region.end, length: sequence.len() });
        }
        // Of a long chain, only as much as the language model sees at once.
        let size = sequence.len().min(MAX_WINDOW.max(region.len() + MAX_WINDOW / 4));
        let start = (region.start + region.len() / 2).saturating_sub(size / 2).min(sequence.len() - size);
        let (context, region) = (&canonical(sequence)[start..start + size], region.start - start..region.end - start);

        let score = |prediction: &Prediction| turn_probability(prediction, &region, kind);
        let original = score(&self.predict(&[&Chain::new("", context)])?[0])?;
        let mut probabilities = vec![[original; 20]; region.len()];
        for (position, row) in region.clone().zip(&mut probabilities) {
            progress(Step::new("Scanning", position - region.start, region.len()));
            let columns = (0..AMINO_ACIDS.len()).filter(|&column| AMINO_ACIDS[column] != context.as_bytes()[position]);
            let mutant = |column: usize| {
                format!("{}{}{}", &context[..position], char::from(AMINO_ACIDS[column]), &context[position + 1..])
            };
            let mutants: Vec<_> = columns.clone().map(|column| Chain::new("", mutant(column))).collect();
            for (column, prediction) in columns.zip(self.predict(&mutants.iter().collect::<Vec<_>>())?) {
                row[column] = score(&prediction)?;
            }
        }
        Ok(Scan { original, probabilities, naturalness: self.naturalness(context, region)? })
    }

    fn naturalness(&self, sequence: &str, region: Range<usize>) -> Result<Option<Vec<[f32; 20]>>> {
        let Some(encoder) = self.load_encoder(None, &|_| {})? else { return Ok(None) };
        let logs = encoder.masked_log_probabilities(sequence, &region.clone().collect::<Vec<_>>(), AMINO_ACIDS);
        let odds = logs.outer_iter().zip(sequence[region].bytes()).map(|(logs, own)| {
            // An unknown residue is compared with a uniform guess.
            let own = amino_acid_index(own).map_or(-(AMINO_ACIDS.len() as f32).ln(), |column| logs[column]);
            std::array::from_fn(|column| logs[column] - own)
        });
        Ok(Some(odds.collect()))
    }
}

fn turn_probability(prediction: &Prediction, region: &Range<usize>, kind: Option<TurnType>) -> Result<f32> {
    let detail = prediction.detail.as_ref().ok_or(Error::NoTurnTypes)?;
    let starts = kind.map_or_else(|| detail.start_probability(), |kind| detail.types.column(kind as usize).to_vec());
    let flush_with_end = region.end.saturating_sub(Turn::LENGTH);
    let candidates = region.start.min(flush_with_end)..=region.start.max(flush_with_end);
    Ok(starts[candidates].iter().copied().fold(0.0, f32::max))
}
