//! Secondary structure and shape strings in each layout.

use betaturn_chain::{Letter, Secondary, Shape};
use betaturn_profile::Source;
use proptest::prelude::*;

use crate::{assert_refused, seeded, track};

/// One prediction in each layout that suits both kinds of track. `label` names its column.
pub fn layouts(sequence: &str, states: &str, label: &str, width: usize) -> Vec<String> {
    let wrap = |text: &str| text.as_bytes().chunks(width).map(|l| String::from_utf8_lossy(l).into()).collect();
    let (residue_lines, state_lines): (Vec<String>, Vec<String>) = (wrap(sequence), wrap(states));
    let blocks = |block: &dyn Fn(usize, &str, &str, String) -> String| -> String {
        let pairs = residue_lines.iter().zip(&state_lines).enumerate();
        pairs.map(|(index, (a, s))| block(index * width + 1, a, s, "9".repeat(a.len()))).collect()
    };
    let rows = |row: &dyn Fn(usize, char, char) -> String| -> String {
        (1..).zip(sequence.chars().zip(states.chars())).map(|(n, (a, s))| row(n, a, s) + "\n").collect()
    };
    vec![
        format!(">p\n{sequence}\n{states}\n0.1 0.9\n"),
        format!(">p\n{}\n", states.to_lowercase()),
        format!(">p\n{}\n{}\n", residue_lines.join("\n"), state_lines.join("\n")),
        format!(
            ">p\n{}",
            blocks(&|n, a, s, conf| format!("{n:>4} {a} {}\n     {s}\n     {conf}\n\n", n + a.len() - 1))
        ),
        "# PSIPRED HFORMAT\n".to_owned()
            + &blocks(&|n, a, s, conf| format!("Conf: {conf}\nPred: {s}\n  AA: {a}\n  {n}\n")),
        "My results\n# PSIPRED VFORMAT\n\n".to_owned()
            + &rows(&|n, a, s| format!("{n:>4} {a} {s}   0.997  0.000  0.002")),
        rows(&|_, a, s| format!("{a}\t{s}")),
        format!("# SEQ {label} ASA\n") + &rows(&|n, a, s| format!("{n} {a} {s} 70.0")),
        format!("id, seq, n, rsa, {label}\n") + &rows(&|n, a, s| format!(">p, {a}, {n}, 0.5, {s}")),
        format!("\"\";residue;rsa;{label}\r\n") + &rows(&|n, a, s| format!("{};\"{a}\";0,5;{s}\r", n - 1)),
    ]
}

fn check<T: Letter + betaturn_profile::Track>(residues: Vec<(String, String)>, label: &str, width: usize) {
    let (sequence, states): (String, String) = residues.into_iter().unzip();
    for text in layouts(&sequence, &states, label, width) {
        let found = track::<T>(&text, &sequence).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(T::spell(&found), states, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn secondary_structure_survives_each_layout(
        residues in prop::collection::vec(("[A-Z]", "[HEC]"), 4..90), width in 10..70_usize,
    ) {
        check::<Secondary>(residues, "q3", width);
    }

    /// The residues here could all pass for shape letters.
    #[test]
    fn shapes_survive_each_layout(
        residues in prop::collection::vec(("[SRVKATGN]", "[SRUVKATGN]"), 4..90), width in 10..70_usize,
    ) {
        check::<Shape>(residues, "S8", width);
    }
}

#[test]
fn frag1d_has_both_tracks_and_its_own_letters() {
    let query = |id| format!("//BEGIN query 1, id = {id}\n# Num AA Sec ConfSec S8 ConfS8 S3 ConfS3\n");
    let text = query("a") + "1 M R 0.8 G 0.5 T 0.5\n2 K S 0.8 R 0.5 S 0.5\n//END\n";
    let text = text + &query("b") + "1 M H 0.8 A 0.5 H 0.5\n2 K H 0.8 K 0.5 H 0.5\n//END\n";
    let secondary = Source::<Secondary>::from_text(&text).unwrap();
    assert_eq!(["a", "b"].map(|id| Secondary::spell(&secondary.get(id, "MK").unwrap())), ["CE", "HH"]);
    assert_eq!(Shape::spell(&Source::from_text(text).unwrap().get("a", "MK").unwrap()), "GR");
}

#[test]
fn jpred_is_checked_by_length_or_by_its_query() {
    assert_eq!(Secondary::spell(&track("\njnetpred:-,E,H,\nJNETCONF:9,9,8,\n", "MKV").unwrap()), "CEH");
    assert_refused(track::<Secondary>("jnetpred:-,E,H,\n", "MKVL"), "first differ at position 4");
    assert_refused(track::<Secondary>("align1;QUERY:M,R,V,\njnetpred:-,E,H,\n", "MKV"), "position 2 is R");
}

#[test]
fn the_sequence_and_its_states_may_each_have_a_header() {
    let text = ">p\nMKVL\n>p structure\nCEEC\n>p confidence\n9889\n";
    assert_eq!(Secondary::spell(&track(text, "MKVL").unwrap()), "CEEC");
}

#[test]
fn faults_are_named_with_their_line() {
    assert_refused(track::<Secondary>("1 M C\n2 K Q\n3 V C\n", "MKV"), "line 2: expected secondary structure");
    assert_refused(track::<Secondary>("1 M C\n2 K\n3 V C\n", "MKV"), "line 2");
    assert_refused(track::<Secondary>(">p\nMKVL\nCEQC\n", "MKVL"), "line 3: expected secondary structure");
    assert_refused(track::<Secondary>("Pred: CEE\n  AA: MKVL\n", "MKVL"), "3 states for 4 residues");
    assert_refused(track::<Secondary>(">p\nMKVL\n", "MKVL"), "line 2: expected secondary structure");
    assert_refused(track::<Shape>("1 M C\n2 K H\n", "MK"), "line 1: expected a shape string");
    assert_refused(track::<Shape>("", "MK"), "found no shape string");
}
