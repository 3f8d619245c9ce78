//! Which variables a round works on.
//!
//! The worst violators are usually the best choice. Where the classes overlap much, though, they are all alike: a few
//! of them correct the rest, overshoot, and are undone later. Then a sweep takes the violators in random order, once,
//! and most go straight to their final bound.

use super::{Extremes, block::Variable};

/// The variables in a working set. Among few rows, a large set's own kernel matrix would cost more than it saves.
const LARGE_SET: usize = 1024;
const SMALL_SET: usize = 512;
const FEW_ROWS: usize = 8192;
/// A sweep passes over the variables whose slope is this near the free ones'.
const SWEEP_SLACK: f64 = 0.2;

#[derive(Default)]
pub(super) struct Selection {
    size: usize,
    /// The rows that no sweep has met, last first.
    unswept: Vec<usize>,
    is_sweeping: bool,
    /// The rows that the current set took in, and those of them that the next one keeps.
    newcomers: Vec<usize>,
    carried: Vec<usize>,
    /// The mean slope of the carried variables, which estimates the bias.
    level: f64,
}

impl Selection {
    /// For a problem of `members` rows, of which `fresh` are still at zero.
    pub(super) fn new(members: usize, fresh: &[usize]) -> Self {
        let mut unswept = fresh.to_vec();
        unswept.sort_unstable_by_key(|&row| scramble(row));
        Self { size: if members <= FEW_ROWS { SMALL_SET } else { LARGE_SET }, unswept, ..Self::default() }
    }

    pub(super) fn is_sweeping(&self) -> bool {
        self.is_sweeping
    }

    /// The next working set, ascending.
    pub(super) fn next(&mut self, variables: &[Variable], active: &[usize], extremes: Extremes) -> Vec<usize> {
        self.is_sweeping &= !self.unswept.is_empty() && active.len() > LARGE_SET;
        if active.len() <= LARGE_SET {
            self.newcomers.clear();
            return active.to_vec();
        }
        let mut set = std::mem::take(&mut self.carried);
        set.retain(|row| active.binary_search(row).is_ok());
        set.sort_unstable_by_key(|&row| scramble(row));
        set.truncate(self.size / 2);
        set.sort_unstable();
        let places = self.size - set.len();
        self.newcomers = if self.is_sweeping {
            self.sweep(variables, active, places)
        } else {
            worst(variables, active, &set, extremes, places)
        };
        set.extend(&self.newcomers);
        set.sort_unstable();
        set.dedup();
        set
    }

    /// Hears how the set fared: `changed` of its variables moved.
    pub(super) fn review(&mut self, variables: &[Variable], set: &[usize], changed: usize, gap: f64) {
        self.carried = self.newcomers.iter().copied().filter(|&row| variables[row].is_free()).collect();
        let free = Vec::from_iter(set.iter().map(|&row| variables[row]).filter(Variable::is_free));
        if !free.is_empty() {
            self.level = free.iter().map(|variable| variable.slope).sum::<f64>() / free.len() as f64;
        }
        // The gap starts at 2, so a larger one shows overshooting.
        self.is_sweeping |= 2 * changed < set.len() && gap > 2.0;
    }

    fn sweep(&mut self, variables: &[Variable], active: &[usize], places: usize) -> Vec<usize> {
        let violates = |row: &usize| {
            let (variable, pull) = (&variables[*row], variables[*row].slope - self.level);
            (variable.can_rise() && pull > SWEEP_SLACK || variable.can_fall() && pull < -SWEEP_SLACK)
                && active.binary_search(row).is_ok()
        };
        std::iter::from_fn(|| self.unswept.pop()).filter(violates).take(places).collect()
    }
}

/// The `places` worst violators outside `kept`, half that would rise and half that would fall.
fn worst(variables: &[Variable], active: &[usize], kept: &[usize], extremes: Extremes, places: usize) -> Vec<usize> {
    let (mut risers, mut fallers, mut kept) = (Vec::new(), Vec::new(), kept.iter().peekable());
    for &row in active {
        let variable = &variables[row];
        if kept.next_if_eq(&&row).is_none() {
            // Ties, as at the start, are broken at random, so that sorted data give no lopsided sets.
            let key = |lag: f64| (u64::from((lag as f32).to_bits()) << 32) | u64::from(scramble(row));
            if variable.can_rise() & (variable.slope > extremes.bottom) {
                risers.push((key(extremes.top - variable.slope), row));
            }
            if variable.can_fall() & (variable.slope < extremes.top) {
                fallers.push((key(variable.slope - extremes.bottom), row));
            }
        }
    }
    let for_risers = (places / 2).max(places.saturating_sub(fallers.len())).min(risers.len());
    let mut chosen = Vec::with_capacity(places);
    for (mut candidates, count) in [(risers, for_risers), (fallers, places - for_risers)] {
        if count < candidates.len() {
            candidates.select_nth_unstable_by_key(count, |candidate| candidate.0);
        }
        chosen.extend(candidates.iter().take(count).map(|candidate| candidate.1));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

/// A fixed shuffle of the rows, by Fibonacci hashing.
fn scramble(row: usize) -> u32 {
    (row as u32).wrapping_mul(0x9E37_79B9)
}
