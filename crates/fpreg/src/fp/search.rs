//! The search for powers, and the closed test that chooses among them.
//!
//! A visit tries 44 curves for one variable while the others keep theirs. The curves share 16 columns, and one pass
//! over those gives every candidate its first Newton step from the current model.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Degree, FpVariable, Mfp,
    variable::{POWERS, power},
};
use crate::{
    Test,
    column::Column,
    newton::{Problem, TOLERANCE},
};

const MAX_CYCLES: usize = 20;
/// Deviances that differ by less than this share are equal, and a candidate is fitted no closer.
const PRECISION: f64 = 1e-9;

/// One visit to a variable. Comparisons that its degree does not allow are `None` or empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The round of visits, from 1.
    pub cycle: usize,
    /// The variable's name.
    pub variable: String,
    /// The deviance without it.
    pub dev_null: f64,
    /// The deviance with it as a line.
    pub dev_linear: f64,
    /// The deviance of the best single power.
    pub dev_fp1: Option<f64>,
    /// That power.
    pub powers_fp1: Vec<f64>,
    /// The deviance of the best two powers.
    pub dev_fp2: Option<f64>,
    /// Those powers.
    pub powers_fp2: Vec<f64>,
    /// The p-value of the richest curve against none.
    pub p_null: f64,
    /// The p-value of the richest curve against the line.
    pub p_linear: Option<f64>,
    /// The p-value of two powers against one.
    pub p_fp: Option<f64>,
    /// The powers that were kept.
    pub chosen: Vec<f64>,
}

/// A fitted curve for the visited variable.
#[derive(Clone)]
struct Candidate {
    powers: Vec<f64>,
    deviance: f64,
    /// The coefficients of the other variables, the intercept first, then of this one.
    beta: Vec<f64>,
}

/// A variable's columns in the current model, and their coefficients.
struct Part {
    columns: Vec<Column>,
    beta: Vec<f64>,
}

/// Sets the powers of `variables`. Returns the visits, and whether the powers settled.
pub(super) fn run(mfp: &Mfp, variables: &mut [FpVariable], values: &[Vec<f64>], labels: &[bool]) -> (Vec<Step>, bool) {
    let part = |columns| Part { columns, beta: vec![0.0] };
    let mut parts = vec![part(vec![Column::intercept(labels)])];
    parts.extend(variables.iter().map(|variable| part(variable.columns(&values[variable.column], labels))));
    let linear = Problem::new(parts.iter().flat_map(|part| &part.columns), labels);
    let beta = linear.solve(linear.null(), TOLERANCE).beta();
    parts.iter_mut().zip(beta).for_each(|(part, beta)| part.beta[0] = beta);

    let (mut steps, count) = (Vec::new(), variables.len());
    let mut last_change = 0;
    for visit in 0..MAX_CYCLES * count {
        // Nothing new can come of a variable unless another has changed since its last visit.
        if visit >= last_change + count {
            return (steps, true);
        }
        let variable = &mut variables[visit % count];
        let values = &values[variable.column];
        let own = parts.remove(1 + visit % count);
        let candidates = fit_candidates(variable, values, labels, &parts, &own);
        let (step, chosen) = closed_test(mfp, &candidates, visit / count + 1, &variable.name);
        steps.push(step);

        let mut beta = chosen.beta.iter().copied();
        parts.iter_mut().for_each(|part| part.beta = beta.by_ref().take(part.beta.len()).collect());
        let mut columns = own.columns;
        if variable.powers != chosen.powers {
            variable.powers.clone_from(&chosen.powers);
            columns = variable.columns(values, labels);
            last_change = visit;
        }
        parts.insert(1 + visit % count, Part { columns, beta: beta.collect() });
    }
    (steps, count == 0)
}

