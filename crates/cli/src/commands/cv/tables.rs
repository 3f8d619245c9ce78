//! The tables of measures, for the terminal and for the page.

use betaturn_eval::Metrics;
use betaturn_methods::Method;
use betaturn_report::{Axis, Block, Mark, Plot, Series, Table};

use super::{
    published,
    results::{Outcome, Results},
};
use crate::regression_tables::p_value;

/// A table with a column for each measure, between others.
pub fn with_measures(first: &str, rest: &[&str]) -> Table {
    Table::new([first].into_iter().chain(Metrics::<f64>::NAMES).chain(rest.iter().copied()))
}

/// A name and its measures, with the three Qs in per cent as the papers have them.
pub fn row(name: impl ToString, figures: [impl Into<Option<f64>>; 5]) -> Vec<String> {
    let cell = |(index, figure): (usize, Option<f64>)| {
        figure.map(|figure| if index < 3 { format!("{:.2}", 100.0 * figure) } else { format!("{figure:.3}") })
    };
    [name.to_string()]
        .into_iter()
        .chain(figures.map(Into::into).into_iter().enumerate().map(cell).map(Option::unwrap_or_default))
        .collect()
}

pub fn folds(outcome: &Outcome) -> Table {
    let mut table = with_measures("", &["threshold"]);
    for fold in &outcome.validation.folds {
        table.push(
            [row(format!("fold {}", fold.fold), fold.metrics.into_array()), vec![format!("{:.2}", fold.threshold)]]
                .concat(),
        );
    }
    table.push_stressed(row("mean", outcome.mean.into_array()), true);
    if let Some(paper) = published::of(outcome.method) {
        table.push(row(format!("published: {}", paper.name), paper.figures));
    }
    table
}

pub fn all_folds(results: &Results) -> Vec<Block> {
    results.outcomes.iter().map(|outcome| Block::FoldedTable(outcome.title(), folds(outcome))).collect()
}

pub fn summary(results: &Results) -> Table {
    let mut table = with_measures("method", &["pooled MCC (95%)", "minus hsvmlr's", "p", "seconds"]);
    for outcome in &results.outcomes {
        let test = outcome.against_hsvmlr.map(|differences| differences.mcc);
        let rest = vec![
            outcome.pooled.mcc.to_string(),
            test.map(|test| test.interval.to_string()).unwrap_or_default(),
            test.map(|test| p_value(test.p_value)).unwrap_or_default(),
            format!("{:.1}", outcome.validation.seconds),
        ];
        table.push_stressed(
            [row(outcome.method, outcome.mean.into_array()), rest].concat(),
            outcome.method == Method::Hsvmlr,
        );
    }
    table
}

pub fn overview(results: &Results) -> Vec<Block> {
    let mut papers = with_measures("method and data", &[]);
    published::ALL.iter().for_each(|paper| papers.push(row(paper.name, paper.figures)));
    let mut meanings = Table::new(["method", "what it is"]);
    results.outcomes.iter().for_each(|outcome| meanings.push([outcome.method.name(), outcome.method.summary()]));
    vec![
        Block::Text(
            "The five measures are means over the folds. Intervals and paired tests pool the folds, and resample whole \
             chains 1,000 times. Every threshold was chosen on training chains."
                .into(),
        ),
        Block::Table("Measured here".into(), summary(results)),
        Block::FoldedTable("The methods".into(), meanings),
        Block::Plots(vec![intervals(results, "MCC", |pooled| pooled.mcc), intervals(results, "AUC", |pooled| pooled.auc)]),
        Block::Table("Published, as far as the papers' text gives them".into(), papers),
        Block::Text(
            "H-SVM-LR's published figures rest on secondary structure from PROTEUS and shapes from DSP. Both borrow from \
             related solved structures, which no method here does."
                .into(),
        ),
    ]
}

fn intervals(
    results: &Results,
    name: &str,
    measure: fn(Metrics<betaturn_eval::Interval>) -> betaturn_eval::Interval,
) -> Plot {
    let mut ranked = Vec::from_iter(results.outcomes.iter().map(|outcome| (outcome.method, measure(outcome.pooled))));
    ranked.sort_by(|a, b| b.1.estimate.total_cmp(&a.1.estimate));
    let mark = Mark::Estimates(ranked.iter().map(|(_, interval)| [interval.low, interval.high]).collect());
    let points = ranked.iter().zip(0..).map(|((_, interval), row)| [interval.estimate, f64::from(row)]).collect();
    Plot {
        name: name.to_lowercase(),
        title: format!("{name}, with 95% intervals"),
        x: Axis::Fitted(name.into()),
        y: Axis::Categories(ranked.iter().map(|(method, _)| method.to_string()).collect()),
        series: vec![Series { name: String::new(), mark, points }],
    }
}
