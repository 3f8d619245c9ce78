//! A damaged file gives an error or a track that fits, and never a panic.

use betaturn_chain::{Secondary, Shape};
use betaturn_profile::{
    Track, bteval,
    fasta::Reader,
    pssm::{Row, blosum62, to_text},
};
use proptest::{prelude::*, sample::Index};

use crate::{profiles, seeded, states::layouts, track};

const SEQUENCE: &str = "MKVLDEWYNGKT";

fn files() -> Vec<String> {
    let rows = blosum62(SEQUENCE);
    let mut files = vec![
        to_text(SEQUENCE, &rows),
        profiles::mmseqs(0, &rows),
        profiles::jpred(&rows),
        profiles::hhm(SEQUENCE),
        format!(">q\n{SEQUENCE}\n>a\nMRggIL-EWYNG--\n"),
        format!("# STOCKHOLM 1.0\nq {SEQUENCE}\na MRIL-EWYNG--\n//\n"),
        format!(">q\n{SEQUENCE}\nnnnnnnnttttn\n"),
        "jnetpred:-,-,E,E,E,E,E,-,-,-,H,H,\n".to_owned(),
    ];
    files.extend(layouts(SEQUENCE, "CCEEEEECCCHH", "q3", 5));
    files.extend(layouts(SEQUENCE, "NRSSSSRSTTKN", "S8", 5));
    files
}

fn fits<T: Track>(text: &str) -> bool {
    track::<T>(text, SEQUENCE).map_or(true, |values| values.len() == SEQUENCE.len())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_edit_breaks_a_reader(
        text in prop::sample::select(files()),
        edits in prop::collection::vec((any::<Index>(), 0..12_usize, "[-A-Za-z0-9 \n>#:,./é]{0,3}"), 1..4),
    ) {
        let mut letters: Vec<char> = text.chars().collect();
        for (place, length, insertion) in edits {
            let start = place.index(letters.len() + 1);
            letters.splice(start..letters.len().min(start + length), insertion.chars());
        }
        let text: String = letters.into_iter().collect();
        prop_assert!(fits::<Row>(&text) && fits::<Secondary>(&text) && fits::<Shape>(&text));
        prop_assert!(bteval::parse(&text).iter().flatten().all(|chain| chain.check().is_ok()));
        let mut records = Reader::new(text.as_bytes(), "a").flatten();
        prop_assert!(records.all(|record| record.sequence.bytes().all(|letter| letter.is_ascii_uppercase())));
    }
}
