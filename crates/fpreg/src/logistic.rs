//! Logistic regression with standard errors.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::{
    Alias, Coefficient, Diagnosis, Result, Test,
    column::Column,
    diagnosis::{independent_columns, separation},
    error::{check_ridge, check_shape, check_values},
    inference::probability,
    newton::{Problem, Solution, TOLERANCE, null_model},
};

/// The settings of a logistic regression, which always has an intercept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    /// λ in the objective −log L + λ/2·Σβ², which spares the intercept. It is 0 by default.
    pub ridge: f64,
}

/// A fitted logistic regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticFit {
    /// The log-odds where every column is 0.
    pub intercept: Coefficient,
    /// One for each column.
    pub coefficients: Vec<Coefficient>,
    /// −2 log L, without the penalty.
    pub deviance: f64,
    /// The deviance of the intercept alone.
    pub null_deviance: f64,
    /// Collinearity and separation.
    pub diagnosis: Diagnosis,
}

impl Logistic {
    /// Fits `labels` to the rows of `x`, in double precision.
    pub fn fit(&self, x: ArrayView2<'_, impl Copy + Into<f64> + Sync>, labels: &[bool]) -> Result<LogisticFit> {
        check_ridge(self.ridge)?;
        check_shape(x.dim(), labels)?;
        check_values(x, x.ncols())?;
        let columns = Column::all(x, labels);
        Ok(LogisticFit::of(&Problem { ridge: self.ridge, ..Problem::new(&columns, labels) }))
    }
}

impl LogisticFit {
    /// Each row's probability.
    pub fn predict(&self, x: ArrayView2<'_, impl Copy + Into<f64>>) -> Result<Vec<f64>> {
        check_values(x, self.coefficients.len())?;
        let logits = x.outer_iter().map(|row| self.logit(row.iter().map(|&value| value.into())));
        Ok(logits.map(probability).collect())
    }

    /// The number of coefficients that were estimated, without the intercept.
    pub fn df(&self) -> usize {
        self.coefficients.len().saturating_sub(self.diagnosis.aliased.len())
    }

    /// The likelihood-ratio test of all columns at once.
    pub fn omnibus(&self) -> Test {
        Test::likelihood_ratio(self.null_deviance, self.deviance, self.df())
    }

    /// The likelihood-ratio test of this model against `nested`, a fit of some of its columns to the same rows.
    pub fn likelihood_ratio(&self, nested: &Self) -> Test {
        Test::likelihood_ratio(nested.deviance, self.deviance, self.df().saturating_sub(nested.df()))
    }

    pub(crate) fn logit(&self, row: impl Iterator<Item = f64>) -> f64 {
        // Infinite terms of opposite sign would sum to NaN.
        let terms = row.zip(&self.coefficients).map(|(x, beta)| (x * beta.estimate).clamp(-1e300, 1e300));
        self.intercept.estimate + terms.sum::<f64>()
    }

    /// Fits `problem` without its aliased columns.
    pub(crate) fn of(problem: &Problem<'_>) -> Self {
        let (kept, aliased, solution) = solve_independent(problem);
        Self::from_solution(problem, &kept, aliased, &solution)
    }

    /// Describes the fit of the columns `kept`, on their original scale; the others get zeros.
    pub(crate) fn from_solution(
        problem: &Problem<'_>,
        kept: &[usize],
        aliased: Vec<Alias>,
        solution: &Solution,
    ) -> Self {
        let columns = problem.select(kept).columns;
        let beta = solution.beta();
        let combine = |weights: Vec<f64>| Coefficient {
            estimate: weights.iter().zip(&beta).map(|(weight, beta)| weight * beta).sum(),
            std_error: solution.factor.inverse_norm(weights),
        };
        let mut coefficients = vec![Coefficient::default(); problem.columns.len() - 1];
        for (at, column) in columns.iter().enumerate().skip(1) {
            let unit = (0..columns.len()).map(|other| if other == at { column.scale.recip() } else { 0.0 });
            coefficients[kept[at] - 1] = combine(unit.collect());
        }
        let uncentre = columns[1..].iter().map(|column| -column.centre / column.scale);
        let penalty = coefficients.iter().map(|beta| problem.ridge * beta.estimate * beta.estimate).sum::<f64>();
        let separation = separation(problem, kept, solution);
        Self {
            intercept: combine(std::iter::once(1.0).chain(uncentre).collect()),
            coefficients,
            deviance: solution.deviance() - penalty,
            null_deviance: null_model(problem.labels).1,
            diagnosis: Diagnosis { aliased, unconverged: !solution.converged && separation.is_none(), separation },
        }
    }
}

/// The independent columns, the aliased ones, and the fit of the former.
pub(crate) fn solve_independent(problem: &Problem<'_>) -> (Vec<usize>, Vec<Alias>, Solution) {
    // Here all rows weigh the same, so the information is a multiple of XᵀX.
    let null = problem.null();
    let (kept, aliased) = independent_columns(&null.likelihood.information);
    let solution = problem.solve_part(&kept, &null, TOLERANCE);
    (kept, aliased, solution)
}
