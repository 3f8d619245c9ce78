//! Training the two stages.
//!
//! A machine's distances on its own rows are too good. So the second stage, and the threshold, are fitted on a third of
//! the chains, to the distances of machines that were trained on the rest. Those then grow to take in all.

use betaturn_svm::Params;

use super::{
    SvmModel,
    clusters::{cluster, deal},
    combiner::{Combiner, Rule},
    problem::Problem,
};
use crate::{Error, Example, Method, Progress, Result, Settings, features::Layout};

/// What `--grid` finds on scop916 without the relatives of bt426.
const DEFAULT_C: f64 = 1.0;
const DEFAULT_GAMMA: f64 = 1.0 / 32.0;
/// The memory that training needs beside its kernel values: at the least, and for each residue.
const FIXED_BYTES: usize = 80 << 20;
const RESIDUE_BYTES: usize = 600;

/// How the residues outside turns are shared among the machines.
#[derive(Clone, Copy, PartialEq)]
enum Division {
    Clusters,
    Random,
    Whole,
}

fn design(method: Method) -> (Layout, Division, Rule) {
    match method {
        Method::HsvmlrCentral => (Layout::Central, Division::Clusters, Rule::Polynomials),
        Method::HsvmlrShape => (Layout::Shape, Division::Clusters, Rule::Polynomials),
        Method::HsvmlrEsm => (Layout::Esm, Division::Clusters, Rule::Polynomials),
        Method::Undersampled => (Layout::Secondary, Division::Random, Rule::Linear),
        Method::Vote => (Layout::Secondary, Division::Clusters, Rule::Majority),
        Method::Svm => (Layout::Secondary, Division::Whole, Rule::Linear),
        _ => (Layout::Secondary, Division::Clusters, Rule::Polynomials),
    }
}

impl SvmModel {
    pub(crate) fn train(
        method: Method,
        examples: &[&Example],
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (layout, division, rule) = design(method);
        let cache_bytes = cache_bytes(layout, examples, settings.memory)?;
        let codes = layout.encode(&Vec::from_iter(examples.iter().map(|example| &example.chain)))?;
        let features = layout.decode(&codes);
        let mut problem = Problem::new(layout, &features, examples)?;
        let (positives, negatives) = problem.classes();
        // One machine on all rows gets by weights the balance that the others get by division.
        let weight = if division == Division::Whole { negatives.len() as f64 / positives.len() as f64 } else { 1.0 };
        let (parts, clusters) = match division {
            Division::Clusters => {
                cluster(&features, &negatives, settings.seed).map(|(parts, seen)| (parts, Some(seen)))?
            }
            Division::Random => (deal(&negatives, settings.seed), None),
            Division::Whole => (vec![negatives], None),
        };
        problem.subsets = parts.into_iter().map(|part| [part, positives.clone()].concat()).collect();

        let mut params = Params {
            c: DEFAULT_C,
            gamma: Some(DEFAULT_GAMMA),
            class_weights: [1.0, weight],
            cache_bytes,
            ..Params::default()
        };
        if settings.grid {
            problem.search(&mut params, rule, progress)?;
        }
        let (machines, distances) = problem.solve(&params, progress)?;
        let (combiner, threshold) = Combiner::fit(rule, distances.view(), &problem.held_out_labels())?;
        Ok(Self { layout, codes, c: params.c, machines, combiner, threshold, clusters })
    }
}

/// What is left of `megabytes` for kernel values.
fn cache_bytes(layout: Layout, examples: &[&Example], megabytes: usize) -> Result<usize> {
    let residues: usize = examples.iter().map(|example| example.chain.sequence.len()).sum();
    let needed = FIXED_BYTES + residues * (RESIDUE_BYTES + layout.residue_bytes());
    let refusal = || {
        Error::Training(format!("{residues} residues need {} MB; allow that with --memory", needed.div_ceil(1 << 20)))
    };
    megabytes.saturating_mul(1 << 20).checked_sub(needed).ok_or_else(refusal)
}
