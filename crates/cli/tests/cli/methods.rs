//! Every method through `train`, `predict` and `cv`, and the model files of each format version.

use std::{fs, path::Path};

use betaturn_methods::Method;
use serde_json::Value;

use crate::support::{Scratch, floats, repository};

const PSSM: &str = "--pssm fixtures/bt426/pssm";
const PREDICT: &str = "predict fixtures/bt426/pssm/1cbn.pssm.gz --format jsonl --model";

/// A data set of bt426's first chains, in three folds.
pub fn small_set(chains: usize) -> Scratch {
    let scratch = Scratch::new();
    let labels = betaturn_files::read_text(&repository().join("fixtures/bt426/labels.jsonl.gz")).unwrap();
    let refold = |(index, line): (usize, &str)| {
        let mut chain: Value = serde_json::from_str(line).unwrap();
        chain["fold"] = (index % 3).into();
        format!("{chain}\n")
    };
    scratch.write("set/labels.jsonl", String::from_iter(labels.lines().take(chains).enumerate().map(refold)));
    scratch
}

#[test]
fn each_method_trains_the_same_model_on_any_threads_and_predicts_with_it() {
    let scratch = small_set(12);
    scratch.write("tiny.json", fs::read(repository().join("fixtures/models/fast.json")).unwrap());
    for method in Method::ALL.iter().filter(|method| !method.needs_language_model()) {
        let recipe = if *method == Method::Fast { "--recipe tiny.json" } else { "" };
        let [one, three] = [1, 3].map(|threads| {
            scratch.run(&format!("train set --method {method} {PSSM} {recipe} --threads {threads} -o own.model"));
            fs::read(scratch.path("own.model")).unwrap()
        });
        assert!(one == three, "{method} depends on the threads");
        // Crambin's helix against the turn after it.
        let probability = floats(&scratch.lines(&format!("{PREDICT} own.model"))[0]["probability"]);
        assert!(probability[18] > probability[13], "{method}: {probability:?}");
    }
}

#[test]
fn cv_writes_results_that_evaluate_confirms() {
    let scratch = small_set(24);
    let printed = scratch.run(&format!("cv set --method hsvmlr,hsvmlr-central,lrnn {PSSM} --note <b>mine -o out"));
    assert!(
        ["fold 2", "mean", "published: H-SVM-LR on BT426", "<b>mine"].iter().all(|text| printed.contains(text)),
        "{printed}"
    );
    let results: Value = serde_json::from_str(&scratch.read("out/results.json")).unwrap();
    let scores: Value = serde_json::from_str(&scratch.run("evaluate out/predictions/hsvmlr.jsonl set --json")).unwrap();
    assert_eq!(results["methods"]["hsvmlr"]["pooled"]["mcc"], scores["mcc"]);
    assert!(results["methods"]["lrnn"]["against_hsvmlr"]["auc"]["interval"]["high"].as_f64().unwrap() < 0.0);
    let page = scratch.read("out/report.html");
    assert!(["&lt;b&gt;mine", "The fitted curves", "odds ratio"].iter().all(|text| page.contains(text)));
    assert!(
        ["roc-window", "clusters-1-2", "calibration"]
            .iter()
            .all(|name| scratch.path(&format!("out/plots/{name}.svg")).exists())
    );
}

#[test]
fn a_folds_labels_do_not_reach_its_predictions() {
    let scratch = small_set(9);
    let first_fold = || {
        scratch.run(&format!("cv set --method hsvmlr,lr --grid {PSSM} -o out"));
        ["hsvmlr", "lr"]
            .map(|method| scratch.read(&format!("out/predictions/{method}.jsonl")).lines().next().unwrap().to_owned())
    };
    let (before, labels) = (first_fold(), scratch.read("set/labels.jsonl"));
    let mut chains = Vec::from_iter(labels.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    for chain in chains.iter_mut().step_by(3) {
        for key in ["turn", "secondary", "shape"] {
            chain[key] = String::from_iter(chain[key].as_str().unwrap().chars().rev()).into();
        }
    }
    scratch.write("set/labels.jsonl", String::from_iter(chains.iter().map(|chain| format!("{chain}\n"))));
    assert_eq!(first_fold(), before);
}

#[test]
fn btevals_files_are_folds() {
    let scratch = small_set(6);
    let mut files = [String::new(), String::new()];
    for (index, line) in scratch.read("set/labels.jsonl").lines().enumerate() {
        let chain: Value = serde_json::from_str(line).unwrap();
        let [id, sequence, turn] = ["id", "sequence", "turn"].map(|key| chain[key].as_str().unwrap());
        files[index % 2] += &format!(">{id}\n{sequence}\n{turn}\n");
    }
    files.iter().enumerate().for_each(|(index, text)| scratch.write(&format!("bteval/set{index}"), text));
    assert!(scratch.run(&format!("cv bteval --method lr {PSSM} -o out")).contains("2 folds, the data set's own"));
}

#[test]
fn stored_models_of_every_version_predict_as_they_did() {
    let scratch = Scratch::new();
    let expected = fs::read_to_string(repository().join("fixtures/models/expected.json")).unwrap();
    for (file, expected) in serde_json::from_str::<serde_json::Map<_, _>>(&expected).unwrap() {
        let model = Path::new("fixtures/models").join(&file);
        let found = floats(&scratch.lines(&format!("{PREDICT} {}", model.display()))[0]["probability"]);
        // A language model runs in int8 only on some processors.
        let tolerance = if file.contains("esm") { 0.05 } else { 0.001 };
        assert!(
            found.iter().zip(floats(&expected)).all(|(found, expected)| (found - expected).abs() < tolerance),
            "{file}"
        );
    }
}
