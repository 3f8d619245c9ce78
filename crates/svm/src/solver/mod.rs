//! The dual problem of C-SVC, solved a block of variables at a time.
//!
//! With βᵢ = yᵢαᵢ, the problem is to maximise Σ yᵢβᵢ − ½ Σ βᵢβⱼK(xᵢ, xⱼ) subject to Σ βᵢ = 0, with βᵢ in [0, C₊] for
//! positive rows and in [−C₋, 0] for negative ones. The slope along βᵢ is yᵢ − Σ βⱼK(xᵢ, xⱼ). As in LIBSVM, the solver
//! stops when no variable that can rise is steeper, by the tolerance, than one that can fall.
//!
//! A round takes some violators ([`selection`]), runs SMO on them ([`block`]), and updates the other slopes in one
//! matrix product.
//! Shrinking puts variables that press against a bound to sleep. They catch up on the net change when they wake.

mod block;
mod cache;
mod selection;
mod source;

use betaturn_kernel::Aligned;

use self::{block::Variable, selection::Selection, source::Change};
pub(crate) use self::{
    cache::Computed,
    source::{Distances, Source, Tabulated},
};
use crate::Solution;

/// A block is solved until its violation is this share of the whole problem's, or for so many iterations a variable.
const BLOCK_TOLERANCE: f64 = 0.15;
const BLOCK_ITERATIONS: u64 = 100;
/// A sweep's blocks violate less than the whole problem does, so their tolerance has this ceiling.
const SWEEP_TOLERANCE: f64 = 0.5;
/// Where the free variables do not fit in one block, the others will undo part of its step, so it oversteps.
const RELAXATION: f32 = 1.35;
/// Shrinking waits until one active variable in this many can sleep.
const SHRINK_SHARE: usize = 5;

/// Variables that went to sleep together.
struct Sleepers {
    rows: Vec<usize>,
    /// The variables that stayed awake, and their values then.
    awake: Vec<(usize, f64)>,
}

/// The steepest slope among the variables that can rise, and the shallowest among those that can fall.
#[derive(Clone, Copy)]
struct Extremes {
    top: f64,
    bottom: f64,
}

impl Extremes {
    fn gap(self) -> f64 {
        self.top - self.bottom
    }

    fn middle(self) -> f64 {
        match (self.top.is_finite(), self.bottom.is_finite()) {
            (true, true) => self.top.midpoint(self.bottom),
            (true, false) => self.top,
            (false, true) => self.bottom,
            (false, false) => 0.0,
        }
    }
}

/// One problem, part solved. Variables are numbered as the source's rows are; those outside the problem never move.
pub(crate) struct Solver<'a> {
    source: Box<dyn Source + 'a>,
    tolerance: f64,
    shrinking: bool,
    variables: Vec<Variable>,
    members: &'a [usize],
    active: Vec<usize>,
    sleepers: Vec<Sleepers>,
    selection: Selection,
    /// The last working set, and its kernel matrix.
    set: Vec<usize>,
    kernel: Aligned,
    iterations: u64,
    gap: f64,
}

impl<'a> Solver<'a> {
    /// Starts at zero. `members` ascend, and `costs` are for negative and positive rows.
    pub(crate) fn new(
        source: Box<dyn Source + 'a>,
        labels: &[bool],
        members: &'a [usize],
        costs: [f64; 2],
        tolerance: f64,
        shrinking: bool,
    ) -> Self {
        let variable = |&positive: &bool| match positive {
            true => Variable { value: 0.0, least: 0.0, most: costs[1], slope: 1.0 },
            false => Variable { value: 0.0, least: -costs[0], most: 0.0, slope: -1.0 },
        };
        Self {
            source,
            tolerance,
            shrinking,
            variables: labels.iter().map(variable).collect(),
            members,
            active: members.to_vec(),
            sleepers: Vec::new(),
            set: Vec::new(),
            selection: Selection::new(members.len(), members),
            kernel: Aligned::default(),
            iterations: 0,
            gap: 2.0,
        }
    }

