//! Training, scoring and the sums over sliding windows.
#![allow(missing_docs, reason = "criterion's macros define the public items")]

use betaturn_svm::{Params, Points, Rows, sliding_sums};
use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn random(shape: (usize, usize)) -> Array2<f32> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
    Array2::from_shape_simple_fn(shape, || generator.r#gen())
}

fn machine(criterion: &mut Criterion) {
    let x = random((4000, 161));
    let labels = Vec::from_iter(x.outer_iter().map(|row| row[0] + row[1] * row[2] + 0.3 * row[3] > 0.9));
    let (points, params) = (Points::new(x.view()).unwrap(), Params { gamma: Some(0.03), ..Params::default() });
    criterion.bench_function("train 4000 x 161", |bencher| bencher.iter(|| params.fit(&points, &labels)));
    let model = params.fit(&points, &labels).unwrap();
    criterion.bench_function("score 4000 x 161", |bencher| bencher.iter(|| model.decision_values(x.view())));
}

fn sliding(criterion: &mut Criterion) {
    let signal = random((4000, 23));
    let windows = Rows::windows(signal.as_slice().unwrap(), 23, 7).unwrap();
    let weights = random((windows.len(), 3));
    criterion.bench_function("slide 4000 x 4000", |bencher| {
        bencher.iter(|| sliding_sums(windows, weights.view(), 0.03, windows))
    });
}

criterion_group!(benches, machine, sliding);
criterion_main!(benches);
