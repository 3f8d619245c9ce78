//! The solver against LIBSVM's programs, and the properties that any solution has.

use std::{fmt::Write, fs, process::Command};

use betaturn_svm::{
    Grid, Params, Points, Rows, Split,
    libsvm::{Classifier, Data},
    silent, sliding_sums,
};
use ndarray::{Array2, ArrayView1, Axis};
use proptest::{prelude::*, test_runner::RngSeed};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Two overlapping classes, whose features spread over `scale` from `offset`.
fn problem(shape: (usize, usize), scale: f64, offset: f64, seed: u64) -> (Array2<f64>, Vec<bool>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let x = Array2::from_shape_simple_fn(shape, || f64::from(random.gen_range(0..1024)) / 1024.0);
    let mut labels =
        Vec::from_iter(x.outer_iter().map(|row| row[0] + row[1] * row[1] + random.gen_range(0.0..0.5) > 1.2));
    labels[..2].copy_from_slice(&[false, true]);
    (x * scale + offset, labels)
}

fn libsvm_text(x: &Array2<f64>, labels: &[bool]) -> String {
    let mut text = String::new();
    for (row, &label) in x.outer_iter().zip(labels) {
        text += if label { "+1" } else { "-1" };
        row.iter()
            .zip(1..)
            .filter(|(value, _)| **value != 0.0)
            .for_each(|(value, index)| write!(text, " {index}:{value}").unwrap());
        text.push('\n');
    }
    text
}

fn kernel(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>, gamma: f64) -> f64 {
    (-gamma * (&a - &b).pow2().sum()).exp()
}

#[test]
fn objectives_and_decision_values_equal_libsvms() {
    let folder = tempfile::tempdir().unwrap();
    // Small and large C, a cache that is too small, unscaled features, weights, and wide rows that do and do not
    // all fit in the cache.
    for (shape, scale, offset, c, gamma, weight, megabytes) in [
        ((3000, 20), 1.0, 0.0, 1.0, 0.05, 1.0, 100),
        ((2500, 5), 1.0, 0.0, 300.0, 2.0, 1.0, 100),
        ((4000, 10), 1.0, 0.0, 20.0, 1.0, 3.0, 2),
        ((1500, 3), 1000.0, 1e6, 5.0, 1e-4, 1.0, 100),
        ((600, 161), 1.0, 0.0, 0.03, 0.03, 0.5, 100),
        ((1500, 300), 1.0, 0.0, 1.0, 0.01, 1.0, 100),
        ((2000, 260), 1.0, 0.0, 3.0, 0.01, 1.0, 9),
    ] {
        let (x, labels) = problem(shape, scale, offset, 1);
        fs::write(folder.path().join("data"), libsvm_text(&x, &labels)).unwrap();
        // LIBSVM is run to convergence, since at a large C its own default leaves errors near the tolerance.
        let flags = format!("-e 0.00001 -c {c} -g {gamma} -w1 {weight} data model");
        let Ok(output) = Command::new("svm-train").args(flags.split(' ')).current_dir(folder.path()).output() else {
            return eprintln!("skipped: svm-train is not installed");
        };
        let printed = String::from_utf8(output.stdout).unwrap();
        let objective: f64 = printed.split("obj = ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap();
        let theirs = Classifier::read(&fs::read(folder.path().join("model")).unwrap()[..]).unwrap().model;

        let params = Params {
            c,
            gamma: Some(gamma),
            class_weights: [1.0, weight],
            cache_bytes: megabytes << 20,
            ..Params::default()
        };
        let ours = params.fit(&Points::new(x.view()).unwrap(), &labels).unwrap();
        assert!((ours.summary().unwrap().objective / objective - 1.0).abs() < 1e-4, "{flags}");
        let [ours, theirs] = [ours, theirs].map(|model| model.decision_values(x.view()).unwrap());
        let worst = ours.iter().zip(theirs).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f64::max);
        assert!(worst < 1e-2, "{flags}: {worst}");
    }
}

#[test]
fn neither_threads_nor_the_order_of_rows_change_the_machine() {
    let (x, labels) = problem((3000, 6), 1.0, 0.0, 2);
    let fit = |x: &Array2<f64>, labels: &[bool], threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Params { c: 10.0, ..Params::default() }.fit(&Points::new(x.view()).unwrap(), labels).unwrap())
    };
    let model = fit(&x, &labels, 1);
    assert_eq!(model, fit(&x, &labels, 3));
    let order = Vec::from_iter((1..labels.len()).chain([0]));
    let rotated = fit(&x.select(Axis(0), &order), &Vec::from_iter(order.iter().map(|&row| labels[row])), 1);
    let [before, after] = [model, rotated].map(|model| model.decision_values(x.view()).unwrap());
    assert!(before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-2));
}

