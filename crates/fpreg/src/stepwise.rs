//! Backward elimination by Wald's test.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::{
    LogisticFit, Result, Test,
    column::Column,
    error::{check_level, check_shape, check_values},
    logistic::solve_independent,
    newton::{Problem, TOLERANCE, all_but},
};

/// The settings of a backward selection: the column of weakest Wald test goes, until all are significant.
///
/// Columns that are combinations of earlier ones cannot be estimated, and are set aside before the first step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackwardWald {
    /// A column goes if its p-value is above this; 0.1 by default.
    pub p_remove: f64,
}

impl Default for BackwardWald {
    fn default() -> Self {
        Self { p_remove: 0.1 }
    }
}

/// One removal, and the model that is left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Elimination {
    /// The column that went.
    pub column: usize,
    /// Its Wald test just before.
    pub wald: Test,
    /// The likelihood-ratio test of its removal.
    pub change: Test,
    /// −2 log L of what is left.
    pub deviance: f64,
    /// The omnibus test of what is left.
    pub omnibus: Test,
}

/// The course and result of a backward selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The first step's model, on every column. Its diagnosis lists the collinear ones.
    pub full: LogisticFit,
    /// The later steps.
    pub steps: Vec<Elimination>,
    /// The columns that stayed, in order.
    pub kept: Vec<usize>,
    /// The last step's model, with one coefficient for each of `kept`.
    pub reduced: LogisticFit,
}

impl BackwardWald {
    /// Selects among the columns of `x`.
    pub fn fit(&self, x: ArrayView2<'_, impl Copy + Into<f64> + Sync>, labels: &[bool]) -> Result<Selection> {
        check_level("p_remove", self.p_remove)?;
        check_shape(x.dim(), labels)?;
        check_values(x, x.ncols())?;
        Ok(self.select(&Problem::new(&Column::all(x, labels), labels), 0))
    }

    /// The first `forced` columns after the intercept are never tested.
    pub(crate) fn select(&self, problem: &Problem<'_>, forced: usize) -> Selection {
        let (mut kept, aliased, mut solution) = solve_independent(problem);
        let full = LogisticFit::from_solution(problem, &kept, aliased, &solution);
        let mut steps = Vec::new();
        loop {
            let current = problem.select(&kept);
            let reduced = LogisticFit::from_solution(&current, &Vec::from_iter(0..kept.len()), Vec::new(), &solution);
            // Wald's test of a separating column says nothing; the likelihood ratio stands in for it.
            let separating = reduced.diagnosis.separation.iter().flat_map(|found| &found.columns);
            let without = |at: usize| current.solve_part(&all_but(kept.len(), at), &solution.point, TOLERANCE);
            let test = |at: usize| match separating.clone().any(|&column| column + 1 == at) {
                true => Test::likelihood_ratio(without(at).deviance(), reduced.deviance, 1),
                false => reduced.coefficients[at - 1].wald(),
            };
            let tests = (1..kept.len()).filter(|&at| kept[at] > forced).map(|at| (at, test(at)));
            let weakest = tests.min_by(|a, b| a.1.statistic.total_cmp(&b.1.statistic));
            let Some((at, wald)) = weakest.filter(|(_, test)| test.p_value > self.p_remove) else {
                return Selection { full, steps, kept: kept[1..].iter().map(|index| index - 1).collect(), reduced };
            };
            solution = without(at);
            let (column, deviance) = (kept.remove(at) - 1, solution.deviance());
            let change = Test::likelihood_ratio(deviance, reduced.deviance, 1);
            let omnibus = Test::likelihood_ratio(full.null_deviance, deviance, kept.len() - 1);
            steps.push(Elimination { column, wald, change, deviance, omnibus });
        }
    }
}
