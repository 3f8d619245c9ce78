//! Elementary functions on vectors, and loops that apply them to slices.

use pulp::Simd;

/// Adding 1.5·2²³ rounds an `f32` to an integer, and leaves that integer in the low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// The polynomial with `coefficients`, highest power first, at `x`.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(simd: S, x: S::f32s, coefficients: [f32; N]) -> S::f32s {
    let mut sum = simd.splat_f32s(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = simd.mul_add_e_f32s(sum, x, simd.splat_f32s(coefficient));
    }
    sum
}

/// eˣ within 3·10⁻⁷ of its value. Arguments are clamped to ±80, clear of subnormal numbers and of infinity.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // eˣ = 2ⁿ·eʳ with n = round(x / ln 2); ln 2 is split in two so that r stays exact.
    let x = simd.min_f32s(simd.max_f32s(x, simd.splat_f32s(-80.0)), simd.splat_f32s(80.0));
    let rounded = simd.mul_add_e_f32s(x, simd.splat_f32s(std::f32::consts::LOG2_E), simd.splat_f32s(ROUNDER));
    let n = simd.sub_f32s(rounded, simd.splat_f32s(ROUNDER));
    let r = simd.mul_add_e_f32s(n, simd.splat_f32s(-355.0 / 512.0), x);
    let r = simd.mul_add_e_f32s(n, simd.splat_f32s(2.121_944_4e-4), r);
    let series = polynomial(simd, r, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    let exponent = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    simd.transmute_f32s_u32s(simd.add_u32s(simd.transmute_u32s_f32s(series), exponent))
}

/// The logistic function 1 / (1 + e⁻ˣ).
#[inline(always)]
pub fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = simd.splat_f32s(1.0);
    simd.div_f32s(one, simd.add_f32s(one, exp(simd, simd.neg_f32s(x))))
}

/// x·Φ(x), with the normal tail by Abramowitz and Stegun's formula 26.2.17.
#[inline(always)]
pub fn gelu<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = simd.splat_f32s(1.0);
    let size = simd.abs_f32s(x);
    let t = simd.div_f32s(one, simd.mul_add_e_f32s(size, simd.splat_f32s(0.231_641_9), one));
    // φ(x) = exp(−x²/2 − ln √(2π))
    let half = simd.mul_f32s(x, simd.splat_f32s(-0.5));
    let density = exp(simd, simd.mul_add_e_f32s(half, x, simd.splat_f32s(-0.918_938_5)));
    let ratio = polynomial(simd, t, [1.330_274_5, -1.821_256, 1.781_477_9, -0.356_563_78, 0.319_381_53, 0.0]);
    let tail = simd.mul_f32s(density, ratio);
    simd.negate_mul_add_e_f32s(size, tail, simd.max_f32s(x, simd.splat_f32s(0.0)))
}

/// The vector at the start of `values`, padded with zeros if the slice is shorter.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32]) -> S::f32s {
    match values.get(..S::F32_LANES) {
        Some(whole) => bytemuck::pod_read_unaligned(bytemuck::cast_slice(whole)),
        None => simd.partial_load_f32s(values),
    }
}

/// Writes as much of `vector` as fits at the start of `values`.
#[inline(always)]
pub fn store<S: Simd>(simd: S, values: &mut [f32], vector: S::f32s) {
    match values.get_mut(..S::F32_LANES) {
        Some(whole) => whole.copy_from_slice(bytemuck::cast_slice(&[vector])),
        None => simd.partial_store_f32s(values, vector),
    }
}

/// Replaces each value x by `function(x)`.
#[inline(always)]
pub fn map<S: Simd>(simd: S, values: &mut [f32], mut function: impl FnMut(S::f32s) -> S::f32s) {
    let (vectors, rest) = S::as_mut_simd_f32s(values);
    for vector in vectors {
        *vector = function(*vector);
    }
    if !rest.is_empty() {
        simd.partial_store_f32s(rest, function(simd.partial_load_f32s(rest)));
    }
}

/// Sets each of `targets` to `function` of the value in its place in `values`.
#[inline(always)]
pub fn map_into<S: Simd>(simd: S, values: &[f32], targets: &mut [f32], mut function: impl FnMut(S::f32s) -> S::f32s) {
    let ((vectors, rest), (targets, last)) = (S::as_simd_f32s(values), S::as_mut_simd_f32s(targets));
    for (target, &vector) in targets.iter_mut().zip(vectors) {
        *target = function(vector);
    }
    if !rest.is_empty() {
        simd.partial_store_f32s(last, function(simd.partial_load_f32s(rest)));
    }
}

/// Folds `values` into one vector; the lanes past their end hold zeros.
#[inline(always)]
fn fold<S: Simd>(simd: S, values: &[f32], step: impl Fn(S::f32s, S::f32s) -> S::f32s) -> S::f32s {
    let (vectors, rest) = S::as_simd_f32s(values);
    let mut total = step(simd.splat_f32s(0.0), simd.partial_load_f32s(rest));
    for &vector in vectors {
        total = step(total, vector);
    }
    total
}

/// Σ x.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[f32]) -> f32 {
    simd.reduce_sum_f32s(fold(
        simd,
        values,
        #[inline(always)]
        |total, x| simd.add_f32s(total, x),
    ))
}

/// Σ x².
#[inline(always)]
pub fn sum_of_squares<S: Simd>(simd: S, values: &[f32]) -> f32 {
    simd.reduce_sum_f32s(fold(
        simd,
        values,
        #[inline(always)]
        |total, x| simd.mul_add_e_f32s(x, x, total),
    ))
}

/// max |x|.
#[inline(always)]
pub fn largest_size<S: Simd>(simd: S, values: &[f32]) -> f32 {
    simd.reduce_max_f32s(fold(
        simd,
        values,
        #[inline(always)]
        |total, x| simd.max_f32s(total, simd.abs_f32s(x)),
    ))
}

/// Replaces `values` by e^(x − max x) and returns their sum: the softmax, before its division.
#[inline(always)]
pub fn exponentiate<S: Simd>(simd: S, values: &mut [f32]) -> f32 {
    let (vectors, rest) = S::as_simd_f32s(values);
    let mut largest = simd.splat_f32s(rest.iter().copied().fold(f32::MIN, f32::max));
    for &vector in vectors {
        largest = simd.max_f32s(largest, vector);
    }
    let largest = simd.splat_f32s(simd.reduce_max_f32s(largest));
    // The floor of e⁻⁴⁰ keeps later products with these weights clear of slow subnormal numbers.
    let floor = simd.splat_f32s(-40.0);
    map(
        simd,
        values,
        #[inline(always)]
        |x| exp(simd, simd.max_f32s(simd.sub_f32s(x, largest), floor)),
    );
    sum(simd, values)
}

/// Shifts and scales `values` to mean 0 and variance 1, and returns the factor 1 / √(variance + `epsilon`).
#[inline(always)]
pub fn standardize<S: Simd>(simd: S, values: &mut [f32], epsilon: f32) -> f32 {
    let count = values.len() as f32;
    let mean = simd.splat_f32s(sum(simd, values) / count);
    map(
        simd,
        values,
        #[inline(always)]
        |x| simd.sub_f32s(x, mean),
    );
    let factor = (sum_of_squares(simd, values) / count + epsilon).sqrt().recip();
    map(
        simd,
        values,
        #[inline(always)]
        |x| simd.mul_f32s(x, simd.splat_f32s(factor)),
    );
    factor
}
