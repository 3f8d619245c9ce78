//! Multivariable fractional polynomials (Royston and Altman 1994), selected as R's mfp selects them.
//!
//! Each variable enters as z^p, or as z^p and z^q, with powers from −2, −1, −½, 0, ½, 1, 2, 3. Power 0 stands for
//! ln z, and a repeated power gives z^p and z^p·ln z. The variables are visited in turn until no power changes.

mod interaction;
mod model;
mod search;
mod summary;
mod variable;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

pub use self::{
    interaction::Interaction,
    model::{MfpFit, Term},
    search::Step,
    summary::Summary,
    variable::{Degree, FpVariable, Variable},
};
use crate::{
    Coefficient, LogisticFit, Result, Test,
    column::Column,
    error::{check_level, check_shape, check_values},
    newton::{Problem, TOLERANCE, all_but},
};

/// The settings of a fractional-polynomial selection. The defaults are those of R's mfp.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mfp {
    /// A variable is dropped if its p-value is above this; 1, the default, keeps all.
    pub select: f64,
    /// A simpler curve is taken if the p-value of the richer one is above this; 0.05 by default.
    pub alpha: f64,
    /// If set, only variables whose p-value on their own is at most this take part.
    pub screen: Option<f64>,
    /// If set, products of two variables are added where their p-value is at most this.
    pub interactions: Option<f64>,
}

impl Default for Mfp {
    fn default() -> Self {
        Self { select: 1.0, alpha: 0.05, screen: None, interactions: None }
    }
}

/// A variable's linear fit on its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screening {
    /// The variable's name.
    pub variable: String,
    /// Its coefficient, for the unscaled values.
    pub coefficient: Coefficient,
    /// The likelihood-ratio test.
    pub test: Test,
    /// Whether it went on to the joint model.
    pub passed: bool,
}

impl Mfp {
    /// Hosmer and Lemeshow's purposeful selection: a screen at 0.25, then variables, curves and interactions at 0.05.
    pub fn purposeful() -> Self {
        Self { select: 0.05, alpha: 0.05, screen: Some(0.25), interactions: Some(0.05) }
    }

    /// Selects and fits a model. `variables` describes the columns of `x`.
    pub fn fit(
        &self,
        variables: &[Variable],
        x: ArrayView2<'_, impl Copy + Into<f64> + Sync>,
        labels: &[bool],
    ) -> Result<MfpFit> {
        check_level("select", self.select)?;
        check_level("alpha", self.alpha)?;
        check_level("screen", self.screen.unwrap_or(1.0))?;
        check_level("interactions", self.interactions.unwrap_or(1.0))?;
        check_shape(x.dim(), labels)?;
        check_values(x, variables.len())?;
        let values: Vec<Vec<f64>> = x.columns().into_iter().map(|x| x.iter().map(|&x| x.into()).collect()).collect();
        Ok(self.fit_columns(variables, &values, labels))
    }

    fn fit_columns(&self, variables: &[Variable], values: &[Vec<f64>], labels: &[bool]) -> MfpFit {
        let intercept = Column::intercept(labels);
        let linear: Vec<Column> = values.iter().map(|values| Column::new(labels, |row| values[row])).collect();
        let screen = |level: f64, index: usize| {
            let fit = LogisticFit::of(&Problem::new([&intercept, &linear[index]], labels));
            let (variable, test) = (variables[index].name.clone(), fit.omnibus());
            Screening { variable, coefficient: fit.coefficients[0], test, passed: test.p_value <= level }
        };
        let screening: Vec<_> =
            self.screen.map_or(Vec::new(), |level| (0..variables.len()).map(|index| screen(level, index)).collect());
        let (passed, failed): (Vec<usize>, Vec<usize>) =
            (0..variables.len()).partition(|&index| screening.get(index).is_none_or(|result| result.passed));

        let all_linear =
            Problem::new([&intercept].into_iter().chain(passed.iter().map(|&index| &linear[index])), labels);
        let (order, linear_deviance) = order_by_significance(&all_linear);
        drop(linear);
        let describe = |index: usize| FpVariable::new(&variables[index], index, &values[index]);
        let mut selected: Vec<FpVariable> = order.into_iter().map(|at| describe(passed[at])).collect();
        let (steps, settled) = search::run(self, &mut selected, values, labels);
        selected.extend(failed.into_iter().map(|index| FpVariable { powers: Vec::new(), ..describe(index) }));

        let mut columns = vec![intercept];
        columns.extend(selected.iter().flat_map(|variable| variable.columns(&values[variable.column], labels)));
        let interactions = self
            .interactions
            .map_or(Vec::new(), |level| interaction::add_significant(level, &selected, values, labels, &mut columns));
        let fit = LogisticFit::of(&Problem::new(&columns, labels));
        MfpFit { variables: selected, interactions, fit, linear_deviance, screening, steps, settled }
    }
}

/// The columns after the intercept, most needed first, and the deviance with all of them.
fn order_by_significance(problem: &Problem<'_>) -> (Vec<usize>, f64) {
    let full = problem.solve(problem.null(), TOLERANCE);
    let p_value = |at: usize| {
        let without = problem.solve_part(&all_but(problem.columns.len(), at), &full.point, TOLERANCE);
        Test::likelihood_ratio(without.deviance(), full.deviance(), 1).p_value
    };
    let p_values: Vec<f64> = (1..problem.columns.len()).map(p_value).collect();
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    (order, full.deviance())
}
