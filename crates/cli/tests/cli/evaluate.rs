//! `betaturn evaluate`

use serde_json::{Value, json};

use crate::support::Scratch;

const LABELS: &str = r#"{"id":"a","sequence":"MYNGKW","turn":"nttttn","turns":[[1,"I'"]],"secondary":"CCCCCE"}
{"id":"=b","sequence":"ADELK","turn":"nnnnn","turns":[],"secondary":"HHHHH","breaks":[4]}
"#;
const PREDICTIONS: &str = r#"{"id":"=b","sequence":"ADELK","turn":"ttttn","turns":[[0,"I"]],"secondary":"CCCCH","probability":[0.6,0.6,0.6,0.6,0.1]}
{"id":"a","sequence":"MYNGKW","turn":"nttttn","turns":[[1,"I'"]],"secondary":"CCCCCE","probability":[0.1,0.6,0.9,0.9,0.9,0.1]}
"#;

fn evaluate(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.run(&format!("evaluate {arguments} --json"))).unwrap()
}

#[test]
fn measures_match_worked_values() {
    let scratch = Scratch::new();
    scratch.write("labels.jsonl", LABELS);
    scratch.write("predicted", PREDICTIONS);
    let scores = evaluate(&scratch, "predicted .");
    for (path, expected) in [
        ("/q_total/estimate", 7.0 / 11.0),
        ("/q_predicted/estimate", 0.5),
        ("/q_observed/estimate", 1.0),
        ("/mcc/estimate", 12.0 / 672_f64.sqrt()),
        ("/auc/estimate", 26.0 / 28.0),
        ("/q3/estimate", 7.0 / 11.0),
        ("/turn_types/0/mcc/estimate", 2.0 / 12_f64.sqrt()),
        ("/turn_types/2/mcc/estimate", 1.0),
        ("/calibration/brier", 1.66 / 11.0),
    ] {
        assert!((scores.pointer(path).and_then(Value::as_f64).unwrap() - expected).abs() < 1e-6, "{path}");
    }
    assert_eq!(evaluate(&scratch, "predicted . --threshold 0.9")["confusion"]["false_positives"], 0);
    assert_eq!(evaluate(&scratch, "labels.jsonl .")["auc"], json!(null));
    assert!(scratch.run("evaluate predicted .").contains("MCC         0.463 ("));
}

#[test]
fn both_formats_of_predict_score_alike() {
    let scratch = Scratch::new();
    scratch.write("labels.jsonl", LABELS);
    scratch.write("in.fasta", ">=b\nADELK\n>renamed\nMYNGKW\n");
    let [tsv, jsonl] = ["tsv", "jsonl"].map(|format| {
        scratch.run(&format!("predict in.fasta --model fast --format {format} -o out"));
        evaluate(&scratch, "out labels.jsonl")
    });
    assert_eq!((&tsv["chains"], &tsv), (&json!(2), &jsonl));
}

#[test]
fn mismatches_are_named() {
    let scratch = Scratch::new();
    scratch.write("labels.jsonl", LABELS);
    for (predicted, status, message) in [
        (PREDICTIONS.replace("MYNGKW", "MYDGKW"), 1, "`a` differs at position 3"),
        (PREDICTIONS.repeat(2), 1, "predicted twice"),
        (PREDICTIONS.lines().take(1).collect(), 0, "no prediction for a"),
        ("id\tposition\tresidue\tturn\na\t1\tM\tn\na\t3\tN\tt\n".into(), 1, "line 3: expected position 2"),
        ("id\tposition\tresidue\tturn\nz\t1\tM\tn\n".into(), 1, "no id or sequence is in both"),
    ] {
        scratch.write("predicted", predicted);
        let found = scratch.fail("evaluate predicted labels.jsonl", status);
        assert!(found.contains(message), "{found}");
    }
}
