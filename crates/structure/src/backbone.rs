//! From atoms to residues: the first model's amino acids that have N, CA, C and O, each in one location.

use std::{collections::HashMap, ops::ControlFlow};

use crate::{
    Error, MAX_ATOMS, Omission,
    formats::{Atom, Format, Header, Label, cif, pdb, point},
    geometry::Point,
    names::{backbone_slot, residue_letter},
};

/// Kabsch and Sander's longest peptide bond.
const PEPTIDE_BOND: f32 = 2.5;
/// No real residue has more backbone atoms in all its locations.
const MOST_PLACEMENTS: usize = 256;

/// A residue's backbone.
pub(crate) struct Unit<'a> {
    pub label: Label<'a>,
    pub letter: u8,
    pub n: Point,
    pub alpha: Point,
    pub c: Point,
    pub o: Point,
    /// Whether a peptide bond joins it to the residue before.
    pub is_linked: bool,
    pub plddt: Option<f32>,
    is_polymer: bool,
}

impl Unit<'_> {
    fn bonds_to(&self, next: &Self) -> bool {
        self.label.chain == next.label.chain && self.c.distance(next.n) <= PEPTIDE_BOND
    }
}

/// A backbone atom in one of its locations.
struct Placement<'a> {
    slot: usize,
    residue: &'a str,
    location: &'a str,
    occupancy: f32,
    b_factor: Option<f32>,
    point: Point,
}

/// The backbone atoms that share a label.
struct Group<'a> {
    label: Label<'a>,
    is_polymer: bool,
    placements: Vec<Placement<'a>>,
}

/// The residues, chain by chain in the order of the file, and what was left out.
pub(crate) fn read(text: &str, format: Format) -> Result<(Vec<Unit<'_>>, Vec<Omission>), Error> {
    let (mut groups, header) = gather(text, format)?;
    let mut ranks = HashMap::new();
    for group in &groups {
        let rank = ranks.len();
        ranks.entry(group.label.chain).or_insert(rank);
    }
    groups.sort_by_cached_key(|group| ranks[group.label.chain]);
    let has_plddt = !header.is_experimental && (header.is_predicted || looks_like_plddt(&groups));
    let parents: HashMap<_, _> = header.parents.into_iter().collect();
    let letter = |name: &str| residue_letter(name).or_else(|| residue_letter(parents.get(name)?));

    let (mut units, mut omissions) = (Vec::new(), Vec::new());
    for chain in groups.chunk_by(|a, b| a.label.chain == b.label.chain) {
        let (mut whole, mut incomplete) = (Vec::new(), 0);
        for group in chain {
            let main = group.main_placement();
            match group.unit(main, letter(main.residue).unwrap_or(b'X'), has_plddt) {
                Some(unit) => whole.push(unit),
                None => incomplete += usize::from(group.is_polymer && letter(main.residue).is_some()),
            }
        }
        let before = units.len();
        append_chain(whole, &mut units);
        if incomplete > 0 {
            let chain = chain[0].label.chain.to_owned();
            omissions.push(Omission { chain, residues: incomplete, is_whole_chain: units.len() == before });
        }
    }
    Ok((units, omissions))
}

/// Links a chain's residues, and drops the free ligands that have a backbone's atom names.
fn append_chain<'a>(chain: Vec<Unit<'a>>, units: &mut Vec<Unit<'a>>) {
    let bonds: Vec<bool> = chain.windows(2).map(|pair| pair[0].bonds_to(&pair[1])).collect();
    for (index, mut unit) in chain.into_iter().enumerate() {
        unit.is_linked = index > 0 && bonds[index - 1];
        if unit.is_polymer || unit.is_linked || bonds.get(index) == Some(&true) {
            units.push(unit);
        }
    }
}

