//! Folders of files, and files of records.

use std::fs;

use betaturn_chain::{Letter, Secondary};
use betaturn_profile::{Source, file_stem};

use crate::assert_refused;

#[test]
fn a_folder_is_searched_by_id_and_never_left() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("tracks");
    fs::create_dir(&folder).unwrap();
    for (name, states) in [
        ("a.ss2", "HH"),
        ("a.txt", "CC"),
        ("NP_1.2.fasta.horiz", "HE"),
        ("P12345.ss2", "EE"),
        ("x_y.jnet", "EC"),
        ("bare", "CE"),
        ("../outside.ss2", "CH"),
    ] {
        fs::write(folder.join(name), format!("Pred: {states}\n  AA: MK\n")).unwrap();
    }
    let source = Source::<Secondary>::open(&folder).unwrap();
    let found = ["a", "NP_1.2", "sp|P12345|NAME_HUMAN", "x/y", "bare"].map(|id| source.get(id, "MK").unwrap());
    assert_eq!(found.map(|states| Secondary::spell(&states)), ["HH", "HE", "EE", "EC", "CE"]);

    assert_refused(source.get("NP_1", "MK"), "add a file such as `NP_1.ss2`");
    assert_refused(source.get("../outside", "MK"), "there is no secondary structure");
    assert_refused(source.get(root.path().join("outside").to_str().unwrap(), "MK"), "there is no secondary structure");
    assert_refused(source.get("a", "MR"), "a.ss2, line 1: position 2");
    assert_eq!(["../x", "-rf", "a.b|c"].map(file_stem), ["_._x", "_rf", "a.b_c"]);
}

#[test]
fn records_are_found_by_id_and_then_by_sequence() {
    let source = Source::<Secondary>::from_text(">a\nMKV\nHHH\n>b\nMKV\nEEE\n>c\nMRV\nCCC\n").unwrap();
    let found = [("b", "MKV"), ("other", "MRV")].map(|(id, sequence)| source.get(id, sequence).unwrap());
    assert_eq!(found.map(|states| Secondary::spell(&states)), ["EEE", "CCC"]);
    assert_refused(source.get("a", "MRV"), "position 2 is K");
    assert_refused(source.get("other", "WWW"), "no record is named `other`");
}
