//! A regression as tables, for `mfp` and for the report of `cv`.

use betaturn_fpreg::MfpFit;
use betaturn_report::Table;

/// The tables of a fit that have rows, each with its title.
pub fn polynomial_tables(model: &MfpFit) -> impl Iterator<Item = (&'static str, Table)> {
    let mut screen = Table::new(["variable", "estimate", "std. error", "p", "result"]);
    for alone in &model.screening {
        let (beta, result) = (alone.coefficient, if alone.passed { "passed" } else { "set aside" });
        screen.push([
            &alone.variable,
            &figure(beta.estimate),
            &figure(beta.std_error),
            &p_value(alone.test.p_value),
            result,
        ]);
    }

    let mut steps = Table::new([
        "cycle",
        "variable",
        "without",
        "linear",
        "FP1",
        "power",
        "FP2",
        "powers",
        "p without",
        "p linear",
        "p FP1",
        "chosen",
    ]);
    let deviance = |value: f64| format!("{value:.2}");
    let powers = |powers: &[f64]| Vec::from_iter(powers.iter().map(f64::to_string)).join(", ");
    for step in &model.steps {
        steps.push([
            step.cycle.to_string(),
            step.variable.clone(),
            deviance(step.dev_null),
            deviance(step.dev_linear),
            step.dev_fp1.map(deviance).unwrap_or_default(),
            powers(&step.powers_fp1),
            step.dev_fp2.map(deviance).unwrap_or_default(),
            powers(&step.powers_fp2),
            p_value(step.p_null),
            step.p_linear.map(p_value).unwrap_or_default(),
            step.p_fp.map(p_value).unwrap_or_default(),
            if step.chosen.is_empty() { "dropped".into() } else { powers(&step.chosen) },
        ]);
    }

    let mut interactions = Table::new(["pair", "chi-squared", "p", "result"]);
    for product in &model.interactions {
        let (name, result) = (model.interaction_name(product.pair), if product.kept { "kept" } else { "dropped" });
        interactions.push([&name, &deviance(product.test.statistic), &p_value(product.test.p_value), result]);
    }

    let mut terms = Table::new(["term", "multiplies", "estimate", "std. error", "p"]);
    for term in model.terms() {
        let beta = term.coefficient;
        terms.push([
            term.name,
            term.formula,
            figure(beta.estimate),
            figure(beta.std_error),
            p_value(beta.wald().p_value),
        ]);
    }
    [
        ("Each variable alone", screen),
        ("Selection: deviances, and the richest curve against the simpler ones", steps),
        ("Interactions, each added alone", interactions),
        ("Coefficients", terms),
    ]
    .into_iter()
    .filter(|(_, table)| !table.is_empty())
}

/// At least four significant digits.
fn figure(value: f64) -> String {
    if value == 0.0 || (0.01..1e6).contains(&value.abs()) { format!("{value:.5}") } else { format!("{value:.3e}") }
}

pub fn p_value(value: f64) -> String {
    if value < 1e-4 { "<0.0001".into() } else { format!("{value:.4}") }
}
