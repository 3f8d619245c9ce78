//! PSSMs in each dialect, and profiles from alignments.

use betaturn_chain::{AMINO_ACIDS, amino_acid_index};
use betaturn_profile::{
    Source, is_profile,
    pssm::{Row, blosum62, parse_profiles, to_text},
};
use proptest::prelude::*;

use crate::{assert_refused, seeded, track};

const ALPHABETICAL: &str = "ACDEFGHIKLMNPQRSTVWY";

/// A matrix as psiblast writes it, with each score formatted by `cell`.
pub fn blast(sequence: &str, rows: &[Row], cell: fn(i8) -> String) -> String {
    let names: String = AMINO_ACIDS.iter().map(|&letter| format!("  {}", char::from(letter))).collect();
    let mut text = format!("\nLast position-specific scoring matrix computed\n         {names}{names}\n");
    for ((position, residue), row) in (1..).zip(sequence.chars()).zip(rows) {
        let scores: String = row.iter().map(|&score| cell(score)).collect();
        text += &format!("{position:>5} {residue}  {scores} {}  0.42 inf\n", " 100".repeat(20));
    }
    text + "\n      K   Lambda\nStandard Ungapped    0.1362     0.3194\n"
}

fn alphabetical<T: ToString>(row: &[T; 20]) -> String {
    ALPHABETICAL.bytes().map(|letter| format!("\t{}", row[amino_acid_index(letter).unwrap()].to_string())).collect()
}

pub fn mmseqs(key: usize, rows: &[Row]) -> String {
    let header = format!("Query profile of sequence {key}\nPos\tCns{}\n", alphabetical(&AMINO_ACIDS.map(char::from)));
    header + &rows.iter().enumerate().map(|(i, row)| format!("{i}\tW{}\n", alphabetical(row))).collect::<String>()
}

pub fn jpred(rows: &[Row]) -> String {
    let logistic = |&score: &i8| format!("{:.8} ", 1.0 / (1.0 + f64::from(-score).exp()));
    rows.iter().map(|row| row.iter().map(logistic).collect::<String>() + "\n").collect()
}

/// The model of a lone sequence.
pub fn hhm(sequence: &str) -> String {
    let mut text = format!("HHsearch 1.6\nNAME  model one\n#\nHMM{}\n", alphabetical(&AMINO_ACIDS.map(char::from)));
    for (position, residue) in (1..).zip(sequence.bytes()) {
        let emissions = alphabetical(&AMINO_ACIDS.map(|letter| if letter == residue { "0" } else { "*" }));
        text += &format!(
            "{} {position}{emissions}\t{position}\n   0\t*\t*\t*\t*\t*\t*\t1000\t0\t0\n\n",
            char::from(residue)
        );
    }
    text + "//\n"
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_dialect_gives_the_same_scores(
        residues in prop::collection::vec(("[A-Z]", prop::array::uniform20(-15_i8..=13)), 1..30),
    ) {
        let (sequence, rows): (String, Vec<Row>) = residues.into_iter().unzip();
        let wide = blast(&sequence, &rows, |score| format!("{score:>4}"));
        let touching = blast(&sequence, &rows, |score| format!("{score:>3}"));
        let pushed = blast(&sequence, &rows, |score| format!("{score:>2} "));
        for text in [wide.replace('\n', "\r\n"), touching, pushed, to_text(&sequence, &rows)] {
            prop_assert!(is_profile(text.as_bytes()));
            prop_assert_eq!(&track::<Row>(&text, &sequence).unwrap(), &rows);
            prop_assert_eq!(&parse_profiles(&text, "a").unwrap()[0].sequence, &sequence);
        }
        let unknown = "X".repeat(rows.len());
        prop_assert_eq!(&track::<Row>(&mmseqs(0, &rows), &unknown).unwrap(), &rows);
        prop_assert_eq!(&track::<Row>(&jpred(&rows), &unknown).unwrap(), &rows);
    }

    #[test]
    fn without_diversity_the_scores_are_blosum62(sequence in "[AC-IK-NP-TVWY]{1,40}") {
        let expected = blosum62(&sequence);
        prop_assert_eq!(&track::<Row>(&hhm(&sequence), &sequence).unwrap(), &expected);
        prop_assert_eq!(&track::<Row>(&format!(">a\n{sequence}\n>b\n{sequence}"), &sequence).unwrap(), &expected);
    }
}

