//! ROC, precision–recall and calibration curves, and what the features do to them.

use betaturn_methods::Method;
use betaturn_report::{Axis, Block, Mark, Plot, Series};

use super::{
    results::{Outcome, Results},
    tables::{row, with_measures},
};

/// The layouts of H-SVM-LR's features.
const LAYOUTS: [(Method, &str); 4] = [
    (Method::HsvmlrCentral, "window on the PSSM, and the central state (143)"),
    (Method::Hsvmlr, "window on the PSSM and the states (161)"),
    (Method::HsvmlrShape, "the same with shapes (224)"),
    (Method::HsvmlrEsm, "the same, with states and shapes from esm (224)"),
];

fn line(name: String, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    Series { name, mark: Mark::Line, points: points.into_iter().map(Into::into).collect() }
}

fn diagonal() -> Series {
    Series { name: String::new(), mark: Mark::Guide, points: vec![[0.0, 0.0], [1.0, 1.0]] }
}

fn unit_plot(name: &str, title: &str, [x, y]: [&'static str; 2], series: impl Iterator<Item = Series>) -> Plot {
    Plot { name: name.into(), title: title.into(), x: Axis::Unit(x), y: Axis::Unit(y), series: series.collect() }
}

fn roc<'a>(name: &str, title: &str, outcomes: impl IntoIterator<Item = &'a Outcome>) -> Plot {
    let curve = |outcome: &Outcome| {
        line(format!("{} {:.3}", outcome.method, outcome.pooled.auc.estimate), outcome.ranking.roc())
    };
    unit_plot(
        name,
        title,
        ["False-positive rate", "True-positive rate"],
        outcomes.into_iter().map(curve).chain([diagonal()]),
    )
}

pub fn all_methods(results: &Results) -> Vec<Block> {
    let precision = results.outcomes.iter().map(|outcome| {
        // The first few calls say nothing, and would fill the plot's edge.
        let points = outcome.ranking.precision_recall().into_iter().filter(|&(recall, _)| recall >= 0.01);
        line(format!("{} {:.3}", outcome.method, outcome.ranking.average_precision()), points)
    });
    let calibration = results.outcomes.iter().map(|outcome| {
        let bins =
            outcome.calibration.bins.iter().filter(|bin| bin.count >= 30).map(|bin| (bin.predicted, bin.observed));
        line(format!("{} {:.3}", outcome.method, outcome.calibration.expected_error), bins)
    });
    vec![Block::Plots(vec![
        roc("roc", "ROC, with its area", &results.outcomes),
        unit_plot(
            "precision-recall",
            "Precision and recall, with average precision",
            ["Recall (Qobserved)", "Precision (Qpredicted)"],
            precision,
        ),
        unit_plot(
            "calibration",
            "Calibration, with its expected error",
            ["Predicted probability", "Share in turns"],
            calibration.chain([diagonal()]),
        ),
    ])]
}

/// The paper's Table 2 and Figures 3 and 4.
pub fn features(results: &Results) -> Vec<Block> {
    let mut table = with_measures("features", &[]);
    for (outcome, layout) in LAYOUTS.into_iter().filter_map(|(method, layout)| Some((results.of(method)?, layout))) {
        table.push(row(layout, outcome.mean.into_array()));
    }
    let comparisons: [(_, _, &[Method]); 2] = [
        ("roc-window", "With and without the window on secondary structure", &[Method::Hsvmlr, Method::HsvmlrCentral]),
        ("roc-shapes", "With and without shapes", &[Method::Hsvmlr, Method::HsvmlrShape, Method::HsvmlrEsm]),
    ];
    let plots = comparisons.into_iter().filter_map(|(name, title, methods)| {
        let outcomes = Vec::from_iter(methods.iter().filter_map(|&method| results.of(method)));
        (outcomes.len() > 1).then(|| roc(name, title, outcomes))
    });
    match Vec::from_iter(plots) {
        plots if plots.is_empty() => Vec::new(),
        plots => vec![
            Block::Table("The layouts of the features (the paper's Table 2, and Figures 3 and 4)".into(), table),
            Block::Plots(plots),
        ],
    }
}
