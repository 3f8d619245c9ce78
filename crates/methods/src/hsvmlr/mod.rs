//! H-SVM-LR (Elbashir, Wang, Wu and Wang 2013), and the methods that it is compared with.
//!
//! The residues outside turns are divided into parts. An SVM learns to tell each part from all residues in turns, and
//! a logistic model joins the machines' signed distances. The methods differ in their features, in the division and
//! in that model.

mod clusters;
mod combiner;
mod machines;
mod problem;
mod train;

use betaturn_fpreg::MfpFit;
use betaturn_window::Signal;
use serde::{Deserialize, Serialize};

pub use self::clusters::Clusters;
use self::{combiner::Combiner, machines::Machines};
use crate::{Chain, Prediction, Predictor, Result, features::Layout};

/// A trained model of any of the SVM methods.
#[derive(Serialize, Deserialize)]
pub struct SvmModel {
    layout: Layout,
    /// The training chains, whose windows are the support vectors.
    codes: Signal<u8>,
    c: f64,
    machines: Machines,
    combiner: Combiner,
    threshold: f32,
    clusters: Option<Clusters>,
}

impl SvmModel {
    /// The machines' C and γ.
    pub fn hyperparameters(&self) -> (f64, f64) {
        (self.c, self.machines.gamma)
    }

    /// The number of each machine's support vectors.
    pub fn support_counts(&self) -> Vec<usize> {
        self.machines.support_counts()
    }

    /// The second stage, with its selection table and curves, if it is made of fractional polynomials.
    pub fn polynomials(&self) -> Option<&MfpFit> {
        if let Combiner::Polynomials(fit) = &self.combiner { Some(fit) } else { None }
    }

    /// The clusters, if the method has them. Machine `d1` learnt from the first.
    pub fn clusters(&self) -> Option<&Clusters> {
        self.clusters.as_ref()
    }
}

impl Predictor for SvmModel {
    fn predict(&self, chains: &[&Chain]) -> Result<Vec<Prediction>> {
        let (support, codes) = rayon::join(|| self.layout.decode(&self.codes), || self.layout.encode(chains));
        let queries = self.layout.decode(&codes?);
        let distances = self.machines.distances(support.rows()?, queries.rows()?, &queries.residue_windows())?;
        Ok(Prediction::by_chain(self.combiner.probabilities(distances.view())?, chains))
    }

    fn threshold(&self) -> f32 {
        self.threshold
    }
}