    /// Runs one round, and says whether the problem is finished.
    pub(crate) fn step(&mut self) -> bool {
        let mut extremes = self.extremes();
        if extremes.gap() < self.tolerance && !self.sleepers.is_empty() {
            self.wake();
            extremes = self.extremes();
        }
        self.gap = extremes.gap();
        if self.gap < self.tolerance {
            return true;
        }
        if self.shrinking && self.source.gains_by_shrinking() {
            self.shrink(extremes);
        }
        // LIBSVM's limit is 100 iterations a row, or ten million. An iteration in a block does less.
        let limit = (1000 * self.members.len() as u64).max(100_000_000);
        if self.iterations < limit && self.improve(extremes) {
            return false;
        }
        self.wake();
        self.gap = self.extremes().gap();
        true
    }

    /// A rough share of the work that is done.
    pub(crate) fn share_done(&self) -> f64 {
        ((2.0 / self.gap).ln() / (2.0 / self.tolerance).ln()).clamp(0.0, 1.0).max(0.0)
    }

    /// Multiplies the costs of a finished problem by `ratio`, at least 1, and starts from its solution.
    pub(crate) fn raise_costs(&mut self, ratio: f64) {
        // The objective at tβ is t·linear − t²·quadratic/2, and the slopes there need no kernel values.
        let (linear, quadratic) = self.objective_terms();
        let scale = if linear > quadratic * (1.0 + ratio) / 2.0 { ratio } else { 1.0 };
        for &row in self.members {
            let variable = &mut self.variables[row];
            let label = label(variable);
            *variable = Variable {
                value: variable.value * scale,
                least: variable.least * ratio,
                most: variable.most * ratio,
                slope: label + (variable.slope - label) * scale,
            };
        }
        self.iterations = 0;
    }

    /// Adds rows to a finished problem, and starts from its solution. `members` ascend, and include the old ones.
    pub(crate) fn grow(&mut self, members: &'a [usize]) {
        let rows = Vec::from_iter(members.iter().copied().filter(|row| self.members.binary_search(row).is_err()));
        self.selection = Selection::new(members.len(), &rows);
        // The new rows have slept from the start.
        self.sleepers.push(Sleepers { rows, awake: self.members.iter().map(|&row| (row, 0.0)).collect() });
        (self.members, self.iterations, self.gap) = (members, 0, 2.0);
        self.wake();
    }

    /// The solution of a finished problem.
    pub(crate) fn solution(&self) -> Solution {
        let free = self.members.iter().map(|&row| &self.variables[row]).filter(|variable| variable.is_free());
        let (count, total) = free.fold((0_usize, 0.0), |(count, total), variable| (count + 1, total + variable.slope));
        let support: Vec<_> = self.members.iter().copied().filter(|&row| self.variables[row].value != 0.0).collect();
        let (linear, quadratic) = self.objective_terms();
        Solution {
            coefficients: support.iter().map(|&row| self.variables[row].value).collect(),
            bias: if count > 0 { total / count as f64 } else { self.extremes().middle() },
            summary: crate::Summary {
                objective: quadratic / 2.0 - linear,
                bounded: support.len() - count,
                iterations: self.iterations,
                converged: self.gap < self.tolerance,
            },
            support,
        }
    }

    /// The decision values of `solution` at the rows `queries`.
    pub(crate) fn decision_values(&self, solution: &Solution, queries: &[usize]) -> Vec<f64> {
        let changes = self.changes(solution.support.iter().map(|&row| (row, 0.0)));
        self.source.sums(&changes, queries).into_iter().map(|sum| sum + solution.bias).collect()
    }

    /// Σ yᵢβᵢ and Σ βᵢβⱼKᵢⱼ.
    fn objective_terms(&self) -> (f64, f64) {
        self.members.iter().map(|&row| &self.variables[row]).fold((0.0, 0.0), |(linear, quadratic), variable| {
            (linear + variable.value.abs(), quadratic + variable.value * (label(variable) - variable.slope))
        })
    }

