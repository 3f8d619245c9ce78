//! Kernel values computed on demand, with a bounded cache of rows.
//!
//! The solver comes back to the free variables in turn, which would defeat least-recently-used eviction. So a row is
//! stored only when its variable is free, and stays until the variable reaches a bound. Other rows are not stored:
//! they are summed as they are made. Only on wide data do they take the slots that nothing else wants.

use rayon::prelude::*;

use super::{
    block::PADDING,
    source::{Arena, Change, Source, add_stored, gather},
};
use crate::{
    Rows,
    kernel::{Bank, Entry, Frame},
};

/// A cache of fewer rows than this is not worth its upkeep.
const LEAST_SLOTS: usize = 256;
/// With more features than this, a kernel value costs more to compute again than to store and pick out.
const WIDE_DIMENSION: usize = 256;

/// The source for a problem that has its memory to itself.
pub(crate) struct Computed<'a> {
    rows: Rows<'a>,
    frame: &'a Frame,
    rate: f32,
    bytes: usize,
    cache: Option<Cache>,
}

impl<'a> Computed<'a> {
    pub(crate) fn new(rows: Rows<'a>, frame: &'a Frame, rate: f32, bytes: usize) -> Self {
        Self { rows, frame, rate, bytes, cache: None }
    }

    fn is_wide(&self) -> bool {
        self.rows.dimension() > WIDE_DIMENSION
    }

    fn add_fresh(&self, changes: &[Change], columns: &[usize], sums: &mut [f64]) {
        // In parts, so that the packed rows take little memory.
        for changes in changes.chunks(2048) {
            let (indices, weights): (Vec<_>, Vec<_>) = changes.iter().map(|change| (change.row, change.amount)).unzip();
            Bank::new(self.frame, self.rows, &indices).add_sums(self.rate, &weights, self.rows, columns, sums);
        }
    }

    /// Makes the cache's columns `active`, or drops it if too few such rows fit.
    fn focus(&mut self, active: &[usize]) {
        if self.cache.as_ref().is_some_and(|cache| cache.columns == active) {
            return;
        }
        // A quarter of the memory at most holds the columns, packed. The rows get what the first columns leave.
        let packed = active.len() * (self.rows.dimension() + 2);
        let row_length = active.len().next_multiple_of(PADDING);
        let room = self.bytes / size_of::<f32>();
        let wanted = room.saturating_sub(packed).min(active.len() * row_length);
        if self.cache.as_mut().is_some_and(|cache| cache.narrow(active)) {
            return;
        }
        self.cache = None;
        if 4 * packed <= room && wanted / row_length >= LEAST_SLOTS.min(active.len()) {
            // Without the memory, the solver only runs more slowly.
            self.cache = Arena::new(wanted).ok().map(|arena| Cache::new(arena, active));
        }
    }
}

impl Source for Computed<'_> {
    fn block(&self, set: &[usize], outputs: &mut [&mut [f32]]) {
        let cache = self.cache.as_ref().filter(|_| self.is_wide());
        let cache = cache.and_then(|cache| Some((cache, cache.positions(set)?)));
        let (mut stored, mut missing, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        for (index, output) in outputs.iter_mut().enumerate() {
            match cache.as_ref().and_then(|(cache, positions)| Some((cache.row(positions[index])?, positions))) {
                Some((row, positions)) => stored.push((row, positions, output)),
                None => {
                    missing.push(set[index]);
                    gaps.push(&mut **output);
                }
            }
        }
        stored.par_iter_mut().with_min_len(32).for_each(|(row, positions, output)| gather(row, positions, output));
        if !missing.is_empty() {
            Bank::new(self.frame, self.rows, set).fill(Entry::Kernel(self.rate), self.rows, &missing, &mut gaps);
        }
    }

    fn sums(&self, changes: &[Change], columns: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; columns.len()];
        self.add_fresh(changes, columns, &mut sums);
        sums
    }

    /// While the cache holds every row that has moved, waking would compute again what shrinking threw away.
    fn gains_by_shrinking(&self) -> bool {
        let has_room = |cache: &Cache| cache.tenants.len() < cache.slots() || cache.slots() == cache.columns.len();
        !(self.is_wide() && self.cache.as_ref().is_some_and(has_room))
    }

    fn active_sums(&mut self, changes: &[Change], active: &[usize]) -> Vec<f64> {
        self.focus(active);
        let is_wide = self.is_wide();
        let Some(cache) = &mut self.cache else { return self.sums(changes, active) };
        let changed: Vec<usize> = changes.iter().map(|change| change.row).collect();
        let positions = cache.positions(&changed).expect("only active rows change");
        let admitted = cache.admit(changes, &positions, is_wide);
        cache.fill(&admitted, self.frame, self.rows, self.rate);
        let (mut terms, mut missing) = (Vec::new(), Vec::new());
        for (change, &position) in changes.iter().zip(&positions) {
            match cache.row(position) {
                Some(row) => terms.push((change.amount, row)),
                None => missing.push(*change),
            }
        }
        let mut sums = vec![0.0; active.len()];
        add_stored(&terms, None, &mut sums);
        self.add_fresh(&missing, active, &mut sums);
        sums
    }
}

