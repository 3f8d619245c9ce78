//! The fits of R's mfp 1.5.4.1 on six public data sets, visit by visit.

use std::{fs, path::Path};

use betaturn_fpreg::{Degree, Mfp, Variable};
use ndarray::{Array2, s};
use serde_json::{Value, json};

/// Lists where `found` departs from `expected` by more than `tolerance`, relative to numbers above 1.
fn differences(place: &str, found: &Value, expected: &Value, tolerance: f64) -> Vec<String> {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            let tolerance = |key: &str| if key.starts_with("p_") { 1e-4 } else { tolerance };
            let field =
                |(key, value): (&String, _)| differences(&format!("{place}.{key}"), &found[key], value, tolerance(key));
            expected.iter().flat_map(field).collect()
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => (0..found.len())
            .flat_map(|at| differences(&format!("{place}[{at}]"), &found[at], &expected[at], tolerance))
            .collect(),
        _ => match found.as_f64().zip(expected.as_f64()) {
            Some((a, b)) if (a - b).abs() <= tolerance * b.abs().max(1.0) => Vec::new(),
            _ if found == expected => Vec::new(),
            _ => vec![format!("{place}: {found} is not {expected}")],
        },
    }
}

fn compare(path: &Path) -> Vec<String> {
    let reference: Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let table = fs::read_to_string(path.with_file_name(reference["csv"].as_str().unwrap())).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let cell = |row: usize, name: &str| rows[row + 1][rows[0].iter().position(|&key| key == name).unwrap()];
    let variable = |predictor: &Value| {
        let degree = Degree::from_df(predictor["df"].as_u64().unwrap() as usize).unwrap();
        Variable::new(predictor["name"].as_str().unwrap(), degree)
    };
    let variables: Vec<Variable> = reference["predictors"].as_array().unwrap().iter().map(variable).collect();
    let x: Array2<f64> = Array2::from_shape_fn((rows.len() - 1, variables.len()), |(row, column)| {
        cell(row, &variables[column].name).parse().unwrap()
    });
    let labels: Vec<bool> = (0..x.nrows()).map(|row| cell(row, "y") == "1").collect();
    let [select, alpha] = ["select", "alpha"].map(|key| reference[key].as_f64().unwrap());
    let model = Mfp { select, alpha, ..Mfp::default() }.fit(&variables, x.view(), &labels).unwrap();

    let mut found = json!(model.summary());
    found["fitted_first10"] = json!(model.predict(x.slice(s![..10, ..])).unwrap());
    // R takes its standard errors from the last iteration but one.
    let tolerances = [
        ("variables", 1e-12),
        ("deviance", 1e-8),
        ("deviance_table", 1e-8),
        ("steps", 1e-6),
        ("coefficients", 1e-3),
        ("fitted_first10", 1e-6),
    ];
    let name = path.file_name().unwrap().display();
    let compare = |(key, tolerance)| differences(&format!("{name} {key}"), &found[key], &reference[key], tolerance);
    tolerances.into_iter().flat_map(compare).chain(model.warnings()).collect()
}

#[test]
fn all_fits_match_r() {
    let Ok(folder) = fs::read_dir("../../../shared/mfp") else {
        return eprintln!("skipped: R's reference fits are absent");
    };
    let paths = folder.map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect();
    assert_eq!(paths.len(), 14);
    let differences: Vec<String> = paths.iter().flat_map(|path| compare(path)).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
