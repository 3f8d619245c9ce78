//! Many problems on the same rows, solved side by side.
//!
//! A job is one set of training rows at one γ, taken through ascending values of C, each from the solution of the
//! last. Jobs run in slices of time, and between slices the calling thread hears of their progress and may cancel.

use std::{
    collections::VecDeque,
    ops::ControlFlow,
    sync::Mutex,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Grid, Params, Rows,
    error::{Error, Result, same_size},
    kernel::{Frame, rate},
    solver::{Computed, Distances, Solver, Source, Tabulated},
};

/// The most jobs that divide the cache among them. It is fixed, as a cache's size shows in the last digits of a result.
const CACHED_JOBS: usize = 3;
/// Jobs share a table of distances only if they are this many.
const JOBS_FOR_TABLE: usize = 5;
const SLICE: Duration = Duration::from_millis(200);

/// Hears the share of the work that is done, from 0 to 1, on the calling thread. Breaking cancels the work.
pub type Progress<'a> = &'a mut dyn FnMut(f64) -> ControlFlow<()>;

/// A [`Progress`] callback that ignores what it hears.
pub fn silent(_share: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// The decision function Σ coefficient·K(support row, x) + bias, which is positive for the class `true`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solution {
    /// The rows that are support vectors, ascending.
    pub support: Vec<usize>,
    /// Their coefficients yᵢαᵢ.
    pub coefficients: Vec<f64>,
    /// LIBSVM's −ρ.
    pub bias: f64,
    /// How training ended.
    pub summary: Summary,
}

/// How training ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The dual objective, with LIBSVM's sign: negative, and lower is better.
    pub objective: f64,
    /// The support vectors whose α is C.
    pub bounded: usize,
    /// The pairs that SMO moved.
    pub iterations: u64,
    /// Whether the tolerance was met, rather than the limit on iterations or on precision.
    pub converged: bool,
}

/// The rows that train a machine, and those that it then scores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    /// The training rows, in any order.
    pub train: Vec<usize>,
    /// The rows to score.
    pub test: Vec<usize>,
}

/// Solves each split at each point of `grid`. Returns what `keep` makes of a solution and its test rows' decision
/// values, by γ, then split, then C. With `grow`, each job ends with one more solution, on its test rows too.
pub(crate) fn solve<T: Send>(
    params: &Params,
    grid: &Grid,
    (rows, labels): (Rows<'_>, &[bool]),
    splits: &[Split],
    grow: bool,
    keep: impl Fn(Solution, Vec<f64>) -> T + Sync,
    progress: Progress<'_>,
) -> Result<Vec<Vec<T>>> {
    same_size("labels", rows.len(), labels.len())?;
    grid.check(params)?;
    let members = splits.iter().map(|split| checked_members(split, rows.len())).collect::<Result<Vec<_>>>()?;
    let whole = |split: &Split| {
        checked_members(&Split { train: [&split.train[..], &split.test].concat(), test: Vec::new() }, rows.len())
    };
    let grown = splits.iter().filter(|_| grow).map(whole).collect::<Result<Vec<_>>>()?;
    let frame = Frame::new(rows, grid.gammas.iter().copied().fold(0.0, f64::max));
    let count = grid.gammas.len() * splits.len();
    let tabulate = count >= JOBS_FOR_TABLE && (1..=params.cache_bytes).contains(&Distances::bytes(rows.len()));
    let distances = tabulate.then(|| Distances::new(&frame, rows)).transpose()?;
    let lanes = if tabulate { rayon::current_num_threads() } else { CACHED_JOBS.min(count) };
    let start = |number: usize| {
        let (rate, split) = (rate(grid.gammas[number / splits.len()]), number % splits.len());
        let source: Box<dyn Source> = match &distances {
            Some(distances) => Box::new(Tabulated { distances, rate }),
            None => Box::new(Computed::new(rows, &frame, rate, params.cache_bytes / lanes)),
        };
        let costs = params.class_weights.map(|weight| weight * grid.costs[0]);
        let solver = Solver::new(source, labels, &members[split], costs, params.tolerance, params.shrinking);
        Job {
            number,
            solver,
            costs: &grid.costs,
            test: if grow { &[] } else { &splits[split].test },
            grown: grown.get(split),
            results: Vec::new(),
        }
    };
    let queue = Mutex::new(Queue { started: 0, paused: VecDeque::new(), finished: Vec::new() });
    let lock = || queue.lock().expect("no job panics while it holds the queue");
    let mut reported = 0.0;
    while lock().finished.len() < count {
        let deadline = Instant::now() + SLICE;
        let lane = |_| {
            while Instant::now() < deadline {
                let Some(mut job) = lock().next(count, start) else { return };
                if job.run(deadline, &keep) {
                    lock().finished.push((job.number, job.results));
                } else {
                    lock().paused.push_back(job);
                }
            }
        };
        // Even a single lane runs inside the pool, where each of its parallel steps is cheaper to start.
        rayon::scope(|_| (0..lanes).into_par_iter().for_each(lane));
        reported = (lock().jobs_done() / count as f64).max(reported);
        if progress(reported).is_break() {
            return Err(Error::Cancelled);
        }
    }
    let mut finished = std::mem::take(&mut lock().finished);
    finished.sort_unstable_by_key(|&(number, _)| number);
    Ok(finished.into_iter().map(|(_, results)| results).collect())
}

/// The split's training rows, ascending.
fn checked_members(split: &Split, rows: usize) -> Result<Vec<usize>> {
    let mut members = split.train.clone();
    members.sort_unstable();
    let repeated = members.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| &pair[0]);
    match repeated.or_else(|| members.iter().chain(&split.test).find(|&&row| row >= rows)) {
        Some(&row) => Err(Error::Row(row)),
        None => Ok(members),
    }
}

struct Queue<'a, T> {
    started: usize,
    paused: VecDeque<Job<'a, T>>,
    finished: Vec<(usize, Vec<T>)>,
}

impl<'a, T> Queue<'a, T> {
    /// A paused job, or failing that a new one: so no more are alive than there are lanes.
    fn next(&mut self, count: usize, start: impl Fn(usize) -> Job<'a, T>) -> Option<Job<'a, T>> {
        self.paused.pop_front().or_else(|| {
            let number = (self.started < count).then_some(self.started)?;
            self.started += 1;
            Some(start(number))
        })
    }

    fn jobs_done(&self) -> f64 {
        let steps = |job: &Job<T>| (job.costs.len() + usize::from(job.grown.is_some())) as f64;
        let share = |job: &Job<T>| (job.results.len() as f64 + job.solver.share_done()) / steps(job);
        self.finished.len() as f64 + self.paused.iter().map(share).sum::<f64>()
    }
}

struct Job<'a, T> {
    number: usize,
    solver: Solver<'a>,
    costs: &'a [f64],
    test: &'a [usize],
    /// The rows to train on after the last cost.
    grown: Option<&'a Vec<usize>>,
    results: Vec<T>,
}

impl<T> Job<'_, T> {
    /// Works until `deadline`, and says whether the job is finished.
    fn run(&mut self, deadline: Instant, keep: impl Fn(Solution, Vec<f64>) -> T) -> bool {
        loop {
            if self.solver.step() {
                let solution = self.solver.solution();
                let values = self.solver.decision_values(&solution, self.test);
                self.results.push(keep(solution, values));
                match (&self.costs[self.results.len() - 1..], self.grown) {
                    ([last, next, ..], _) => self.solver.raise_costs(next / last),
                    ([_], Some(members)) => self.solver.grow(members),
                    _ => return true,
                }
            }
            if Instant::now() >= deadline {
                return false;
            }
        }
    }
}
