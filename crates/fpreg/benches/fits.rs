//! The fits that the turn predictors need, at their sizes.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use betaturn_fpreg::{BackwardWald, Degree, Logistic, Mfp, Ridge, Variable};
use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn fits(criterion: &mut Criterion) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut group = criterion.benchmark_group("fpreg");
    group.sample_size(10);

    let x = Array2::from_shape_simple_fn((60_000, 3), || random.gen_range(-2.0..2.0_f64));
    let odds = x.outer_iter().map(|x| (x[0] + 2.1) * (0.5 * x[1] * x[1] - x[2] - 2.0).exp());
    let labels: Vec<bool> = odds.map(|odds| random.gen_bool(odds / (1.0 + odds))).collect();
    let variables = ["a", "b", "c"].map(|name| Variable::new(name, Degree::Fp2));
    group.bench_function("logistic 60000x3", |bench| bench.iter(|| Logistic::default().fit(x.view(), &labels)));
    group.bench_function("mfp 60000x3", |bench| bench.iter(|| Mfp::default().fit(&variables, x.view(), &labels)));

    let x = Array2::from_shape_simple_fn((70_000, 100), || f32::from(random.gen_bool(0.05)));
    let odds = x.outer_iter().map(|x| 0.1 * 1.4_f64.powf(x.iter().take(45).sum::<f32>().into()));
    let labels: Vec<bool> = odds.map(|odds| random.gen_bool(odds / (1.0 + odds))).collect();
    group.bench_function("ridge 70000x100", |bench| bench.iter(|| Ridge::default().fit(x.view(), &labels)));
    group.bench_function("backward 70000x100", |bench| bench.iter(|| BackwardWald::default().fit(x.view(), &labels)));
}

criterion_group!(benches, fits);
criterion_main!(benches);
