//! The first fold's H-SVM-LR model: its fractional polynomials and its clusters.

use betaturn_fpreg::MfpFit;
use betaturn_methods::{Fitted, Method, hsvmlr::Clusters};
use betaturn_report::{Axis, Block, Mark, Plot, Series};

use super::results::Results;
use crate::regression_tables::polynomial_tables;

const CURVE_POINTS: u32 = 100;

pub fn blocks(results: &Results) -> Vec<Block> {
    let Some(Fitted::Svm(model)) = results.of(Method::Hsvmlr).map(|outcome| outcome.validation.model.fitted()) else {
        return Vec::new();
    };
    let (c, gamma) = model.hyperparameters();
    let mut blocks = vec![Block::Text(format!(
        "The model for the first fold has C = {c}, γ = {gamma} and {:?} support vectors. Its machines' signed distances \
         are d1, d2 and d3. The selection below is the paper's Table 1, and the clusters are its Figure 2.",
        model.support_counts()
    ))];
    if let Some(fit) = model.polynomials() {
        blocks.extend(polynomial_tables(fit).map(|(title, table)| Block::Table(title.into(), table)));
        blocks.push(Block::Plots(vec![curves(fit)]));
    }
    blocks.extend(model.clusters().map(|clusters| Block::Plots([1, 2].map(|other| scatter(clusters, other)).into())));
    blocks
}

fn curves(fit: &MfpFit) -> Plot {
    let series = fit.variables.iter().enumerate().map(|(at, variable)| {
        let (low, high) = variable.range;
        let places = (0..=CURVE_POINTS).map(|step| low + (high - low) * f64::from(step) / f64::from(CURVE_POINTS));
        let name = format!("{}, powers {:?}", variable.name, variable.powers);
        Series { name, mark: Mark::Line, points: places.map(|x| [x, fit.effect(at, x)]).collect() }
    });
    Plot {
        name: "polynomials".into(),
        title: "The fitted curves, without the interactions".into(),
        x: Axis::Fitted("Signed distance".into()),
        y: Axis::Fitted("Effect on the log-odds".into()),
        series: series.collect(),
    }
}

/// The clusters on the first principal component and another.
fn scatter(clusters: &Clusters, other: usize) -> Plot {
    let axis = |index: usize| {
        Axis::Fitted(format!(
            "Component {} ({:.1}% of the variance)",
            index + 1,
            100.0 * clusters.variance_shares[index]
        ))
    };
    let series = clusters.sizes.iter().enumerate().map(|(cluster, size)| {
        let members = clusters.points.iter().filter(|point| point.0 == cluster);
        let points = members.map(|(_, place)| [place[0].into(), place[other].into()]).collect();
        Series { name: format!("cluster {} ({size})", cluster + 1), mark: Mark::Cloud, points }
    });
    Plot {
        name: format!("clusters-1-{}", other + 1),
        title: "A sample of the residues outside turns".into(),
        x: axis(0),
        y: axis(other),
        series: series.collect(),
    }
}