#[test]
fn a_grid_equals_its_points_fitted_afresh() {
    let (x, labels) = problem((400, 4), 1.0, 0.0, 3);
    let (points, splits) = (Points::new(x.view()).unwrap(), Split::folds(&labels, 3, 0).unwrap());
    for point in Grid::powers_of_two([-3, 1, 5], [-2, 2])
        .search(&Params::default(), points.rows(), &labels, &splits, &mut silent)
        .unwrap()
    {
        let (params, Split { train, test }) =
            (Params { c: point.c, gamma: Some(point.gamma), ..Params::default() }, &splits[1]);
        let model = params.fit(
            &Points::new(x.select(Axis(0), train).view()).unwrap(),
            &Vec::from_iter(train.iter().map(|&row| labels[row])),
        );
        let afresh = model.unwrap().decision_values(x.select(Axis(0), test).view()).unwrap();
        assert!(
            afresh.iter().zip(&point.decision_values[1]).all(|(a, &b)| (a - f64::from(b)).abs() < 2e-2),
            "{params:?}"
        );
    }
}

#[test]
fn a_grown_machine_equals_one_trained_afresh() {
    let (x, labels) = problem((6000, 30), 1.0, 0.0, 5);
    let (points, params, splits) =
        (Points::new(x.view()).unwrap(), Params::default(), Split::folds(&labels, 3, 0).unwrap());
    let stages = params.solve_and_grow(points.rows(), &labels, &splits[..1], &mut silent).unwrap();
    let afresh =
        params.solve(points.rows(), &labels, &[splits[0].train.clone(), Vec::from_iter(0..6000)], &mut silent).unwrap();
    for (stage, afresh) in stages.iter().zip(afresh) {
        assert!(
            stage[0].summary.converged && (stage[0].summary.objective / afresh.summary.objective - 1.0).abs() < 1e-5
        );
        assert!((stage[0].bias - afresh.bias).abs() < 1e-2);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn solutions_are_feasible_and_optimal(rows in 2..120_usize, columns in 2..20_usize, c in -4..8, gamma in -6..6, seed: u64) {
        let ((x, labels), c, gamma) = (problem((rows, columns), 1.0, 0.0, seed), 2_f64.powi(c), 2_f64.powi(gamma));
        let (points, params) = (Points::new(x.view()).unwrap(), Params { c, gamma: Some(gamma), ..Params::default() });
        let solution = params.solve(points.rows(), &labels, &[Vec::from_iter(0..rows)], &mut silent).unwrap().remove(0);
        prop_assert!(solution.coefficients.iter().sum::<f64>().abs() < 1e-9 * c);
        for (row, &label) in labels.iter().enumerate() {
            let terms = solution.support.iter().zip(&solution.coefficients);
            let value = solution.bias + terms.map(|(&other, beta)| beta * kernel(x.row(row), x.row(other), gamma)).sum::<f64>();
            let sign = if label { 1.0 } else { -1.0 };
            let alpha = solution.support.binary_search(&row).map_or(0.0, |at| sign * solution.coefficients[at]);
            prop_assert!((0.0..=c).contains(&alpha));
            prop_assert!((alpha == c || sign * value > 0.995) && (alpha == 0.0 || sign * value < 1.005));
        }
    }

    #[test]
    fn sliding_sums_equal_plain_ones(length in 9..200_usize, channels in 2..9_usize, width in 1..9_usize, seed: u64) {
        let signal = problem((length, channels), 1.0, 0.0, seed).0;
        let single = signal.mapv(|value| value as f32);
        let windows = Rows::windows(single.as_slice().unwrap(), channels, width).unwrap();
        let weights = Array2::from_shape_fn((windows.len(), 2), |(row, machine)| ((row + machine) % 3) as f32 - 1.0);
        let sums = sliding_sums(windows, weights.view(), 0.4, windows).unwrap();
        let window = |at: usize| ArrayView1::from(&signal.as_slice().unwrap()[at * channels..][..width * channels]);
        for query in [0, windows.len() / 2, windows.len() - 1] {
            let plain: f64 = (0..windows.len()).map(|at| f64::from(weights[[at, 1]]) * kernel(window(at), window(query), 0.4)).sum();
            prop_assert!((sums[[query, 1]] - plain).abs() < 1e-3);
        }
    }

    #[test]
    fn damaged_files_never_panic(edits in prop::collection::vec((any::<prop::sample::Index>(), "[ -~\n\r]{0,3}|9{12}"), 0..4)) {
        let (x, labels) = problem((8, 3), 1.0, 0.0, 4);
        let (mut data, mut model) = (libsvm_text(&x, &labels).into_bytes(), Vec::new());
        Classifier::train(&Params::default(), &Data::read(&data[..]).unwrap(), &mut silent).unwrap().write(&mut model).unwrap();
        for (place, text) in &edits {
            for file in [&mut data, &mut model] {
                let at = place.index(file.len());
                file.splice(at..=at, text.bytes());
            }
        }
        let trained = Data::read(&data[..]).and_then(|data| Classifier::train(&Params::default(), &data, &mut silent));
        let scored = Classifier::read(&model[..]).and_then(|model| model.predict(&data[..])?.try_for_each(|batch| batch.map(drop)));
        prop_assert!(!edits.is_empty() || trained.is_ok() && scored.is_ok());
    }
}
