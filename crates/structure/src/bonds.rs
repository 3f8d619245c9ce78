//! Backbone hydrogen bonds, by Kabsch and Sander's electrostatic energy (Biopolymers 22, 1983).

use crate::{Error, backbone::Unit, geometry::Point};

/// Residues whose Cα atoms are further apart cannot bond. It is also the side of the cells that they are sorted into.
const REACH: f32 = 9.0;
/// A protein has about six residues in a cell. The limit keeps the search linear.
const MOST_IN_A_CELL: usize = 300;
/// 0.42 e × 0.20 e × 332, for kcal/mol.
const COUPLING: f32 = 27.888;
const WEAKEST: f32 = -0.5;

/// For each residue, the two carbonyls to which its N–H bonds most strongly.
pub(crate) struct Bonds(Vec<[Option<usize>; 2]>);

impl Bonds {
    pub fn find(units: &[Unit<'_>]) -> Result<Self, Error> {
        let place = |(index, unit): (usize, &Unit<'_>)| {
            (unit.alpha.0.map(|value| (value / REACH).floor() as i32), (index, unit.alpha))
        };
        let mut sorted = Vec::from_iter(units.iter().enumerate().map(place));
        sorted.sort_unstable_by_key(|&(cell, (index, _))| (cell, index));
        let cells = || sorted.chunk_by(|a, b| a.0 == b.0);
        if cells().any(|members| members.len() > MOST_IN_A_CELL) {
            return Err(Error::Crowded);
        }
        // A cell's neighbours lie in nine runs of `sorted`, whose starts only move on.
        let (mut bonds, mut near, mut starts) = (vec![[None; 2]; units.len()], Vec::new(), [0; 9]);
        for members in cells() {
            let [x, y, z] = members[0].0;
            near.clear();
            for (run, start) in (0..).zip(&mut starts) {
                let (x, y) = (x + run / 3 - 1, y + run % 3 - 1);
                *start += sorted[*start..].iter().take_while(|entry| entry.0 < [x, y, z - 1]).count();
                near.extend(sorted[*start..].iter().take_while(|entry| entry.0 <= [x, y, z + 1]).map(|entry| entry.1));
            }
            members.iter().for_each(|&(_, (donor, _))| bonds[donor] = acceptors(units, donor, &near));
        }
        Ok(Self(bonds))
    }

    /// Whether the N–H of `donor` bonds to the C=O of `acceptor`.
    pub fn joins(&self, donor: usize, acceptor: usize) -> bool {
        self.0[donor].contains(&Some(acceptor))
    }

    /// Every donor and acceptor.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(|(donor, own)| own.iter().flatten().map(move |&acceptor| (donor, acceptor)))
    }
}

fn acceptors(units: &[Unit<'_>], donor: usize, near: &[(usize, Point)]) -> [Option<usize>; 2] {
    let unit = &units[donor];
    // Proline has no hydrogen, and without a residue before it the hydrogen cannot be placed.
    if unit.letter == b'P' || !unit.is_linked {
        return [None; 2];
    }
    let carbonyl = units[donor - 1].c - units[donor - 1].o;
    let hydrogen = unit.n + carbonyl * carbonyl.length().recip();
    let mut best = [(WEAKEST, None); 2];
    for &(acceptor, alpha) in near {
        let apart = alpha - unit.alpha;
        if apart.dot(apart) < REACH * REACH && acceptor != donor && acceptor + 1 != donor {
            let Unit { c, o, .. } = units[acceptor];
            let pull = |atom: Point| atom.distance(c).recip() - atom.distance(o).recip();
            let energy = (1000.0 * COUPLING * (pull(hydrogen) - pull(unit.n))).round() / 1000.0;
            if energy < best[1].0 {
                best[1] = (energy, Some(acceptor));
                best.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
    }
    best.map(|(_, acceptor)| acceptor)
}
