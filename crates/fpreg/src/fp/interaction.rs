//! Products of two variables, tried one at a time beside the main effects and then pruned together.

use serde::{Deserialize, Serialize};

use super::FpVariable;
use crate::{
    BackwardWald, Test,
    column::Column,
    newton::{Problem, TOLERANCE},
};

/// A product of two variables, each centred on its mean, scaled, and held within its fitted range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    /// The two variables' places in [`MfpFit::variables`](super::MfpFit::variables).
    pub pair: [usize; 2],
    /// The likelihood-ratio test of adding it alone to the main effects.
    pub test: Test,
    /// Whether it is in the final model.
    pub kept: bool,
}

/// The value of the product of `pair`, where `x` gives the value in a column of the data.
pub(super) fn product(pair: [usize; 2], variables: &[FpVariable], x: impl Fn(usize) -> f64) -> f64 {
    let centred = |variable: &FpVariable| (variable.held(x(variable.column)) - variable.mean) / variable.scale;
    centred(&variables[pair[0]]) * centred(&variables[pair[1]])
}

/// Tests every pair of the `variables` in the model, and appends those that stay to `columns`.
pub(super) fn add_significant(
    level: f64,
    variables: &[FpVariable],
    values: &[Vec<f64>],
    labels: &[bool],
    columns: &mut Vec<Column>,
) -> Vec<Interaction> {
    let main = Problem::new(&*columns, labels);
    let base = main.solve(main.null(), TOLERANCE);
    let present = || (0..variables.len()).filter(|&at| !variables[at].powers.is_empty());
    let (mut interactions, mut entrants) = (Vec::new(), Vec::new());
    for pair in present().flat_map(|a| present().filter(move |&b| a < b).map(move |b| [a, b])) {
        let column = Column::new(labels, |row| product(pair, variables, |column| values[column][row]));
        let with = Problem::new(columns.iter().chain([&column]), labels);
        let test = Test::likelihood_ratio(base.deviance(), with.solve(with.at(base.beta()), TOLERANCE).deviance(), 1);
        if test.p_value <= level {
            entrants.push((interactions.len(), column));
        }
        interactions.push(Interaction { pair, test, kept: false });
    }

    let forced = columns.len() - 1;
    let joint = Problem::new(columns.iter().chain(entrants.iter().map(|entrant| &entrant.1)), labels);
    let kept = BackwardWald { p_remove: level }.select(&joint, forced).kept;
    for (offset, (index, column)) in entrants.into_iter().enumerate() {
        if kept.contains(&(forced + offset)) {
            interactions[index].kept = true;
            columns.push(column);
        }
    }
    interactions
}