/// The variable whose row a slot holds.
#[derive(Clone, Copy)]
struct Tenant {
    position: usize,
    is_free: bool,
}

/// Rows of the kernel matrix among `columns`. A position is an index into those.
struct Cache {
    arena: Arena,
    columns: Vec<usize>,
    packed: Option<Bank>,
    slot_of: Vec<Option<u32>>,
    tenants: Vec<Tenant>,
}

impl Cache {
    fn new(arena: Arena, columns: &[usize]) -> Self {
        Self { arena, columns: columns.to_vec(), packed: None, slot_of: vec![None; columns.len()], tenants: Vec::new() }
    }

    fn row_length(&self) -> usize {
        self.columns.len().next_multiple_of(PADDING)
    }

    fn slots(&self) -> usize {
        self.arena.values().len() / self.row_length()
    }

    /// The position of each of `rows`, if all have one.
    fn positions(&self, rows: &[usize]) -> Option<Vec<usize>> {
        rows.iter().map(|row| self.columns.binary_search(row).ok()).collect()
    }

    fn row(&self, position: usize) -> Option<&[f32]> {
        let length = self.row_length();
        Some(&self.arena.values()[self.slot_of[position]? as usize * length..][..length])
    }

    /// Gives slots to the free variables that lack one, while there are any, and returns those slots.
    fn admit(&mut self, changes: &[Change], positions: &[usize], is_wide: bool) -> Vec<usize> {
        let slots = self.slots();
        let mut spare: Vec<usize> = (0..self.tenants.len()).filter(|&slot| !self.tenants[slot].is_free).collect();
        spare.retain(|&slot| positions.binary_search(&self.tenants[slot].position).is_err());
        // While many variables still leap from bound to bound, the free ones seldom stay free.
        let settled = 3 * changes.iter().filter(|change| change.is_free).count() >= 2 * changes.len();
        let mut admitted = Vec::new();
        for (change, &position) in changes.iter().zip(positions) {
            let tenant = Tenant { position, is_free: change.is_free };
            if let Some(slot) = self.slot_of[position] {
                self.tenants[slot as usize] = tenant;
            } else if change.is_free && settled || is_wide && (change.is_free || self.tenants.len() < slots) {
                let slot = if self.tenants.len() < slots {
                    self.tenants.push(tenant);
                    self.tenants.len() - 1
                } else if let Some(slot) = spare.pop() {
                    self.slot_of[std::mem::replace(&mut self.tenants[slot], tenant).position] = None;
                    slot
                } else {
                    continue;
                };
                self.slot_of[position] = Some(slot as u32);
                admitted.push(slot);
            }
        }
        admitted.sort_unstable();
        admitted
    }

    /// Computes the rows of the ascending `slots`.
    fn fill(&mut self, slots: &[usize], frame: &Frame, rows: Rows<'_>, rate: f32) {
        if slots.is_empty() {
            return;
        }
        let wanted: Vec<usize> = slots.iter().map(|&slot| self.columns[self.tenants[slot].position]).collect();
        let length = self.row_length();
        let all = self.arena.values_mut().chunks_exact_mut(length).enumerate();
        let mut outputs: Vec<_> = all.filter_map(|(slot, row)| slots.binary_search(&slot).ok().map(|_| row)).collect();
        let packed = self.packed.get_or_insert_with(|| Bank::new(frame, rows, &self.columns));
        packed.fill(Entry::Kernel(rate), rows, &wanted, &mut outputs);
    }

    /// Keeps only the rows and columns of `active`. Fails if that has others.
    fn narrow(&mut self, active: &[usize]) -> bool {
        let Some(kept) = self.positions(active) else { return false };
        let (old_length, new_length) = (self.row_length(), active.len().next_multiple_of(PADDING));
        let renumber = |tenant: Tenant| Some(Tenant { position: kept.binary_search(&tenant.position).ok()?, ..tenant });
        let renumbered: Vec<_> = self.tenants.drain(..).map(renumber).collect();
        let values = self.arena.values_mut();
        values.par_chunks_exact_mut(old_length).zip(&renumbered).for_each(|(row, tenant)| {
            if tenant.is_some() {
                kept.iter().enumerate().for_each(|(new, &old)| row[new] = row[old]);
            }
        });
        self.slot_of = vec![None; active.len()];
        for (old_slot, tenant) in renumbered.into_iter().enumerate() {
            let (Some(tenant), slot) = (tenant, self.tenants.len()) else { continue };
            values.copy_within(old_slot * old_length..old_slot * old_length + new_length, slot * new_length);
            self.slot_of[tenant.position] = Some(slot as u32);
            self.tenants.push(tenant);
        }
        (self.columns, self.packed) = (active.to_vec(), None);
        true
    }
}
