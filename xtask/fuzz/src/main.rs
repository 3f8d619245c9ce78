//! A coverage-guided fuzzer of every reader that we wrote. `cargo xtask fuzz` runs it.
//!
//! Each text goes to all of them, as a user's wrong file might. It must be refused, or give something consistent.

#![no_main]

use betaturn_chain::{Annotation, Secondary, Shape};
use betaturn_profile::{Track, bteval, fasta, pssm};
use betaturn_structure::{Structure, with_b_factors};
use betaturn_svm::libsvm::{Classifier, Data};

// The command is no library.
#[allow(dead_code)]
#[path = "../../../crates/cli/src/table.rs"]
mod table;

libfuzzer_sys::fuzz_target!(init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap(), |bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    sequences(&text);
    tracks::<pssm::Row>(&text);
    tracks::<Secondary>(&text);
    tracks::<Shape>(&text);
    structure(&text);
    libsvm(bytes);
    // The search for a header is slow, so only one seed's descendants meet it.
    if text.starts_with("title") && let Ok(table) = table::Table::parse(&text, &["y", "a"], &["b"]) {
        assert!(table.numbers(1).iter().flatten().all(|value| value.is_finite()));
    }
});

fn sequences(text: &str) {
    for record in fasta::Reader::new(text.as_bytes(), "a").map_while(Result::ok) {
        assert!(record.sequence.bytes().all(|letter| letter.is_ascii_uppercase()));
    }
    assert!(bteval::parse(text).iter().flatten().all(|chain| chain.check().is_ok()));
    _ = serde_json::from_str::<Annotation>(text).map(|chain| chain.check());
}

fn tracks<T: Track>(text: &str) {
    for entry in T::parse(text, None).into_iter().flatten() {
        assert!(entry.residues.is_empty() || entry.check(&entry.residues).is_ok());
    }
}

fn structure(text: &str) {
    for chain in Structure::parse(text, "x").iter().flat_map(|structure| &structure.chains) {
        assert_eq!((chain.annotation.check(), chain.residues.len()), (Ok(()), chain.annotation.sequence.len()));
        if let Ok(copy) = with_b_factors(text, &[(chain, &vec![0.5; chain.residues.len()])]) {
            assert_eq!(copy.lines().count(), text.lines().count());
        }
    }
}

fn libsvm(bytes: &[u8]) {
    if let Ok(data) = Data::read(bytes) {
        assert_eq!(data.points.len(), data.labels.len());
    }
    if let Ok(classifier) = Classifier::read(bytes) {
        let mut copy = Vec::new();
        classifier.write(&mut copy).unwrap();
        assert_eq!(Classifier::read(&copy[..]).unwrap().labels, classifier.labels);
        classifier.predict(&b"1 1:0.5 3:-2\n"[..]).into_iter().flatten().for_each(drop);
    }
}
