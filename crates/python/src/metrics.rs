//! What `betaturn.metrics` calls.

use betaturn_eval::{Bootstrap, Confusion, GroupedScores, Ranking};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::work::{self, invalid};

type Vector<'py> = Bound<'py, PyArray1<f64>>;
type Group<'py> = (PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, bool>, PyReadonlyArray1<'py, bool>);

/// Qtotal, Qpredicted, Qobserved and MCC.
#[pyfunction]
pub fn measures(labels: PyReadonlyArray1<'_, bool>, calls: PyReadonlyArray1<'_, bool>) -> PyResult<[f64; 4]> {
    let counts = Confusion::new(calls.as_slice()?, labels.as_slice()?).map_err(invalid)?;
    Ok([counts.q_total(), counts.q_predicted(), counts.q_observed(), counts.mcc()])
}

/// The false-positive rates, the true-positive rates, and the area under them.
#[pyfunction]
pub fn roc<'py>(
    labels: PyReadonlyArray1<'py, bool>,
    scores: PyReadonlyArray1<'py, f64>,
) -> PyResult<(Vector<'py>, Vector<'py>, f64)> {
    let (py, labels, scores) = (labels.py(), labels.as_array().to_vec(), scores.as_array().to_vec());
    let ranking = work::run(py, move |_| Ranking::new(&scores, &labels).map_err(invalid))?;
    let (false_rates, true_rates): (Vec<f64>, Vec<f64>) = ranking.roc().into_iter().unzip();
    Ok((false_rates.into_pyarray(py), true_rates.into_pyarray(py), ranking.auc()))
}

/// The estimate and the two ends of each measure, from each group's scores, calls and labels.
#[pyfunction]
pub fn intervals(
    py: Python<'_>,
    groups: Vec<Group<'_>>,
    replicates: usize,
    confidence: f64,
    seed: u64,
) -> PyResult<[[f64; 3]; 5]> {
    let groups = groups.iter().map(|(scores, calls, labels)| {
        (scores.as_array().to_vec(), calls.as_array().to_vec(), labels.as_array().to_vec())
    });
    let groups = Vec::from_iter(groups);
    work::run(py, move |_| {
        let scores =
            GroupedScores::new(groups.iter().map(|(scores, calls, labels)| (&scores[..], &calls[..], &labels[..])));
        let found =
            scores.and_then(|scores| scores.intervals(&Bootstrap { replicates, confidence, seed })).map_err(invalid)?;
        Ok(found.into_array().map(|interval| [interval.estimate, interval.low, interval.high]))
    })
}
