//! Whatever is done to a file, it is read consistently or refused. `PROPTEST_CASES` makes this a longer fuzzing run.

use betaturn_structure::{Structure, with_b_factors};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

use crate::{HAIRPIN, atoms, hairpin_cif};

const PIECES: [&str; 16] =
    ["", " ", "\n", "\r", "'", "\n;", "#", "loop_ ", "_x.y ", "é", "-", "9e9", "nan", "!", "ENDMDL\n", "HETATM"];

fn hairpin_dssp() -> String {
    let row = |line: &str| {
        let place: String = line[30..54].split_whitespace().map(|value| format!("{value:>7.5}")).collect();
        format!("    1{:>5} A G  E{:86} -60.0 -30.0{place}\n", line[22..26].trim(), "")
    };
    format!("  #  RESIDUE AA STRUCTURE\n{}", String::from_iter(atoms().skip(1).step_by(4).map(row)))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_never_panic(format in 0..3_usize, edits in vec((any::<Index>(), 0..6_usize, 0..PIECES.len() + 8), 0..6)) {
        let mut bytes = [HAIRPIN.to_owned(), hairpin_cif("A"), hairpin_dssp()][format].clone().into_bytes();
        for &(place, length, piece) in &edits {
            let start = place.index(bytes.len());
            let piece = PIECES.get(piece).map_or_else(|| vec![b'0' + piece as u8 % 10; length], |piece| piece.bytes().collect());
            bytes.splice(start..bytes.len().min(start + length), piece);
        }
        let text = String::from_utf8_lossy(&bytes);
        let structure = Structure::parse(&text, "x");
        prop_assert!(structure.is_ok() || !edits.is_empty());
        for chain in structure.iter().flat_map(|structure| &structure.chains) {
            prop_assert_eq!((chain.annotation.check(), chain.residues.len()), (Ok(()), chain.annotation.sequence.len()));
            if let Ok(copy) = with_b_factors(&text, &[(chain, &vec![0.5; chain.residues.len()])]) {
                prop_assert_eq!(copy.lines().count(), text.lines().count());
            }
        }
    }
}
