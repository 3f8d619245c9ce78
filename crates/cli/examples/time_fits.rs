//! Times the fits that no command runs alone, on a data set's windows, for `cargo xtask bench-peers`.
//!
//! `time_fits DATASET FOLDER [regression|grid]` prints the results as JSON. It leaves in the folder what a peer needs
//! to solve the same problems: the features, labels and prototypes as raw arrays.

use std::{
    env,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result};
use betaturn_files::write_atomically;
use betaturn_methods::{
    Dataset, TrackPaths,
    features::Layout,
    logistic::{Prototypes, Regression},
};
use betaturn_svm::{Grid, Params, Points, Split, silent};
use ndarray::{Array2, s};
use openblas_src as _;
use serde_json::{Value, json};

const RUNS: usize = 3;
const GRID_ROWS: usize = 1500;

fn main() -> Result<()> {
    let path = |index| env::args_os().nth(index).map(PathBuf::from).context("give a data set and a folder");
    let (examples, folder) = (Dataset::read(&path(1)?, &TrackPaths::default())?.examples, path(2)?);
    let x = Layout::Secondary.matrix(&Vec::from_iter(examples.iter().map(|example| &example.chain)))?;
    let labels = Vec::from_iter(examples.iter().flat_map(|example| &example.observed.turn).copied());
    save(&folder.join("windows.f32"), &x)?;
    let results = match env::args().nth(3).as_deref() {
        Some("regression") => regressions(&x, &labels, &folder)?,
        Some("grid") => grid(&x, &labels[..GRID_ROWS])?,
        _ => Value::Null,
    };
    println!("{results}");
    Ok(())
}

fn save(path: &Path, matrix: &Array2<f32>) -> Result<()> {
    Ok(write_atomically(path, Vec::from_iter(matrix.iter().flat_map(|value| value.to_ne_bytes())))?)
}

fn regressions(x: &Array2<f32>, labels: &[bool], folder: &Path) -> Result<Value> {
    let mut results = Vec::new();
    for regression in [Regression::linear(), Regression::kernel(Prototypes::KMeans, 1)] {
        let (mut seconds, mut objective) = (f64::INFINITY, 0.0);
        for _ in 0..RUNS {
            let start = Instant::now();
            let (fit, _) = regression.fit(x.view(), labels)?;
            (seconds, objective) = (seconds.min(start.elapsed().as_secs_f64()), fit.linear.objective);
            fit.kernel.iter().try_for_each(|(prototypes, _)| save(&folder.join("prototypes.f32"), prototypes))?;
        }
        let (penalty, gamma) = (regression.penalty, regression.kernel.map(|kernel| kernel.gamma));
        results.push(json!({ "penalty": penalty, "gamma": gamma, "objective": objective, "seconds": seconds }));
    }
    Ok(results.into())
}

fn grid(x: &Array2<f32>, labels: &[bool]) -> Result<Value> {
    let (start, splits) = (Instant::now(), Split::folds(labels, 5, 0)?);
    let points = Points::new(x.slice(s![..labels.len(), ..]))?;
    let tried = Grid::default().search(&Params::default(), points.rows(), labels, &splits, &mut silent)?;
    let seconds = start.elapsed().as_secs_f64();
    let points = Vec::from_iter(tried.iter().map(|point| [point.c, point.gamma, point.accuracy(labels, &splits)]));
    let splits = Vec::from_iter(splits.iter().map(|split| [&split.train, &split.test]));
    Ok(json!({ "seconds": seconds, "points": points, "splits": splits }))
}
