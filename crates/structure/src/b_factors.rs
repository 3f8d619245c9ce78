//! A copy of a structure with other values in its B-factor column, for a viewer to colour by.

use std::{collections::HashMap, ops::ControlFlow};

use crate::{
    Chain, Error,
    formats::{Atom, Format, Label, cif, pdb},
};

/// `text` with each atom's B-factor replaced by its residue's value, or by 0 if `chains` give it none.
///
/// The chains were read from `text`, and each comes with a value for each residue. Nothing else in the file changes.
pub fn with_b_factors<'a>(text: &'a str, chains: &[(&'a Chain, &[f32])]) -> Result<String, Error> {
    // A label that a simulation has used for several residues has a value for each, taken in turn.
    let mut values = HashMap::<Label<'a>, (Vec<f32>, usize)>::new();
    for &(Chain { annotation, residues }, own) in chains {
        let chain = annotation.chain.as_deref().unwrap_or_default();
        for (residue, &value) in residues.iter().zip(own) {
            let label = Label { chain, number: &residue.number, insertion: &residue.insertion };
            values.entry(label).or_default().0.push(value);
        }
    }
    let format = Format::of(text).filter(|&format| format != Format::Dssp).ok_or(Error::NoBFactors)?;
    let (mut copy, mut copied, mut current) = (String::with_capacity(text.len()), 0, (None, String::new()));
    let mut visit = |atom: Atom<'a>| {
        if current.0.replace(atom.label) != Some(atom.label) {
            let is_water = ["HOH", "WAT", "SOL", "TIP3"].contains(&atom.residue);
            let found = values.get_mut(&atom.label).filter(|_| !is_water);
            let value = found.map_or(0.0, |(own, met)| own[std::mem::replace(met, *met + 1) % own.len()]);
            current.1 = if format == Format::Pdb { format!("{value:6.2}") } else { format!("{value:.3}") };
        }
        let place = atom.b_factor.ok_or(Error::NoBFactors)?;
        copy.push_str(&text[copied..place.start]);
        if format == Format::Pdb {
            copy.extend(std::iter::repeat_n(' ', atom.offset + pdb::B_FACTOR.start - place.start));
        }
        copy.push_str(&current.1);
        copied = place.end;
        Ok(ControlFlow::Continue(()))
    };
    if format == Format::Cif { cif::read(text, &mut visit) } else { pdb::read(text, &mut visit) }?;
    Ok(copy + &text[copied..])
}
