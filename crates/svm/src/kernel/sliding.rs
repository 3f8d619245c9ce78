//! Kernel sums between the windows of two signals.
//!
//! The squared distance between the windows at i and j is Σₖ ‖xᵢ₊ₖ − yⱼ₊ₖ‖², a sum along a diagonal of the distances
//! between single rows. Each of those is computed once and serves as many pairs as a window has rows.

use betaturn_kernel::{Aligned, Simd, math, vectorize};
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::{
    gaussian,
    panel::{Frame, Panel},
    rate,
};
use crate::{
    Rows,
    error::{Result, same_size},
    params::check_gamma,
};

/// The rows of the support signal whose distances are made at once. They stay in the first cache.
const BLOCK_ROWS: usize = 24;
/// The blocks after which sums leave single precision.
const BLOCKS_PER_SUM: usize = 32;
/// Room for a vector that starts at the last window.
const MARGIN: usize = 16;

/// Σᵢ `weights`[i, m]·K(`support`ᵢ, x) for each window x of `queries` (a row) and each machine m (a column).
///
/// A window's sums do not depend on the windows around it.
///
/// # Errors
/// If `gamma` is out of range, the two kinds of window differ, or `weights` has not a row for each of `support`.
pub fn sliding_sums(
    support: Rows<'_>,
    weights: ArrayView2<'_, f32>,
    gamma: f64,
    queries: Rows<'_>,
) -> Result<Array2<f64>> {
    check_gamma(gamma)?;
    same_size("rows of weights", support.len(), weights.nrows())?;
    same_size("features", support.dimension(), queries.dimension())?;
    same_size("rows in a window", support.width(), queries.width())?;
    let width = support.width();
    let frame = Frame::new(support.signal(), gamma);
    let plan = Plan::new(&frame, support, weights, rate(gamma));
    let windows_at_once = (16 * width).next_multiple_of(128) - (width - 1);
    let mut sums = Array2::zeros((queries.len(), weights.ncols()));
    let parts = sums.axis_chunks_iter_mut(Axis(0), windows_at_once).into_par_iter().enumerate();
    parts.for_each(|(number, mut sums)| {
        let first = number * windows_at_once;
        let covered: Vec<usize> = (first..first + sums.nrows() + width - 1).collect();
        let (plan, panel, windows) = (&plan, &Panel::new(&frame, queries.signal(), &covered), sums.nrows());
        let totals = vectorize!(|simd, plan: &'a Plan, panel: &'a Panel, windows: usize| -> Array2<f64> {
            plan.sums(simd, panel, windows)
        });
        sums.assign(&totals.slice(s![.., ..windows]).t());
    });
    Ok(sums)
}

/// The support, without the rows that no weighted window covers.
struct Plan {
    signal: Array2<f32>,
    /// For each row, the weights of the window that ends there.
    weights: Array2<f32>,
    width: usize,
    rate: f32,
}

impl Plan {
    fn new(frame: &Frame, support: Rows<'_>, weights: ArrayView2<'_, f32>, rate: f32) -> Self {
        let (width, machines) = (support.width(), weights.ncols());
        let (mut kept, mut ending): (Vec<usize>, Vec<f32>) = (Vec::new(), Vec::new());
        for (start, row) in weights.outer_iter().enumerate() {
            if row.iter().any(|&weight| weight != 0.0) {
                kept.extend(kept.last().map_or(start, |last| start.max(last + 1))..start + width);
                ending.resize((kept.len() - 1) * machines, 0.0);
                ending.extend(row);
            }
        }
        let weights = Array2::from_shape_vec((kept.len(), machines), ending).expect("each kept row has its weights");
        Self { signal: frame.place(support.signal(), &kept), weights, width, rate }
    }

    /// Each machine's sums (a row) for the first `windows` windows of `panel`.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, panel: &Panel, windows: usize) -> Array2<f64> {
        let (history, machines) = (self.width - 1, self.weights.ncols());
        let columns = windows.next_multiple_of(MARGIN);
        let stride = (columns + history).next_multiple_of(MARGIN);
        let mut closeness = Aligned::zeros((history + BLOCK_ROWS) * stride);
        let (mut kernel, mut recent) = (Aligned::zeros(columns), Aligned::zeros(machines * columns));
        let (closeness, kernel, recent) = (&mut *closeness, S::as_mut_simd_f32s(&mut kernel).0, &mut *recent);
        let mut totals = Array2::zeros((machines, columns));
        let blocks = self.signal.nrows().div_ceil(BLOCK_ROWS);
        let weights = self.weights.as_slice().expect("the matrix is row-major").chunks(BLOCK_ROWS * machines.max(1));
        for (number, (left, weights)) in self.signal.axis_chunks_iter(Axis(0), BLOCK_ROWS).zip(weights).enumerate() {
            closeness.copy_within(BLOCK_ROWS * stride.., 0);
            let fresh = S::as_mut_simd_f32s(&mut closeness[history * stride..]).0;
            panel.for_each_vector(
                simd,
                left,
                #[inline(always)]
                |row, column, vector| fresh[(row * stride + column) / S::F32_LANES] = vector,
            );
            for (row, weights) in weights.chunks_exact(machines).enumerate() {
                if weights.iter().any(|&weight| weight != 0.0) {
                    self.diagonals(simd, &closeness[row * stride..], stride, kernel);
                    add_weighted(simd, weights, kernel, S::as_mut_simd_f32s(recent).0);
                }
            }
            if (number + 1) % BLOCKS_PER_SUM == 0 || number + 1 == blocks {
                totals.iter_mut().zip(&mut *recent).for_each(|(total, sum)| *total += f64::from(std::mem::take(sum)));
            }
        }
        totals
    }

    /// Sets `kernel` from the diagonals that start in the first row of `closeness`.
    #[inline(always)]
    fn diagonals<S: Simd>(&self, simd: S, closeness: &[f32], stride: usize, kernel: &mut [S::f32s]) {
        let (groups, rest) = kernel.as_chunks_mut::<4>();
        let grouped = groups.len() * 4 * S::F32_LANES;
        for (number, group) in groups.iter_mut().enumerate() {
            *group = self.diagonal_group(simd, &closeness[number * 4 * S::F32_LANES..], stride);
        }
        for (number, vector) in rest.iter_mut().enumerate() {
            [*vector] = self.diagonal_group(simd, &closeness[grouped + number * S::F32_LANES..], stride);
        }
    }

    #[inline(always)]
    fn diagonal_group<S: Simd, const N: usize>(&self, simd: S, closeness: &[f32], stride: usize) -> [S::f32s; N] {
        let mut sums = [simd.splat_f32s(0.0); N];
        for step in 0..self.width {
            let run = &closeness[step * (stride + 1)..][..N * S::F32_LANES];
            for (sum, values) in sums.iter_mut().zip(run.chunks_exact(S::F32_LANES)) {
                *sum = simd.add_f32s(*sum, math::load(simd, values));
            }
        }
        for sum in &mut sums {
            *sum = gaussian(simd, *sum, self.rate);
        }
        sums
    }
}

/// Adds `kernel`, times each machine's weight, to that machine's part of `sums`.
#[inline(always)]
fn add_weighted<S: Simd>(simd: S, weights: &[f32], kernel: &[S::f32s], sums: &mut [S::f32s]) {
    for (machine, &weight) in weights.iter().enumerate() {
        if weight != 0.0 {
            for (sum, &value) in sums[machine * kernel.len()..].iter_mut().zip(kernel) {
                *sum = simd.mul_add_e_f32s(simd.splat_f32s(weight), value, *sum);
            }
        }
    }
}