#[test]
fn minus_infinity_is_the_lowest_score() {
    let text = blast("U", &[[-1; 20]], |_| " -I".to_owned());
    assert_eq!(track::<Row>(&text, "U").unwrap(), [[-16; 20]]);
}

#[test]
fn a_profile_of_another_sequence_is_refused() {
    let rows = blosum62("MKWC");
    let text = blast("MKWC", &rows, |score| format!("{score:>3}"));
    assert_eq!(track::<Row>(&text, "MOXU").unwrap(), rows);
    assert_refused(track::<Row>(&text, "MKFC"), "position 3 is W here but F in the sequence");
    assert_refused(track::<Row>(&text, "MKWCA"), "first differ at position 5");
    assert_refused(track::<Row>(&jpred(&rows), "DDDD"), "no better than chance");
    assert_refused(parse_profiles(&mmseqs(0, &rows), "a"), "does not spell out its sequence");
}

#[test]
fn a_lost_score_or_row_is_refused() {
    let text = blast("MKW", &blosum62("MKW"), |score| format!("{score:>3}"));
    assert_refused(track::<Row>(&text.replacen(" 11", "", 1), "MKW"), "line 6: expected 20 whole scores");
    assert_refused(track::<Row>(&text.replacen("3 W", "4 W", 1), "MKW"), "line 6: expected the next position");
    assert_refused(track::<Row>(hhm("MKW").trim_end_matches("//\n"), "MKW"), "to end in `//`");
    assert_refused(track::<Row>(&"0.05 ".repeat(20).replace("0.05", "0.08"), "M"), "found no profile");
}

#[test]
fn mmseqs_records_are_found_by_fit() {
    let source = Source::<Row>::from_text(mmseqs(0, &blosum62("MKWC")) + &mmseqs(1, &blosum62("DDGD"))).unwrap();
    assert_eq!(source.get("second", "DDGD").unwrap(), blosum62("DDGD"));
    assert_refused(source.get("third", "MK"), "no record is named `third`");
}

#[test]
fn the_three_layouts_of_an_alignment_agree() {
    let a3m = "#6\t1\n>ss_pred\nCCCCCC\n>q\nMKVLDE\n>a\nMRggIL-E\n>b\n--VFEw\nD\n>again\nMRIL-E\n";
    let fasta = ">b\n----vfewd\n>q\nMK--VLD-E\n>a\nMRGGIL--E\n";
    let stockholm =
        "# STOCKHOLM 1.0\n#=GF ID x\nq MK..V\na MRggI\nb --..V\n#=GC RF xx..x\n\nq LD.E\na L-.E\nb FEwD\n//\n";
    let rows = track::<Row>(a3m, "MKVLDE").unwrap();
    assert_eq!(track::<Row>(fasta, "MKVLDE").unwrap(), rows);
    assert_eq!(track::<Row>(stockholm, "MKVLDE").unwrap(), rows);
    let arginine = amino_acid_index(b'R').unwrap();
    assert!(rows[1][arginine] > blosum62("K")[0][arginine]);

    assert!(is_profile(stockholm.as_bytes()) && !is_profile(fasta.as_bytes()));
    assert_refused(track::<Row>(">q\nMKVLDE\n", "MKVLDE"), "single sequence");
    assert_refused(track::<Row>(">q\nMKVLDE\n>a\nMKVL\n", "MKVLDE"), "line 3: this sequence has 4 aligned columns");
}
