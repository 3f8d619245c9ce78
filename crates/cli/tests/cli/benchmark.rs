//! The figures on bt426 that the docs report. A change that moves one must change the docs too.

use serde_json::Value;

use crate::support::Scratch;

/// Processors round differently, and that moves a threshold a little.
const MCC_TOLERANCE: f64 = 0.004;
const AUC_TOLERANCE: f64 = 0.002;

fn check(expected: &[(&str, f64, f64)]) {
    let scratch = Scratch::new();
    let methods = Vec::from_iter(expected.iter().map(|row| row.0)).join(",");
    scratch.run(&format!("cv fixtures/bt426 --pretrained --method {methods} -o out"));
    let results: Value = serde_json::from_str(&scratch.read("out/results.json")).unwrap();
    for (method, mcc, auc) in expected {
        let found = ["mcc", "auc"].map(|measure| results["methods"][method]["mean"][measure].as_f64().unwrap());
        assert!(
            (found[0] - mcc).abs() < MCC_TOLERANCE && (found[1] - auc).abs() < AUC_TOLERANCE,
            "{method}: {found:?}"
        );
    }
}

#[test]
fn methods_without_a_language_model_keep_their_figures() {
    check(&[
        ("hsvmlr", 0.434, 0.818),
        ("lr", 0.408, 0.807),
        ("lr-pssm", 0.351, 0.763),
        ("lr-shape", 0.434, 0.819),
        ("fsklr", 0.430, 0.821),
        ("fsklr-entropy", 0.430, 0.819),
        ("lrnn", 0.265, 0.707),
        ("fast", 0.388, 0.793),
    ]);
}

#[test]
#[ignore = "downloads ESM-2 650M and 150M"]
fn methods_with_a_language_model_keep_their_figures() {
    check(&[("esm", 0.643, 0.926), ("esm-small", 0.576, 0.899), ("hsvmlr-esm", 0.600, 0.895)]);
}

#[test]
fn the_built_in_secondary_structure_keeps_its_accuracy() {
    let table = Scratch::new().run("secondary score fixtures/bt426");
    let line = table.lines().find(|line| line.starts_with("Q3 ")).unwrap();
    assert!((line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() - 79.0).abs() < 0.15, "{table}");
}
