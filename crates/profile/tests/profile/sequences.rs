//! FASTA and BTEVAL.

use betaturn_profile::{MAX_RESIDUES, Result, bteval, fasta::Reader};
use proptest::prelude::*;

use crate::{assert_refused, seeded};

fn read(text: &str) -> Result<Vec<String>> {
    Reader::new(text.as_bytes(), "file").map(|record| record.map(|r| format!("{}={}", r.id, r.sequence))).collect()
}

#[test]
fn sequences_are_read_as_people_write_them() {
    assert_eq!(read("; note\n\n> a one\r\nmkV\r\nUXBZOJ*\r\n\r\n>b\nYNGK").unwrap(), ["a=MKVUXBZOJ", "b=YNGK"]);
    assert_eq!(read("ORIGIN\n  1 mkvla gsdef 10\n 11 hh\n//\n").unwrap(), ["file=MKVLAGSDEFHH"]);
    assert_eq!(read(">\nYNGK\n").unwrap(), ["file=YNGK"]);
}

#[test]
fn peptides_that_spell_bases_are_proteins() {
    for peptide in ["GATG", "ACGT", "CTGAGC", &"A".repeat(50), &"GA".repeat(50), &"GAGAGT".repeat(9)] {
        assert_eq!(read(peptide).unwrap(), [format!("file={peptide}")]);
    }
}

#[test]
fn faults_are_named_with_their_line() {
    assert_refused(read(">p\nMK\n>gene\natggcgtacgnnttaa\n"), "line 3: `gene` looks like DNA");
    assert_refused(read("AUGGCGUACGUUAA"), "DNA or RNA");
    assert_refused(read(">a\nMK\n>b\nMK\n>a x\nMV\n"), "line 5: the id `a` is used twice");
    assert_refused(read(">a\n>b\nMK\n"), "line 1: `a` has no residues");
    assert_refused(read("\n\n"), "found no sequence");
    assert_refused(read(">a\nMK*\nMK\n"), "line 3: the sequence goes on after the stop");
    assert_refused(read(">a\nMK--V\n"), "line 2: the sequence has gaps");
    assert_refused(read("seq1 MKV\n"), "'1' is not an amino acid");
    assert_refused(read("My proteins\n>a\nMKV\n"), "above the first");
    assert_refused(read("YNGK\nTYNGKT\n"), "separate sequences");
    assert_refused(read(">a\rMKV\r"), "carriage return");
    assert_eq!(read(&"M".repeat(MAX_RESIDUES)).unwrap().len(), 1);
    assert_refused(read(&"M".repeat(MAX_RESIDUES + 1)), "limit of 100000");
}

#[test]
fn bteval_is_three_lines_a_chain() {
    let text = ">1ah7\r\nTYNGKT\r\nnttttn\r\n\r\n>2\nmkv\nNNN\n";
    assert!(bteval::is_bteval(text) && !bteval::is_bteval(">a\nMKV\nMKV\n"));
    let chains = bteval::parse(text).unwrap();
    assert_eq!((chains[0].id.as_str(), &chains[0].turn[..]), ("1ah7", &[false, true, true, true, true, false][..]));
    assert_eq!(chains[1].sequence, "MKV");
    assert_refused(bteval::parse(">a\nMKV\nnn\n"), "line 3: there are 2 states for 3 residues");
    assert_refused(bteval::parse(">a\nMKV\n>b\nMKV\nnnn\n"), "line 3: expected a line of `t` and `n`");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn wrapping_case_and_numbers_change_nothing(
        sequences in prop::collection::vec("L[A-Z]{0,200}E", 1..5), width in 1..90_usize, numbered: bool,
    ) {
        let mut text = String::new();
        for (index, sequence) in sequences.iter().enumerate() {
            text += &format!(">s{index} about\n");
            for (line, letters) in sequence.as_bytes().chunks(width).enumerate() {
                let letters = String::from_utf8_lossy(letters);
                text += &if numbered { format!("{:>6} {}\r\n", line * width + 1, letters.to_lowercase()) } else { format!("{letters}\n") };
            }
        }
        let expected: Vec<_> = sequences.iter().enumerate().map(|(index, s)| format!("s{index}={s}")).collect();
        prop_assert_eq!(read(&text).unwrap(), expected);
    }
}
