//! `assign` and `dataset`, and structures as the inputs of other commands.

use std::fs;

use serde_json::json;

use crate::support::{HAIRPIN, Scratch, repository};

fn hairpin() -> String {
    fs::read_to_string(repository().join(HAIRPIN)).unwrap()
}

#[test]
fn the_table_has_the_authors_numbers_and_the_angles() {
    let scratch = Scratch::new();
    scratch.write("x.pdb", hairpin().replace("ASN A   5 ", "ASN A  -4B"));
    let table = scratch.run("assign x.pdb");
    let cells = |line: usize| table.lines().nth(line).unwrap().split('\t');
    let cell = |line, name| cells(line).zip(cells(0)).find(|(_, header)| *header == name).unwrap().0;
    assert_eq!(
        ["id", "turn", "number", "insertion", "shape", "plddt"].map(|name| cell(5, name)),
        ["xA", "t", "-4", "B", "T", "NA"]
    );
    assert_eq!([cell(4, "turn_type"), cell(1, "phi"), cell(2, "omega").trim_start_matches('-')], ["I'", "NA", "180.0"]);
    assert!(scratch.fail("assign x.pdb --chain B", 1).contains("it has `A`"));
}

#[test]
fn a_bad_file_is_reported_and_the_rest_are_written() {
    let scratch = Scratch::new();
    for name in ["in/a/model.pdb", "in/b/model.pdb", "in/c.ent"] {
        scratch.write(name, hairpin());
    }
    scratch.write("in/broken.pdb", &hairpin()[..280]);
    let message = scratch.fail("assign in --format jsonl -o out.jsonl", 3);
    assert!(message.contains("broken.pdb: line 4") && message.contains("1 of 4 files"), "{message}");
    let ids = Vec::from_iter(scratch.read("out.jsonl").lines().map(|line| line.split('"').nth(3).unwrap().to_owned()));
    assert_eq!(ids, ["in/a/model.pdb_A", "in/b/model.pdb_A", "cA"]);
}

#[test]
fn a_structure_is_predicted_coloured_and_scored() {
    let scratch = Scratch::new();
    let table = scratch.run(&format!("predict {HAIRPIN} --model fast --b-factor copy.pdb --report page.html"));
    let probability: f32 = table.lines().nth(5).unwrap().split('\t').nth(3).unwrap().parse().unwrap();
    let copy = scratch.read("copy.pdb");
    let b_factor: f32 = copy.lines().find(|line| line.contains("CA  ASN")).unwrap()[60..66].trim().parse().unwrap();
    assert!((b_factor - probability).abs() < 0.006);
    assert!(scratch.read("page.html").contains(r#""secondary":"CEEECCEEEC""#));
    scratch.write("out.tsv", table);
    let scores: serde_json::Value =
        serde_json::from_str(&scratch.run(&format!("evaluate out.tsv {HAIRPIN} --json"))).unwrap();
    assert_eq!((&scores["residues"], &scores["auc"]["estimate"]), (&json!(10), &json!(1.0)));
    scratch.write("in.fasta", "TVYVNGKEYT");
    assert!(scratch.fail("predict in.fasta --model fast --b-factor other.pdb", 1).contains("PDB or mmCIF"));
}

#[test]
fn a_data_set_keeps_equal_chains_in_one_fold_and_can_be_trained_on() {
    let scratch = Scratch::new();
    let renamed =
        |name: &str| ["THR", "VAL", "TYR", "LYS", "GLU"].iter().fold(hairpin(), |text, own| text.replace(own, name));
    for (name, text) in [("a", hairpin()), ("b", renamed("ARG")), ("c", hairpin()), ("d", renamed("ASP"))] {
        scratch.write(&format!("in/{name}.pdb"), text);
    }
    scratch.write("db.fasta", ">a\nMKKTVYVNGKEYTVKAW\n");
    let has_blast = scratch.outside("makeblastdb -dbtype prot -in db.fasta").is_some();
    scratch.run(&format!("dataset in -o set {}", if has_blast { "--db db.fasta" } else { "" }));
    let labels = scratch.read("set/labels.jsonl");
    let folds = Vec::from_iter(
        labels.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["fold"].as_u64().unwrap()),
    );
    assert!(folds[0] == folds[2] && folds[0] != folds[1] && folds[1] != folds[3], "{folds:?}");
    scratch.run(&format!("train set --method {} -o own.model", if has_blast { "lr" } else { "fast" }));
}
