//! The kernels against sums in double precision, on every instruction set that this processor has.

use betaturn_kernel::{Packed, Quantized, QuantizedRows, Start, exp, has_int8, math, vectorize};
use ndarray::{Array2, ArrayView2, s};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn random(shape: (usize, usize), generator: &mut impl Rng) -> Array2<f32> {
    Array2::from_shape_simple_fn(shape, || generator.gen_range(-1.0..1.0))
}

/// The largest difference of `product` from `1 + left × right`.
fn error(product: &Array2<f32>, left: ArrayView2<'_, f32>, right: ArrayView2<'_, f32>) -> f64 {
    let errors = product.indexed_iter().map(|((row, column), &value)| {
        let terms = left.row(row).into_iter().zip(right.column(column));
        (1.0 + terms.map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>() - f64::from(value)).abs()
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn float_products_hold_for_any_size_and_strides() {
    let generator = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..200 {
        let [rows, depth, columns] =
            [if case < 4 { 900 } else { 15 }, 40, 140].map(|most| generator.gen_range(0..most));
        let (left, right) = (random((depth, rows), generator), random((depth, columns), generator));
        let (copied_left, copied_right) =
            (left.t().as_standard_layout().to_owned(), right.t().as_standard_layout().to_owned());
        let left = if case % 2 == 0 { left.slice(s![..;-1, ..]).reversed_axes() } else { copied_left.view() };
        let right = if case % 3 == 0 { right.view() } else { copied_right.t() };
        let [ones, halves] = [1.0, 0.5].map(|bias| vec![bias; columns]);
        let (start, old) = match case % 5 {
            0 => (Start::Output, 1.0),
            1 => (Start::OutputAndBias(&halves), 0.5),
            _ => (Start::Bias(&ones), 7.0),
        };
        let mut product = Array2::from_elem((rows, columns), old);
        Packed::new(right).multiply(left, start, product.view_mut());
        assert!(error(&product, left, right) < 1e-5, "{rows} × {depth} × {columns}");
    }
}

#[test]
fn integer_products_are_close_despite_an_outlier() {
    let generator = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for (rows, depth, columns) in [(1, 16, 1), (7, 48, 70), (20, 320, 130)].into_iter().filter(|_| has_int8()) {
        let (mut left, right) = (random((rows, depth), generator), random((depth, columns), generator));
        left[[0, 3]] = 20.0;
        let mut quantized = QuantizedRows::default();
        left.outer_iter().for_each(|row| quantized.push(&mut row.to_vec()));
        let mut product = Array2::ones((rows, columns));
        Quantized::new(right.view()).multiply(&quantized, Start::Output, product.view_mut());
        assert!(error(&product, left.view(), right.view()) < 0.6, "{rows} × {depth} × {columns}");
    }
}

#[test]
fn functions_match_their_definitions() {
    let arguments: Vec<f32> = (-7900..7901).map(|step| step as f32 / 100.0).collect();
    let (mut powers, mut gelus) = (arguments.clone(), [9.0; 6]);
    let (first, second) = (&mut powers[..], &mut gelus[..]);
    vectorize!(|simd, first: &'a mut [f32], second: &'a mut [f32]| {
        math::map(simd, first, |x| exp(simd, x));
        math::map_into(simd, &[-3.0, -1.0, 0.0, 0.5, 2.0, 30.0], second, |x| math::gelu(simd, x));
    });
    assert!(arguments.iter().zip(powers).all(|(&x, power)| (f64::from(power) / f64::from(x).exp() - 1.0).abs() < 3e-7));
    let tabulated = [-0.004_049_694, -0.158_655_25, 0.0, 0.345_731_23, 1.954_499_7, 30.0];
    assert!(gelus.iter().zip(tabulated).all(|(found, expected)| (found - expected).abs() < 1e-6));
}

#[cfg(target_arch = "x86_64")]
#[test]
fn narrower_instruction_sets_pass_too() {
    for cap in ["avxvnni", "avx2", "portable"] {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        let output = tests.args(["--skip", "narrower"]).env("BETATURN_SIMD", cap).output().unwrap();
        assert!(output.status.success(), "{cap}: {}", String::from_utf8_lossy(&output.stdout));
    }
}
