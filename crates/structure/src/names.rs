//! What residues and backbone atoms are called, in the Protein Data Bank and by simulation programs.

use std::{collections::HashMap, sync::LazyLock};

/// Each letter's standard name, then its protonation states, common modifications and mirror image.
const RESIDUES: [(u8, &str); 25] = [
    (b'A', "ALA AIB ABA DAL AYA MAA ORN"),
    (b'R', "ARG ARN ARGN AGM CIR DAR 2MR"),
    (b'N', "ASN ASN1 MEN SNN DSG"),
    (b'D', "ASP ASH ASPH ASPP BFD PHD IAS BHD DAS"),
    (b'C', "CYS CYX CYM CYN CYS1 CYS2 CYSH CSO CSD CME OCS CSS CSX CAS CAF SMC SNC SCH YCM DCY"),
    (b'Q', "GLN MEQ DGN"),
    (b'E', "GLU GLH GLUH GLUP CGU PCA DGL"),
    (b'G', "GLY SAR GL3"),
    (b'H', "HIS HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH HIS1 HIC NEP MHS DHI"),
    (b'I', "ILE DIL"),
    (b'L', "LEU NLE MLE DLE"),
    (b'K', "LYS LYN LSN LYP LYSH LYSN MLY MLZ M3L ALY KCX LLP KPI DLY"),
    (b'M', "MET MSE FME CXM SME MHO OMT MED"),
    (b'F', "PHE PHI MEA DPN"),
    (b'P', "PRO HYP DPR"),
    (b'S', "SER SEP SAC OAS DSN"),
    (b'T', "THR TPO DTH"),
    (b'W', "TRP TRQ HTR DTR"),
    (b'Y', "TYR PTR TYS TPQ NIY IYR DTY"),
    (b'V', "VAL MVA DVA"),
    (b'U', "SEC"),
    (b'O', "PYL"),
    (b'B', "ASX"),
    (b'Z', "GLX"),
    (b'X', "UNK"),
];

/// The letter of an amino acid's name. Amber puts N or C before the name of a chain's first or last residue.
pub(crate) fn residue_letter(name: &str) -> Option<u8> {
    static LETTERS: LazyLock<HashMap<&str, u8>> = LazyLock::new(|| {
        RESIDUES.iter().flat_map(|&(letter, names)| names.split(' ').map(move |name| (name, letter))).collect()
    });
    let name = name.to_ascii_uppercase();
    LETTERS.get(&name[..]).or_else(|| LETTERS.get(name.strip_prefix(['N', 'C'])?)).copied()
}

/// An atom's place among N, CA, C and O. Simulation programs number the two oxygens at a chain's end.
pub(crate) fn backbone_slot(name: &str) -> Option<usize> {
    const SLOTS: [(&str, usize); 7] = [("N", 0), ("CA", 1), ("C", 2), ("O", 3), ("OT1", 3), ("OC1", 3), ("O1", 3)];
    SLOTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, slot)| slot)
}
