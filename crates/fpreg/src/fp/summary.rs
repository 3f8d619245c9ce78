//! A fitted model as a document, under the names that R's mfp uses.

use serde::Serialize;

use super::{MfpFit, Screening, Step};
use crate::Test;

/// Everything that is worth printing about an [`MfpFit`]. It is meant for JSON.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    variables: Vec<VariableRow<'a>>,
    coefficients: Vec<CoefficientRow>,
    deviance: f64,
    deviance_table: DevianceTable,
    steps: &'a [Step],
    screening: &'a [Screening],
    interactions: Vec<InteractionRow>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct VariableRow<'a> {
    name: &'a str,
    shift: f64,
    scale: f64,
    df_final: usize,
    powers: &'a [f64],
}

#[derive(Debug, Serialize)]
struct CoefficientRow {
    term: String,
    formula: String,
    estimate: f64,
    std_error: f64,
    p_value: f64,
}

#[derive(Debug, Serialize)]
struct DevianceTable {
    null: f64,
    linear: f64,
    r#final: f64,
}

#[derive(Debug, Serialize)]
struct InteractionRow {
    term: String,
    test: Test,
    kept: bool,
}

impl MfpFit {
    /// The variables, coefficients, tests and warnings, with names in place of indices.
    pub fn summary(&self) -> Summary<'_> {
        let variables = self.variables.iter().map(|variable| VariableRow {
            name: &variable.name,
            shift: variable.shift,
            scale: variable.scale,
            df_final: variable.df(),
            powers: &variable.powers,
        });
        let coefficients = self.terms().into_iter().map(|term| CoefficientRow {
            term: term.name,
            formula: term.formula,
            estimate: term.coefficient.estimate,
            std_error: term.coefficient.std_error,
            p_value: term.coefficient.wald().p_value,
        });
        let interactions = self.interactions.iter().map(|interaction| InteractionRow {
            term: self.interaction_name(interaction.pair),
            test: interaction.test,
            kept: interaction.kept,
        });
        let deviance = self.fit.deviance;
        Summary {
            variables: variables.collect(),
            coefficients: coefficients.collect(),
            deviance,
            deviance_table: DevianceTable {
                null: self.fit.null_deviance,
                linear: self.linear_deviance,
                r#final: deviance,
            },
            steps: &self.steps,
            screening: &self.screening,
            interactions: interactions.collect(),
            warnings: self.warnings(),
        }
    }
}
