//! Helices and strands from the pattern of hydrogen bonds, as DSSP's letters H, G, I, E and B.

use std::{collections::HashMap, ops::RangeInclusive};

use crate::{backbone::Unit, bonds::Bonds};

const NONE: u8 = b' ';

/// Consecutive bridges between two stretches of chain, of which `first` comes earlier.
struct Ladder {
    is_parallel: bool,
    first: RangeInclusive<usize>,
    second: RangeInclusive<usize>,
}

struct Pattern<'a> {
    bonds: &'a Bonds,
    /// The number of each residue's unbroken stretch.
    stretches: Vec<usize>,
}

/// Each residue's state; a space where it is in neither a helix nor a strand.
pub(crate) fn states(units: &[Unit<'_>], bonds: &Bonds) -> Vec<u8> {
    let stretches = units.iter().scan(0, |stretch, unit| {
        *stretch += usize::from(!unit.is_linked);
        Some(*stretch)
    });
    let pattern = Pattern { bonds, stretches: stretches.collect() };
    let mut states = vec![NONE; units.len()];
    for Ladder { first, second, .. } in pattern.join_bulges(pattern.ladders()) {
        let state = if first.start() < first.end() { b'E' } else { b'B' };
        first.chain(second).for_each(|index| states[index] = states[index].max(state));
    }
    // An α-helix overrides any state. The others need all their residues free, though π may displace α.
    for (pitch, state, yielding) in [(4, b'H', &b" HEB"[..]), (3, b'G', b" G"), (5, b'I', b" IH")] {
        let turns = |start: usize| pattern.is_unbroken(start, start + pitch) && bonds.joins(start + pitch, start);
        for start in (1..units.len()).filter(|&start| turns(start - 1) && turns(start)) {
            let helix = &mut states[start..start + pitch];
            if helix.iter().all(|state| yielding.contains(state)) {
                helix.fill(state);
            }
        }
    }
    states
}

impl Pattern<'_> {
    fn is_unbroken(&self, first: usize, last: usize) -> bool {
        self.stretches.get(last) == Some(&self.stretches[first])
    }

    /// Whether residues `i` and `j` form a parallel bridge, an antiparallel one, or neither.
    fn bridge(&self, i: usize, j: usize) -> Option<bool> {
        if i == 0 || j < i + 3 || !self.is_unbroken(i - 1, i + 1) || !self.is_unbroken(j - 1, j + 1) {
            return None;
        }
        let bond = |donor, acceptor| self.bonds.joins(donor, acceptor);
        let is_parallel = bond(i + 1, j) && bond(j, i - 1) || bond(j + 1, i) && bond(i, j - 1);
        let is_antiparallel = bond(i + 1, j - 1) && bond(j + 1, i - 1) || bond(i, j) && bond(j, i);
        (is_parallel || is_antiparallel).then_some(is_parallel)
    }

    /// The ladders, in the order of their first residues.
    fn ladders(&self) -> Vec<Ladder> {
        // Every bridge has a bond in one of these three places. A donor is never the first residue.
        let places =
            |(donor, acceptor): (usize, usize)| [(donor - 1, acceptor), (donor - 1, acceptor + 1), (donor, acceptor)];
        let mut pairs: Vec<_> = self.bonds.pairs().flat_map(places).map(|(a, b)| (a.min(b), a.max(b))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let (mut ladders, mut awaited) = (Vec::<Ladder>::new(), HashMap::new());
        for (i, j) in pairs {
            let Some(is_parallel) = self.bridge(i, j) else { continue };
            let rung = Ladder { is_parallel, first: i..=i, second: j..=j };
            let index: usize = awaited.remove(&(is_parallel, i, j)).unwrap_or(ladders.len());
            match ladders.get_mut(index) {
                Some(ladder) => ladder.absorb(&rung),
                None => ladders.push(rung),
            }
            awaited.insert((is_parallel, i + 1, if is_parallel { j + 1 } else { j - 1 }), index);
        }
        ladders
    }

    /// Joins ladders that are at most one residue apart on one strand, and four on the other.
    fn join_bulges(&self, ladders: Vec<Ladder>) -> Vec<Ladder> {
        let (mut open, mut closed) = (Vec::<Ladder>::new(), Vec::new());
        for next in ladders {
            closed.extend(open.extract_if(.., |ladder| ladder.first.end() + 6 <= *next.first.start()));
            match open.iter_mut().find(|ladder| self.is_bulge(ladder, &next)) {
                Some(ladder) => ladder.absorb(&next),
                None => open.push(next),
            }
        }
        closed.extend(open);
        closed
    }

    fn is_bulge(&self, ladder: &Ladder, next: &Ladder) -> bool {
        let step = |low: &RangeInclusive<usize>, high: &RangeInclusive<usize>| {
            high.start().checked_sub(*low.end()).filter(|_| self.is_unbroken(*low.start(), *high.end()))
        };
        let across =
            if next.is_parallel { step(&ladder.second, &next.second) } else { step(&next.second, &ladder.second) };
        ladder.is_parallel == next.is_parallel
            && matches!((step(&ladder.first, &next.first), across), (Some(1..3), Some(..6)) | (Some(1..6), Some(..3)))
    }
}

impl Ladder {
    fn absorb(&mut self, other: &Self) {
        for (own, added) in [(&mut self.first, &other.first), (&mut self.second, &other.second)] {
            *own = *own.start().min(added.start())..=*own.end().max(added.end());
        }
    }
}
