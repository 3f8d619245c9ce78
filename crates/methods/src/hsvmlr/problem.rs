//! The machines' training rows, the chains that are held out of them, and the search for C and γ.

use std::ops::ControlFlow;

use betaturn_svm::{Grid, Params, Rows, Split};
use ndarray::Array2;

use super::{
    combiner::{Combiner, Rule},
    machines::Machines,
};
use crate::{
    Error, Example, Progress, Result, Step,
    features::{Features, Layout},
};

/// One chain in this many is held out.
const HELD_OUT: usize = 3;

/// Windows are numbered along the signal, so some are centred on padding and belong to no residue.
pub(super) struct Problem<'a> {
    layout: Layout,
    examples: &'a [&'a Example],
    rows: Rows<'a>,
    /// Each residue's window.
    windows: Vec<usize>,
    /// For each window, whether it is a turn's, and whether it is held out.
    labels: Vec<bool>,
    held_out: Vec<bool>,
    /// Each machine's windows.
    pub subsets: Vec<Vec<usize>>,
}

impl<'a> Problem<'a> {
    pub fn new(layout: Layout, features: &'a Features, examples: &'a [&'a Example]) -> Result<Self> {
        let (rows, windows) = (features.rows()?, features.residue_windows());
        let (mut labels, mut held_out) = (vec![false; rows.len()], vec![false; rows.len()]);
        let chains = examples.iter().enumerate();
        let residues = chains
            .flat_map(|(index, example)| example.observed.turn.iter().map(move |&turn| (turn, index % HELD_OUT == 0)));
        windows.iter().zip(residues).for_each(|(&window, residue)| (labels[window], held_out[window]) = residue);
        let has = |kind| windows.iter().any(|&window| (labels[window], held_out[window]) == kind);
        if ![(false, false), (false, true), (true, false), (true, true)].into_iter().all(has) {
            return Err(Error::Training(
                "a third of the chains is held out, and both parts need turns; give more chains".into(),
            ));
        }
        Ok(Self { layout, examples, rows, windows, labels, held_out, subsets: Vec::new() })
    }

    /// The windows of the residues in turns, and of the others.
    pub fn classes(&self) -> (Vec<usize>, Vec<usize>) {
        self.windows.iter().partition(|&&window| self.labels[window])
    }

    pub fn held_out_labels(&self) -> Vec<bool> {
        self.examples.iter().step_by(HELD_OUT).flat_map(|example| &example.observed.turn).copied().collect()
    }

    /// The machines, and the held-out residues' distances from machines that were trained without them.
    pub fn solve(&self, params: &Params, progress: Progress<'_>) -> Result<(Machines, Array2<f64>)> {
        let gamma = params.gamma.expect("the defaults and the search both set γ");
        let solutions =
            params.solve_and_grow(self.rows, &self.labels, &self.splits(), &mut reporter("Training SVMs", progress))?;
        let [inner, whole] = solutions.map(|solutions| Machines::new(gamma, &solutions));
        let chains = Vec::from_iter(self.examples.iter().step_by(HELD_OUT).map(|example| &example.chain));
        let queries = self.layout.decode(&self.layout.encode(&chains)?);
        Ok((whole, inner.distances(self.rows, queries.rows()?, &queries.residue_windows())?))
    }

    /// Sets the C and γ at which the second stage fits the held-out residues best.
    pub fn search(&self, params: &mut Params, rule: Rule, progress: Progress<'_>) -> Result<()> {
        let (grid, labels) = (Grid::powers_of_two([-2, 0, 2], [-9, -7, -5, -3]), self.held_out_labels());
        let test = Vec::from_iter(self.windows.iter().copied().filter(|&window| self.held_out[window]));
        let splits = Vec::from_iter(self.splits().into_iter().map(|split| Split { test: test.clone(), ..split }));
        let mut least = f64::INFINITY;
        for point in
            grid.search(params, self.rows, &self.labels, &splits, &mut reporter("Searching the grid", progress))?
        {
            let distances = Array2::from_shape_fn((test.len(), splits.len()), |(row, machine)| {
                point.decision_values[machine][row].into()
            });
            let deviance = Combiner::fit(rule, distances.view(), &labels)?.0.deviance();
            if deviance < least {
                (least, params.c, params.gamma) = (deviance, point.c, Some(point.gamma));
            }
        }
        Ok(())
    }

    /// Each machine's windows outside and inside the held-out chains. A tiny cluster that is wholly inside still trains.
    fn splits(&self) -> Vec<Split> {
        let split = |subset: &Vec<usize>| {
            let has_negatives = subset.iter().any(|&window| !self.held_out[window] && !self.labels[window]);
            let (train, test) =
                subset.iter().partition(|&&window| !self.held_out[window] || !has_negatives && !self.labels[window]);
            Split { train, test }
        };
        self.subsets.iter().map(split).collect()
    }
}

/// Passes the solver's progress on.
fn reporter<'a>(task: &'a str, progress: Progress<'a>) -> impl FnMut(f64) -> ControlFlow<()> + 'a {
    move |share| {
        progress(Step::new(task, (1000.0 * share) as usize, 1000));
        ControlFlow::Continue(())
    }
}