/// The fits without the variable and with it as a line, then the best of each degree that it allows.
fn fit_candidates(
    variable: &FpVariable,
    values: &[f64],
    labels: &[bool],
    others: &[Part],
    own: &Part,
) -> Vec<Candidate> {
    let z: Vec<f64> = values.iter().map(|&x| variable.z(x, variable.degree > Degree::Linear)).collect();
    let (powers, logarithms): (&[f64], Vec<f64>) = match variable.degree {
        Degree::Linear => (&[1.0], Vec::new()),
        _ => (&POWERS, z.par_iter().map(|z| z.ln()).collect()),
    };
    // Each power, then for two-power curves each power times ln z.
    let column = |at: usize| {
        let plain = |row: usize| power(z[row], powers[at % powers.len()], || logarithms[row]);
        Column::new(labels, |row| if at < powers.len() { plain(row) } else { plain(row) * logarithms[row] })
    };
    let width = if variable.degree == Degree::Fp2 { 2 * powers.len() } else { powers.len() };
    let shared: Vec<Column> = (0..width).into_par_iter().map(column).collect();

    let current = || others.iter().chain([own]);
    let pool = Problem::new(current().flat_map(|part| &part.columns).chain(&shared), labels);
    let point = pool.at(current().flat_map(|part| part.beta.clone()).collect());
    let (fixed, first_shared) = (others.iter().map(|part| part.columns.len()).sum(), pool.columns.len() - width);
    let precision = (PRECISION * point.likelihood.deviance).max(TOLERANCE);
    let fit = |terms: &Vec<usize>| {
        let kept: Vec<usize> = (0..fixed).chain(terms.iter().map(|at| first_shared + at)).collect();
        let solution = pool.solve_part(&kept, &point, precision);
        let powers = terms.iter().map(|at| powers[at % powers.len()]).collect();
        Candidate { powers, deviance: solution.deviance(), beta: solution.beta() }
    };

    let mut curves = vec![Vec::new()];
    curves.extend((0..powers.len()).map(|at| vec![at]));
    if variable.degree == Degree::Fp2 {
        let pairs = (0..powers.len()).flat_map(|a| (a..powers.len()).map(move |b| (a, b)));
        curves.extend(pairs.map(|(a, b)| vec![a, if a == b { a + powers.len() } else { b }]));
    }
    let fitted: Vec<Candidate> = curves.par_iter().with_max_len(1).map(fit).collect();
    let best = |terms: usize| {
        let candidates = fitted.iter().filter(|candidate| candidate.powers.len() == terms);
        candidates.reduce(|best, next| if next.deviance < best.deviance - precision { next } else { best })
    };
    let line = fitted.iter().find(|candidate| candidate.powers == [1.0]);
    [best(0), line, best(1), best(2)].into_iter().take(2 + variable.degree as usize).flatten().cloned().collect()
}

/// Tests the richest of `candidates` against each simpler one, and keeps the first that it fails to beat.
fn closed_test<'a>(mfp: &Mfp, candidates: &'a [Candidate], cycle: usize, name: &str) -> (Step, &'a Candidate) {
    const DF: [usize; 4] = [0, 1, 2, 4];
    let last = candidates.len() - 1;
    let test =
        |at: usize| Test::likelihood_ratio(candidates[at].deviance, candidates[last].deviance, DF[last] - DF[at]);
    let p_values: Vec<f64> = (0..last).map(|at| test(at).p_value).collect();
    let level = |at: usize| if at == 0 { mfp.select } else { mfp.alpha };
    let chosen = &candidates[(0..last).find(|&at| p_values[at] > level(at)).unwrap_or(last)];
    let powers = |at: usize| candidates.get(at).map_or(Vec::new(), |candidate| candidate.powers.clone());
    let step = Step {
        cycle,
        variable: name.to_owned(),
        dev_null: candidates[0].deviance,
        dev_linear: candidates[1].deviance,
        dev_fp1: candidates.get(2).map(|candidate| candidate.deviance),
        powers_fp1: powers(2),
        dev_fp2: candidates.get(3).map(|candidate| candidate.deviance),
        powers_fp2: powers(3),
        p_null: p_values[0],
        p_linear: p_values.get(1).copied(),
        p_fp: p_values.get(2).copied(),
        chosen: chosen.powers.clone(),
    };
    (step, chosen)
}
