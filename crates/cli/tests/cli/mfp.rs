//! `betaturn mfp`

use serde_json::{Value, json};

use crate::support::Scratch;

/// At each of 40 doses, 50 trials whose log-odds of death are ln(dose / 10); `twice` is the dose doubled.
fn trial(separator: &str) -> String {
    let row = |row: usize| {
        let dose = row / 50 + 1;
        let dead = (row % 50) as f64 + 0.5 < 50.0 * dose as f64 / (dose as f64 + 10.0);
        format!("{dose},{},{}\n", 2 * dose, if dead { "dead" } else { "alive" })
    };
    format!("dose,twice,status\n{}", String::from_iter((0..2000).map(row))).replace(',', separator)
}

#[test]
fn a_logarithm_is_found_in_any_dialect() {
    let scratch = Scratch::new();
    scratch.write("clean.csv", trial(","));
    scratch.write("saved.csv", format!("\u{feff}Trial 7\r\n\r\n{}", trial(";").replace('\n', "\r\n")));
    let fit =
        |file: &str, rest: &str| scratch.run(&format!("mfp {file} --response status --event dead --fp dose {rest}"));
    let model: Value = serde_json::from_str(&fit("clean.csv", "--json")).unwrap();
    assert_eq!(
        model["variables"],
        json!([{"name": "dose", "shift": 0.0, "scale": 10.0, "df_final": 2, "powers": [0.0]}])
    );
    assert!((model["coefficients"][1]["estimate"].as_f64().unwrap() - 1.0).abs() < 0.02);
    assert!(fit("clean.csv", "").contains("ln(dose/10)"));
    assert_eq!(fit("saved.csv", ""), fit("clean.csv", ""));
}

#[test]
fn trouble_is_named() {
    let scratch = Scratch::new();
    scratch.write("a.csv", trial(",") + "NA,2,dead\n");
    let command = "mfp a.csv --response status --event dead --linear dose,twice";
    assert!(scratch.fail(command, 1).contains("a.csv: line 2002: `dose` has no value"));
    assert!(scratch.fail(&format!("{command} --drop-missing"), 0).contains("twice.1 is collinear with dose.1"));
    assert!(scratch.fail("mfp a.csv --response status --fp twice", 1).contains("--event"));
    assert!(scratch.fail("mfp a.csv --response status --fp twice --df 3", 2).contains("df must be"));
}
