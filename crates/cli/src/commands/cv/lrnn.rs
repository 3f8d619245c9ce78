//! The stepwise tables of the paper on logistic regression and networks.

use betaturn_methods::lrnn::{Feature, Study};
use betaturn_report::{Block, Table};

use super::{
    published,
    tables::{row, with_measures},
};
use crate::regression_tables::p_value;

pub fn blocks(study: &Study) -> Vec<Block> {
    let Study { selection, tetrapeptides, turns, folds, .. } = study;
    let aliased =
        Vec::from_iter(selection.full.diagnosis.aliased.iter().map(|alias| Feature(alias.column).to_string()));
    let mut measures = with_measures("by tetrapeptide", &[]);
    measures.push(row("regression, on its own rows", study.resubstitution.into_array()));
    measures.push(row(format!("regression, {folds} folds"), study.regression.into_array()));
    measures.push_stressed(row(format!("network, {folds} folds"), study.network.into_array()), true);
    published::of(betaturn_methods::Method::Lrnn)
        .iter()
        .for_each(|paper| measures.push(row(format!("published: {}", paper.name), paper.figures)));
    vec![
        Block::Text(format!(
            "{turns} of {tetrapeptides} tetrapeptides are turns. The 100 features are collinear: each group of twenty sums \
             to 1, and a share is the mean of four occurrences. These {} are determined by earlier ones, and are set \
             aside: {}.",
            aliased.len(),
            aliased.join(", ")
        )),
        Block::Table("Accuracy".into(), measures),
        Block::Table("Backward Wald selection: −2LL and the omnibus test at each step".into(), steps(study)),
        Block::Text(agreement(study)),
        Block::Table("The features that are kept".into(), odds_ratios(study)),
    ]
}

fn steps(Study { selection, .. }: &Study) -> Table {
    let mut table = Table::new(["step", "removed", "Wald p", "−2LL", "step χ²", "model χ²", "df", "model p"]);
    let first = (None, selection.full.deviance, selection.full.omnibus());
    let later = selection.steps.iter().map(|step| (Some(step), step.deviance, step.omnibus));
    for (number, (step, deviance, omnibus)) in (1..).zip([first].into_iter().chain(later)) {
        table.push([
            format!("{number}"),
            step.map(|step| Feature(step.column).to_string()).unwrap_or_default(),
            step.map(|step| p_value(step.wald.p_value)).unwrap_or_default(),
            format!("{deviance:.2}"),
            format!("{:.2}", step.map_or(omnibus.statistic, |step| -step.change.statistic)),
            format!("{:.2}", omnibus.statistic),
            omnibus.df.to_string(),
            p_value(omnibus.p_value),
        ]);
    }
    table
}

fn odds_ratios(Study { selection, .. }: &Study) -> Table {
    let mut table = Table::new(["feature", "B", "std. error", "Wald", "p", "odds ratio (95%)", "in the paper"]);
    for (feature, beta) in selection.kept.iter().copied().map(Feature).zip(&selection.reduced.coefficients) {
        let (low, high) = beta.odds_ratio_interval();
        table.push([
            feature.to_string(),
            format!("{:.3}", beta.estimate),
            format!("{:.3}", beta.std_error),
            format!("{:.1}", beta.wald().statistic),
            p_value(beta.wald().p_value),
            format!("{:.2} ({low:.2} to {high:.2})", beta.odds_ratio()),
            feature.published_as_favourable().map_or("", |favours| if favours { "favours" } else { "opposes" }).into(),
        ]);
    }
    table
}

fn agreement(Study { selection, .. }: &Study) -> String {
    let kept = selection.kept.iter().zip(&selection.reduced.coefficients);
    let shared = Vec::from_iter(
        kept.filter_map(|(&column, beta)| Some(Feature(column).published_as_favourable()? == (beta.estimate > 0.0))),
    );
    let published = (0..Feature::COUNT).map(Feature).filter_map(Feature::published_as_favourable).count();
    format!(
        "{} features are kept. They include {} of the {published} that the paper finds significant, {} of them with the same sign.",
        selection.kept.len(),
        shared.len(),
        shared.iter().filter(|&&agrees| agrees).count()
    )
}
