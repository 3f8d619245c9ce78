//! The PDB format's fixed columns.

use super::{Atom, Header, Label, Visitor, columns, lines, starts_with};
use crate::{Error, names::residue_letter};

/// Columns from 0.
pub(crate) const B_FACTOR: std::ops::Range<usize> = 60..66;
const COORDINATES_END: usize = 54;
const PREDICTORS: [&str; 7] = ["ALPHAFOLD", "COLABFOLD", "ESMFOLD", "OPENFOLD", "BOLTZ", "CHAI-1", "PLDDT"];

pub(crate) fn read<'a>(text: &'a str, visit: Visitor<'_, 'a>) -> Result<Header<'a>, Error> {
    let (mut header, mut has_atoms, mut is_in_first_model, mut chain) = (Header::default(), false, true, "");
    for (offset, line) in lines(text) {
        let indent = line.len() - line.trim_ascii_start().len();
        let (offset, line) = (offset + indent, &line[indent..]);
        let is = |record| starts_with(line, record);
        let is_polymer = is("ATOM") && !line[4..].starts_with(char::is_alphabetic);
        if is_polymer || is("HETATM") {
            if line.len() < COORDINATES_END || !line.is_ascii() {
                let problem = "the atom record is cut short or out of its columns; get the file again, or use mmCIF";
                return Err(Error::at(text, offset, problem));
            }
            let atom = Atom { is_in_first_model, is_polymer, ..atom(line, offset, chain) };
            (has_atoms, chain) = (true, atom.label.chain);
            if visit(atom)?.is_break() {
                break;
            }
        } else if is("ENDMDL") || is("MODEL ") || line.trim_end().eq_ignore_ascii_case("END") {
            is_in_first_model &= !has_atoms;
        } else if is("MODRES") {
            header.parents.push((columns(line, 12..15), columns(line, 24..27)));
        } else if is("EXPDTA") {
            header.is_experimental = !line.contains("THEORETICAL") && !line.contains("PREDICT");
        } else if is("HEADER") || is("TITLE") || is("REMARK") {
            let line = line.to_ascii_uppercase();
            header.is_predicted |= PREDICTORS.iter().any(|name| line.contains(name));
        }
    }
    Ok(header)
}

fn atom<'a>(line: &'a str, offset: usize, last_chain: &str) -> Atom<'a> {
    // Column 21 is officially blank. Simulation programs end a name there, and large complexes begin a chain id.
    let has_long_name = columns(line, 20..22) != last_chain
        && line.as_bytes()[20] != b' '
        && (residue_letter(columns(line, 17..21)).is_some() || residue_letter(columns(line, 17..20)).is_none());
    let chain_start = if has_long_name { 21 } else { 20 };
    // A fifth digit takes the place of the insertion code.
    let number_end = if line.as_bytes()[26].is_ascii_digit() { 27 } else { 26 };
    Atom {
        offset,
        is_in_first_model: true,
        is_polymer: true,
        label: Label {
            chain: columns(line, chain_start..22),
            number: columns(line, 22..number_end),
            insertion: columns(line, number_end..27),
        },
        residue: columns(line, 17..chain_start),
        name: columns(line, 12..16),
        location: columns(line, 16..17),
        coordinates: [30, 38, 46].map(|start| columns(line, start..start + 8)),
        occupancy: columns(line, COORDINATES_END..B_FACTOR.start),
        b_factor: Some(offset + B_FACTOR.start.min(line.len())..offset + B_FACTOR.end.min(line.len())),
    }
}
