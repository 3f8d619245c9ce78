//! An estimate of the information: a sample's weighted cross-products, and secant corrections.

use betaturn_kernel::{Packed, Start, panel_width};
use ndarray::{Array1, Array2, ArrayView2, Zip, s};
use rayon::prelude::*;

use super::pass::Pass;
use crate::cholesky::{Cholesky, add_scaled, dot};

/// The sample's rows for each column. Its relative error is about 1 / √ of this.
const ROWS_A_COLUMN: usize = 24;
const LEAST_ROWS: usize = 4096;
/// The rows of one matrix product, and the number of parallel sums of those.
const BLOCK: usize = 256;
const PARTS: usize = 4;

/// The information, in coordinates where the columns are centred and so independent of the intercept.
pub(super) struct Curvature {
    total_weight: f64,
    means: Vec<f64>,
    factor: Cholesky,
    /// Each step since the sample was taken, and the fall in the score over it.
    secants: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Curvature {
    pub fn new(x: ArrayView2<'_, f32>, weights: &[f32], penalty: f64) -> Self {
        // Rows are drawn evenly along the running weight, so each one in the sample stands for the same weight.
        let total_weight = weights.iter().map(|&weight| f64::from(weight)).sum::<f64>();
        let share = total_weight / (ROWS_A_COLUMN * x.ncols()).max(LEAST_ROWS) as f64;
        let (mut sample, mut owed) = (Vec::new(), share / 2.0);
        for (row, &weight) in weights.iter().enumerate() {
            owed += f64::from(weight);
            if owed >= share {
                let taken = owed - owed % share;
                sample.push((row, taken as f32));
                owed -= taken;
            }
        }
        let mut means = Array1::<f32>::zeros(x.ncols());
        for &(row, weight) in &sample {
            means.zip_mut_with(&x.row(row), |mean, x| *mean += weight / total_weight as f32 * x);
        }

        let parts = sample.par_chunks(sample.len().div_ceil(PARTS).max(1));
        let parts: Vec<Array2<f32>> = parts.map(|part| cross_products(x, part, &means)).collect();
        let mut information = Array2::<f64>::zeros((x.ncols(), x.ncols()));
        parts.iter().for_each(|part| information.zip_mut_with(part, |sum, &part| *sum += f64::from(part)));
        // The margin keeps the matrix positive definite despite single precision.
        information.diag_mut().mapv_inplace(|entry| entry * (1.0 + 1e-5) + penalty);
        let means = means.iter().map(|&mean| mean.into()).collect();
        Self { total_weight, means, factor: Cholesky::new(&information), secants: Vec::new() }
    }

    /// Learns from the step between two passes.
    pub fn correct(&mut self, from: &Pass, to: &Pass) {
        let (mut step, mut fall) = (to.beta.clone(), from.score.clone());
        add_scaled(&mut step, -1.0, &from.beta);
        add_scaled(&mut fall, -1.0, &to.score);
        if dot(&step, &fall) > 0.0 {
            self.secants.push((step, fall));
        }
    }

    /// The step for `score`, by the two-loop recursion (Nocedal 1980).
    pub fn solve(&self, score: &[f64]) -> Vec<f64> {
        let mut rest = score.to_vec();
        let mut shares = Vec::new();
        for (step, fall) in self.secants.iter().rev() {
            let share = dot(step, &rest) / dot(step, fall);
            add_scaled(&mut rest, -share, fall);
            shares.push(share);
        }
        let intercept = rest.remove(0);
        add_scaled(&mut rest, -intercept, &self.means);
        let mut result = self.factor.solve(&rest);
        result.insert(0, intercept / self.total_weight - dot(&self.means, &result));
        for ((step, fall), share) in self.secants.iter().zip(shares.into_iter().rev()) {
            let excess = dot(fall, &result) / dot(step, fall);
            add_scaled(&mut result, share - excess, step);
        }
        result
    }
}

/// The lower triangle of Σ w·(x − mean)·(x − mean)ᵀ over the `sample` of rows and weights.
fn cross_products(x: ArrayView2<'_, f32>, sample: &[(usize, f32)], means: &Array1<f32>) -> Array2<f32> {
    let (width, mut packed) = (x.ncols(), Packed::default());
    let mut sums = Array2::zeros((width, width));
    // An odd number of cache lines a row, so that a column does not crowd into a few cache sets.
    let mut buffer = Array2::zeros((BLOCK, width.next_multiple_of(32) + 16));
    for rows in sample.chunks(BLOCK) {
        let mut block = buffer.slice_mut(s![..rows.len(), ..width]);
        for (target, &(row, weight)) in block.outer_iter_mut().zip(rows) {
            let root = weight.sqrt();
            Zip::from(target).and(x.row(row)).and(means).for_each(|target, x, mean| *target = root * (x - mean));
        }
        for first in (0..width).step_by(panel_width()) {
            let stripe = first..width.min(first + panel_width());
            packed.repack(block.slice(s![.., stripe.clone()]));
            packed.multiply(block.slice(s![.., first..]).t(), Start::Output, sums.slice_mut(s![first.., stripe]));
        }
    }
    sums
}
