//! Why a fit may not be trusted: collinearity and separation.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    cholesky::{Cholesky, add_scaled},
    newton::{Problem, Solution},
};

/// A column is aliased if earlier ones explain all but this share of its sum of squares.
const UNEXPLAINED: f64 = 1e-11;
/// A column plays no part in a direction if its share is below this.
const NEGLIGIBLE: f64 = 1e-4;

/// A column that adds nothing to those before it, and was left out of the fit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alias {
    /// The column.
    pub column: usize,
    /// The columns of which, with the intercept, it is a combination; none if it is constant.
    pub depends_on: Vec<usize>,
}

/// A combination of columns that predicts some rows perfectly, so that the likelihood has no maximum.
///
/// Probabilities and likelihood-ratio tests still hold; those columns' coefficients and Wald tests do not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Separation {
    /// Whether every row is predicted perfectly.
    pub complete: bool,
    /// The columns whose coefficients grow without bound.
    pub columns: Vec<usize>,
}

/// What was found wrong in a fit. Columns count from 0, without the intercept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The collinear columns.
    pub aliased: Vec<Alias>,
    /// Separation, if there is any.
    pub separation: Option<Separation>,
    /// Whether the iterations ended short of the optimum.
    pub unconverged: bool,
}

impl Diagnosis {
    /// A sentence for each finding, none for a sound fit. `name` gives a column's name.
    pub fn warnings(&self, name: impl Fn(usize) -> String) -> Vec<String> {
        let list = |columns: &[usize]| columns.iter().map(|&column| name(column)).collect::<Vec<_>>().join(", ");
        let alias = |alias: &Alias| match &alias.depends_on[..] {
            [] => format!("{} is constant, and was left out", name(alias.column)),
            others => format!("{} is collinear with {}, and was left out", name(alias.column), list(others)),
        };
        let separation = |found: &Separation| {
            let kind = if found.complete { "complete separation: all" } else { "quasi-complete separation: some" };
            let columns = list(&found.columns);
            format!("{kind} rows are predicted perfectly by {columns}, whose estimates and errors mean nothing")
        };
        let unconverged = self.unconverged.then(|| "the fit did not converge".to_owned());
        self.aliased.iter().map(alias).chain(self.separation.iter().map(separation)).chain(unconverged).collect()
    }
}

/// Splits the columns of `information`, the intercept first, into independent ones and aliases of those.
pub(crate) fn independent_columns(information: &Array2<f64>) -> (Vec<usize>, Vec<Alias>) {
    let (mut factor, mut kept, mut aliased) = (Cholesky::default(), Vec::<usize>::new(), Vec::new());
    for (index, row) in information.outer_iter().enumerate() {
        let (left, pivot) = factor.next_row(kept.iter().map(|&other| row[other]).collect(), row[index]);
        if index == 0 || pivot > UNEXPLAINED * row[index] {
            factor.push(left, pivot);
            kept.push(index);
        } else {
            let parts = kept.iter().zip(factor.backward(left)).skip(1);
            let parts = parts.filter(|&(&other, weight)| {
                weight.abs() * information[[other, other]].sqrt() > NEGLIGIBLE * row[index].sqrt()
            });
            aliased.push(Alias { column: index - 1, depends_on: parts.map(|(other, _)| other - 1).collect() });
        }
    }
    (kept, aliased)
}

/// Looks for separation in the fit of the columns `kept`.
///
/// At a true maximum Newton's step vanishes. Under separation the likelihood flattens while each step still raises
/// some margins by about 1 and lowers none.
pub(crate) fn separation(problem: &Problem<'_>, kept: &[usize], solution: &Solution) -> Option<Separation> {
    let margins = |beta: &[f64]| {
        let mut margins = vec![0.0; problem.labels.len()];
        kept.iter()
            .zip(beta)
            .for_each(|(&index, &beta)| add_scaled(&mut margins, beta, problem.columns[index].values()));
        margins.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), m| (low.min(m), high.max(m)))
    };
    // No row is on the wrong side below this deviance.
    let complete = solution.deviance() < std::f64::consts::LN_2;
    let (lowest, highest) = margins(&solution.step);
    let drifting = highest > 0.5 && lowest > -0.01;
    let flat = &solution.factor.raised;
    if problem.ridge > 0.0 || !(complete || drifting || !flat.is_empty()) {
        return None;
    }
    let direction = if complete { &solution.point.beta } else { &solution.step };
    let largest = direction.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let involved = |at: &usize| direction[*at].abs() > NEGLIGIBLE * largest || flat.contains(at);
    Some(Separation { complete, columns: (1..kept.len()).filter(involved).map(|at| kept[at] - 1).collect() })
}
