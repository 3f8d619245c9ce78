//! The kernel K(x, y) = exp(−γ‖x − y‖²), in blocks.
//!
//! [`panel`] turns squared distances into a matrix product. [`bank`] shares that among threads, as weighted sums or
//! as stored rows. [`sliding`] does the sums for overlapping windows in a fraction of the arithmetic.

mod bank;
mod panel;
mod sliding;

use betaturn_kernel::{Simd, exp};

pub(crate) use self::{
    bank::{Bank, Entry},
    panel::Frame,
};
pub use sliding::sliding_sums;

/// The kernel's value, from `closeness` = −‖x − y‖²/2 and `rate` = 2γ.
#[inline(always)]
pub(crate) fn gaussian<S: Simd>(simd: S, closeness: S::f32s, rate: f32) -> S::f32s {
    // The floor keeps products with small weights clear of slow subnormal numbers.
    exp(simd, simd.max_f32s(simd.mul_f32s(closeness, simd.splat_f32s(rate)), simd.splat_f32s(-50.0)))
}

/// The `rate` that [`gaussian`] takes.
pub(crate) fn rate(gamma: f64) -> f32 {
    (2.0 * gamma) as f32
}
