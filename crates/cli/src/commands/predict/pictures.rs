//! The outputs that need every prediction first: the page, and the structure to colour.

use std::{io::Write, sync::Arc};

use anyhow::{Result, ensure};
use betaturn_methods::Calls;
use betaturn_report::{Protein, prediction_page};
use betaturn_structure::{Chain, with_b_factors};

use crate::{destination::Destination, input::Input};

/// A page is held in memory, and so is bounded: a human proteome has 11 million residues.
const MAX_RESIDUES: usize = 20_000_000;

pub struct Pictures {
    report: Option<Destination>,
    structure: Option<Destination>,
    /// The file to copy.
    text: Option<Arc<String>>,
    chains: Vec<(Calls, Option<Chain>)>,
    residues: usize,
}

impl Pictures {
    pub fn new(report: Option<Destination>, structure: Option<Destination>) -> Self {
        Self { report, structure, text: None, chains: Vec::new(), residues: 0 }
    }

    /// Checks that a batch suits the outputs, before it is predicted.
    pub fn admit(&mut self, batch: &[Input]) -> Result<()> {
        self.residues += batch.iter().map(|input| input.chain.sequence.len()).sum::<usize>();
        ensure!(
            self.report.is_none() || self.residues <= MAX_RESIDUES,
            "a report holds at most {MAX_RESIDUES} residues; split the input"
        );
        for input in batch.iter().filter(|_| self.structure.is_some()) {
            let is_same_file =
                |text: &Arc<String>| Arc::ptr_eq(self.text.get_or_insert_with(|| Arc::clone(text)), text);
            ensure!(
                input.origin.as_ref().map(|origin| &origin.text).is_some_and(is_same_file),
                "--b-factor needs one PDB or mmCIF file as the only input"
            );
        }
        Ok(())
    }

    pub fn keep(&mut self, calls: Vec<Calls>, batch: Vec<Input>) {
        if self.report.is_some() || self.structure.is_some() {
            self.chains.extend(
                calls.into_iter().zip(batch.into_iter().map(|input| input.origin.map(|origin| origin.observed))),
            );
        }
    }

    pub fn finish(self, model: &str, threshold: f32) -> Result<()> {
        if let Some((mut file, text)) = self.structure.zip(self.text) {
            let values = self
                .chains
                .iter()
                .filter_map(|(calls, observed)| Some((observed.as_ref()?, &calls.annotation.probability[..])));
            file.write_all(with_b_factors(&text, &Vec::from_iter(values))?.as_bytes())?;
            file.finish()?;
        }
        if let Some(mut file) = self.report {
            let proteins = self.chains.iter().map(|(Calls { annotation, turn_probabilities }, observed)| Protein {
                predicted: annotation,
                turn_probabilities,
                observed: observed.as_ref().map(|observed| &observed.annotation),
            });
            file.write_all(prediction_page(&Vec::from_iter(proteins), model, threshold)?.as_bytes())?;
            file.finish()?;
        }
        Ok(())
    }
}
