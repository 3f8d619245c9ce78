//! The columns that a prediction adds to its calls.

use std::sync::LazyLock;

use betaturn_chain::{Letter, Secondary, Shape, TurnType};
use betaturn_methods::{Detail, Prediction};

use crate::{
    input::Input,
    output::{Column, Format, Values, numbering},
    search,
};

/// The names of the probabilities of each type, state and shape.
static NAMES: LazyLock<[Vec<String>; 3]> = LazyLock::new(|| {
    [
        TurnType::ALL.iter().map(|kind| format!("type_{kind}")).collect(),
        Secondary::LETTERS.chars().map(|letter| format!("secondary_{letter}")).collect(),
        Shape::LETTERS.chars().map(|letter| format!("shape_{letter}")).collect(),
    ]
});

pub struct Columns<'a> {
    detail: Option<(&'a Detail, Vec<f32>)>,
    /// How many of the three tables in [`NAMES`] are written.
    tables: usize,
}

impl<'a> Columns<'a> {
    pub fn new(prediction: &'a Prediction, format: Format, full: bool) -> Self {
        let detail = prediction.detail.as_ref().map(|detail| (detail, detail.start_probability()));
        Self { detail, tables: if full { NAMES.len() } else { usize::from(format == Format::Jsonl) } }
    }

    /// `has_hits` is known after a database search. `numbered` is the chain, if the table has the author's numbers.
    pub fn list(&self, has_hits: Option<bool>, numbered: Option<&Input>) -> Vec<Column<'_>> {
        let mut columns = Vec::new();
        if let Some((detail, starts)) = &self.detail {
            columns.push(Column("start_probability", Values::Probabilities(starts.into())));
            for (names, table) in NAMES.iter().zip([&detail.types, &detail.secondary, &detail.shape]).take(self.tables)
            {
                columns.extend(
                    names.iter().zip(table.columns()).map(|(name, values)| Column(name, Values::Probabilities(values))),
                );
            }
        }
        columns.extend(has_hits.map(|has_hits| Column("profile", Values::Constant(search::source(has_hits)))));
        columns.extend(numbered.into_iter().flat_map(|input| match &input.origin {
            Some(origin) => numbering(&origin.observed.residues),
            None => numbering(&vec![Default::default(); input.chain.sequence.len()]),
        }));
        columns
    }
}
