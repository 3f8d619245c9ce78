//! Tests of the public interface.

mod fractional;
mod logistic;
mod reference;

use ndarray::{Array2, ArrayView1};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Columns uniform on (−2, 2), and labels drawn with the log-odds `logit`.
fn simulate(shape: (usize, usize), seed: u64, logit: impl Fn(ArrayView1<'_, f64>) -> f64) -> (Array2<f64>, Vec<bool>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let x = Array2::from_shape_simple_fn(shape, || random.gen_range(-2.0..2.0));
    let labels = x.outer_iter().map(|row| random.gen_bool(1.0 / (1.0 + (-logit(row)).exp()))).collect();
    (x, labels)
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