    fn extremes(&self) -> Extremes {
        let (mut top, mut bottom) = (f64::NEG_INFINITY, f64::INFINITY);
        for variable in self.active.iter().map(|&row| &self.variables[row]) {
            top = if variable.can_rise() & (variable.slope > top) { variable.slope } else { top };
            bottom = if variable.can_fall() & (variable.slope < bottom) { variable.slope } else { bottom };
        }
        Extremes { top, bottom }
    }

    /// Solves a working set, and says whether another round can do more.
    fn improve(&mut self, extremes: Extremes) -> bool {
        let set = self.selection.next(&self.variables, &self.active, extremes);
        let is_sweeping = self.selection.is_sweeping();
        if set.is_empty() {
            return is_sweeping;
        }
        if set != self.set {
            let length = set.len().next_multiple_of(block::PADDING);
            self.kernel.resize(set.len() * length);
            self.source.block(&set, &mut self.kernel.chunks_exact_mut(length).collect::<Vec<_>>());
            self.set = set;
        }
        let mut block: Vec<Variable> = self.set.iter().map(|&row| self.variables[row]).collect();
        let tolerance = (BLOCK_TOLERANCE * extremes.gap())
            .min(if is_sweeping { SWEEP_TOLERANCE } else { f64::INFINITY })
            .max(0.9 * self.tolerance) as f32;
        let free = self.active.iter().filter(|&&row| self.variables[row].is_free()).count();
        let (relaxation, limit) =
            (if free > block.len() && !is_sweeping { RELAXATION } else { 1.0 }, BLOCK_ITERATIONS * block.len() as u64);
        self.iterations += block::solve(&mut block, &self.kernel, extremes.middle(), tolerance, relaxation, limit);
        let replace = |(&row, new): (&usize, Variable)| (row, std::mem::replace(&mut self.variables[row], new).value);
        let before: Vec<_> = self.set.iter().zip(block).map(replace).collect();
        let changes = self.changes(before);
        let sums = self.source.active_sums(&changes, &self.active);
        self.active.iter().zip(sums).for_each(|(&row, sum)| self.variables[row].slope -= sum);
        self.selection.review(&self.variables, &self.set, changes.len(), extremes.gap());
        is_sweeping || !changes.is_empty()
    }

    /// The changes to the listed variables since they had the listed values.
    fn changes(&self, before: impl IntoIterator<Item = (usize, f64)>) -> Vec<Change> {
        let change = |(row, value): (usize, f64)| {
            let variable = &self.variables[row];
            let amount = (variable.value - value) as f32;
            (amount != 0.0).then(|| Change { row, amount, is_free: variable.is_free() })
        };
        before.into_iter().filter_map(change).collect()
    }

    /// Puts the variables that could join no violating pair to sleep, once there are enough of them.
    fn shrink(&mut self, extremes: Extremes) {
        let sleepy = |row: &usize| {
            let variable = &self.variables[*row];
            (!variable.can_fall() & (variable.slope < extremes.bottom))
                | (!variable.can_rise() & (variable.slope > extremes.top))
        };
        if self.active.iter().filter(|row| sleepy(row)).count() * SHRINK_SHARE >= self.active.len() {
            let (rows, active): (Vec<usize>, Vec<usize>) = self.active.iter().copied().partition(sleepy);
            let awake = active.iter().map(|&row| (row, self.variables[row].value)).collect();
            self.sleepers.push(Sleepers { rows, awake });
            self.active = active;
        }
    }

    fn wake(&mut self) {
        for Sleepers { rows, awake } in std::mem::take(&mut self.sleepers) {
            let changes = self.changes(awake);
            let sums = self.source.sums(&changes, &rows);
            rows.iter().zip(sums).for_each(|(&row, sum)| self.variables[row].slope -= sum);
        }
        self.active = self.members.to_vec();
    }
}

fn label(variable: &Variable) -> f64 {
    if variable.most > 0.0 { 1.0 } else { -1.0 }
}