fn gather<'a>(text: &'a str, format: Format) -> Result<(Vec<Group<'a>>, Header<'a>), Error> {
    let (mut groups, mut latest, mut atoms) = (Vec::<Group<'a>>::new(), HashMap::new(), 0);
    let mut visit = |atom: Atom<'a>| {
        if !atom.is_in_first_model {
            // An mmCIF table need not be sorted by model.
            return Ok(if format == Format::Pdb { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
        }
        atoms += 1;
        if atoms > MAX_ATOMS {
            return Err(Error::TooManyAtoms);
        }
        let Some(slot) = backbone_slot(atom.name) else { return Ok(ControlFlow::Continue(())) };
        let placement = Placement {
            slot,
            residue: atom.residue,
            location: atom.location,
            occupancy: atom.occupancy.parse().unwrap_or(1.0),
            b_factor: atom.b_factor.and_then(|range| text[range].trim().parse().ok()),
            point: point(atom.coordinates, text, atom.offset)?,
        };
        // Simulations number each chain from 1, so a label may come again for another residue.
        let last = groups.len().checked_sub(1).filter(|&last| groups[last].label == atom.label);
        let known = last.or_else(|| latest.get(&atom.label).copied());
        let index = known.filter(|&index| groups[index].takes(&placement, last.is_some())).unwrap_or_else(|| {
            let is_polymer = atom.is_polymer || atom.residue == "MSE";
            groups.push(Group { label: atom.label, is_polymer, placements: Vec::with_capacity(4) });
            latest.insert(atom.label, groups.len() - 1);
            groups.len() - 1
        });
        if groups[index].placements.len() < MOST_PLACEMENTS {
            groups[index].placements.push(placement);
        }
        Ok(ControlFlow::Continue(()))
    };
    let header = if format == Format::Cif { cif::read(text, &mut visit) } else { pdb::read(text, &mut visit) }?;
    if atoms == 0 { Err(Error::NoAtoms) } else { Ok((groups, header)) }
}

impl<'a> Group<'a> {
    /// Whether an atom with this group's label belongs to it.
    fn takes(&self, atom: &Placement<'_>, is_latest: bool) -> bool {
        let is_new = !self.placements.iter().any(|own| own.slot == atom.slot && own.location == atom.location);
        let is_alike = self.placements.iter().any(|own| own.residue == atom.residue);
        if atom.location.is_empty() { is_alike && (is_new || is_latest) } else { is_new || is_latest }
    }

    /// An atom of the location with the highest occupancy; the first such.
    fn main_placement(&self) -> &Placement<'a> {
        let alternates = self.placements.iter().filter(|placement| !placement.location.is_empty());
        alternates
            .reduce(|best, next| if next.occupancy > best.occupancy { next } else { best })
            .unwrap_or(&self.placements[0])
    }

    fn unit(&self, main: &Placement<'_>, letter: u8, has_plddt: bool) -> Option<Unit<'a>> {
        let atom = |slot| {
            let candidates = self.placements.iter().filter(|placement| placement.slot == slot);
            candidates.min_by_key(|placement| placement.location != main.location)
        };
        let (n, alpha, c, o) = (atom(0)?.point, atom(1)?, atom(2)?.point, atom(3)?.point);
        let (plddt, is_polymer) = (alpha.b_factor.filter(|_| has_plddt), self.is_polymer);
        Some(Unit { label: self.label, letter, n, alpha: alpha.point, c, o, is_linked: false, plddt, is_polymer })
    }
}

/// ColabFold and AlphaFold 2 write no header. Their confidences vary along the chain but not within a residue.
fn looks_like_plddt(groups: &[Group<'_>]) -> bool {
    let value = |group: &Group<'_>| group.placements[0].b_factor;
    let is_confidence = |group: &Group<'_>| {
        value(group).is_some_and(|value| (0.0..=100.0).contains(&value))
            && group.placements.iter().all(|placement| placement.b_factor == value(group))
    };
    groups.iter().all(is_confidence) && groups.windows(2).any(|pair| value(&pair[0]) != value(&pair[1]))
}
