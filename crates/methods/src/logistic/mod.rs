//! Logistic regression on H-SVM-LR's features (`lr`), and its fixed-size kernel form (`fsklr`).

mod kernel;
mod prototypes;
mod regression;

use betaturn_eval::Ranking;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub use self::{
    prototypes::Prototypes,
    regression::{FixedSize, Regression, RegressionFit},
};
use crate::{Chain, Error, Example, Method, Prediction, Predictor, Progress, Result, Settings, Step, features::Layout};

/// The factors on the default penalty and γ that a grid search tries.
const PENALTY_FACTORS: [f64; 5] = [1.0 / 16.0, 0.25, 1.0, 4.0, 16.0];
const GAMMA_FACTORS: [f32; 3] = [0.5, 1.0, 2.0];
/// A grid search holds out one chain in this many.
const HELD_OUT: usize = 5;

/// A trained model of `lr`, `fsklr` or one of their variants.
#[derive(Serialize, Deserialize)]
pub struct LogisticModel {
    layout: Layout,
    fit: RegressionFit,
    threshold: f32,
}

impl LogisticModel {
    pub(crate) fn train(
        method: Method,
        examples: &[&Example],
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let kernel = |prototypes| Regression::kernel(prototypes, settings.seed);
        let (layout, mut regression) = match method {
            Method::LrPssm => (Layout::Profile, Regression::linear()),
            Method::LrShape => (Layout::Shape, Regression::linear()),
            Method::Fsklr => (Layout::Secondary, kernel(Prototypes::KMeans)),
            Method::FsklrEntropy => (Layout::Secondary, kernel(Prototypes::Entropy)),
            _ => (Layout::Secondary, Regression::linear()),
        };
        let residues: usize = examples.iter().map(|example| example.observed.turn.len()).sum();
        let megabytes = regression.kernel.map_or(0, |kernel| (residues * kernel.count * size_of::<f32>()) >> 20);
        if megabytes > settings.memory {
            return Err(Error::Training(format!("the kernel features need {megabytes} MB; allow that with --memory")));
        }
        if settings.grid {
            regression = search(regression, layout, examples, progress)?;
        }
        let (x, labels) = table(layout, examples.iter().copied())?;
        let (fit, probabilities) = regression.fit(x.view(), &labels)?;
        let threshold = Ranking::new(&probabilities, &labels)?.best_mcc().threshold as f32;
        Ok(Self { layout, fit, threshold })
    }
}

impl Predictor for LogisticModel {
    fn predict(&self, chains: &[&Chain]) -> Result<Vec<Prediction>> {
        Ok(Prediction::by_chain(self.fit.predict(self.layout.matrix(chains)?.view())?, chains))
    }

    fn threshold(&self) -> f32 {
        self.threshold
    }
}

/// Each residue's features and label.
fn table<'a>(layout: Layout, examples: impl Iterator<Item = &'a Example> + Clone) -> Result<(Array2<f32>, Vec<bool>)> {
    let x = layout.matrix(&Vec::from_iter(examples.clone().map(|example| &example.chain)))?;
    Ok((x, examples.flat_map(|example| &example.observed.turn).copied().collect()))
}

/// The settings near `centre` of least log loss on held-out chains.
fn search(centre: Regression, layout: Layout, examples: &[&Example], progress: Progress<'_>) -> Result<Regression> {
    if examples.len() < HELD_OUT {
        return Err(Error::Training(format!("a grid search needs at least {HELD_OUT} chains")));
    }
    let part = |held: bool| {
        let members = examples.iter().enumerate().filter(move |(index, _)| (index % HELD_OUT == 0) == held);
        table(layout, members.map(|(_, &example)| example))
    };
    let ((x, labels), (held_x, held_labels)) = (part(false)?, part(true)?);
    let kernels = match centre.kernel {
        Some(kernel) => GAMMA_FACTORS.map(|factor| Some(FixedSize { gamma: kernel.gamma * factor, ..kernel })).to_vec(),
        None => vec![None],
    };
    let points = kernels.iter().flat_map(|&kernel| PENALTY_FACTORS.map(|factor| (kernel, centre.penalty * factor)));
    let mut best = (f64::INFINITY, centre);
    for (done, (kernel, penalty)) in points.enumerate() {
        progress(Step::new("Searching the grid", done, kernels.len() * PENALTY_FACTORS.len()));
        let regression = Regression { penalty, kernel };
        let probabilities = regression.fit(x.view(), &labels)?.0.predict(held_x.view())?;
        let of_label = probabilities.iter().zip(&held_labels).map(|(&p, &label)| if label { p } else { 1.0 - p });
        let loss: f64 = of_label.map(|p| -f64::from(p.max(f32::EPSILON)).ln()).sum();
        if loss < best.0 {
            best = (loss, regression);
        }
    }
    Ok(best.1)
}
