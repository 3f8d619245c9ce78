//! The objective and its score, in one reading of the rows.

use betaturn_kernel::{Simd, math, vectorize};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use crate::cholesky::{add_scaled, dot};

/// The rows that stay in cache between their margins and their score.
const BLOCK: usize = 16;
/// The rows of one parallel task, whose score is summed in single precision.
const BATCH: usize = 1024;

/// The penalised likelihood at one β, whose first entry is the intercept.
pub(super) struct Pass {
    pub beta: Vec<f64>,
    /// −log L plus the penalty.
    pub objective: f64,
    /// Minus its gradient.
    pub score: Vec<f64>,
    /// Each row's p·(1 − p).
    pub weights: Vec<f32>,
}

impl Pass {
    /// The rows of `x` must be contiguous.
    pub fn at(x: ArrayView2<'_, f32>, labels: &[bool], beta: Vec<f64>, penalty: f64) -> Self {
        let single: Vec<f32> = beta.iter().map(|&value| value as f32).collect();
        let mut weights = vec![0.0; labels.len()];
        let batches = x.axis_chunks_iter(Axis(0), BATCH).into_par_iter().zip(labels.par_chunks(BATCH));
        let parts: Vec<(f64, Vec<f64>)> = (batches.zip(weights.par_chunks_mut(BATCH)))
            .map(|((x, labels), weights)| {
                let (x, beta) = (x.reborrow(), &single[..]);
                vectorize!(|simd,
                            x: ArrayView2<'a, f32>,
                            labels: &'a [bool],
                            beta: &'a [f32],
                            weights: &'a mut [f32]|
                 -> (f64, Vec<f64>) { batch(simd, x, labels, beta, weights) })
            })
            .collect();
        let mut objective = penalty / 2.0 * dot(&beta[1..], &beta[1..]);
        let mut score = vec![0.0; beta.len()];
        add_scaled(&mut score[1..], -penalty, &beta[1..]);
        for (loss, part) in parts {
            objective += loss;
            add_scaled(&mut score, 1.0, &part);
        }
        Self { beta, objective, score, weights }
    }
}

/// intercept + x·weights for each of the contiguous rows of `x`.
pub(super) fn logits(x: ArrayView2<'_, f32>, intercept: f32, weights: &[f32]) -> Vec<f32> {
    let mut logits = vec![0.0; x.nrows()];
    let (x, output) = (x.reborrow(), &mut logits[..]);
    vectorize!(|simd, x: ArrayView2<'a, f32>, intercept: f32, weights: &'a [f32], output: &'a mut [f32]| {
        fill_logits(simd, x, intercept, weights, output);
    });
    logits
}

#[inline(always)]
fn fill_logits<S: Simd>(simd: S, x: ArrayView2<'_, f32>, intercept: f32, weights: &[f32], logits: &mut [f32]) {
    let (weights, last_weights) = S::as_simd_f32s(weights);
    let last_weights = simd.partial_load_f32s(last_weights);
    for (row, logit) in x.outer_iter().zip(logits) {
        let (row, rest) = S::as_simd_f32s(row.as_slice().unwrap_or_default());
        let mut sum = simd.mul_f32s(simd.partial_load_f32s(rest), last_weights);
        for (&x, &weight) in row.iter().zip(weights) {
            sum = simd.mul_add_e_f32s(x, weight, sum);
        }
        *logit = intercept + simd.reduce_sum_f32s(sum);
    }
}

/// The batch's −log L and score.
#[inline(always)]
fn batch<S: Simd>(
    simd: S,
    x: ArrayView2<'_, f32>,
    labels: &[bool],
    beta: &[f32],
    weights: &mut [f32],
) -> (f64, Vec<f64>) {
    let mut sums = vec![simd.splat_f32s(0.0); x.ncols() / S::F32_LANES];
    let mut last_sums = simd.splat_f32s(0.0);
    let (mut loss, mut residual_sum) = (0.0, 0.0);
    let blocks = x.axis_chunks_iter(Axis(0), BLOCK).zip(labels.chunks(BLOCK)).zip(weights.chunks_mut(BLOCK));
    for ((x, labels), weights) in blocks {
        let mut logits = [0.0; BLOCK];
        fill_logits(simd, x, beta[0], &beta[1..], &mut logits);
        let mut odds = logits;
        math::map(
            simd,
            &mut odds,
            #[inline(always)]
            |logit| math::exp(simd, simd.neg_f32s(simd.abs_f32s(logit))),
        );
        // With margin m, the loss is max(−m, 0) + ln(1 + e^−|m|); a block's logarithms are taken as one.
        let mut product = 1.0;
        for (at, row) in x.outer_iter().enumerate() {
            let sign = 2.0 * f32::from(labels[at]) - 1.0;
            let (margin, larger) = (sign * logits[at], 1.0 / (1.0 + odds[at]));
            let residual = sign * larger * [odds[at], 1.0][usize::from(margin < 0.0)];
            weights[at] = odds[at] * larger * larger;
            loss += f64::from(margin.abs() - margin) / 2.0;
            product *= 1.0 + f64::from(odds[at]);
            residual_sum += f64::from(residual);

            let (row, rest) = S::as_simd_f32s(row.as_slice().unwrap_or_default());
            let residual = simd.splat_f32s(residual);
            for (sum, &x) in sums.iter_mut().zip(row) {
                *sum = simd.mul_add_e_f32s(residual, x, *sum);
            }
            last_sums = simd.mul_add_e_f32s(residual, simd.partial_load_f32s(rest), last_sums);
        }
        loss += product.ln();
    }
    sums.push(last_sums);
    let sums = bytemuck::cast_slice::<_, f32>(&sums)[..x.ncols()].iter().map(|&sum| f64::from(sum));
    (loss, std::iter::once(residual_sum).chain(sums).collect())
}
