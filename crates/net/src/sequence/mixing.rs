//! The two ways to mix positions, each beside its derivative.

use std::ops::Range;

use betaturn_kernel::{math, vectorize};
use ndarray::{Array2, s};

use super::{
    architecture::TAPS,
    forward::{flat, flat_mut},
};

/// The row of each of `positions`, between those at `distance` before and after it, which are zero past the ends.
pub(super) fn gather(rows: &Array2<f32>, positions: Range<usize>, distance: usize) -> Array2<f32> {
    let ((length, width), source) = (rows.dim(), flat(rows));
    let mut gathered = Vec::with_capacity(positions.len() * TAPS * width);
    for position in positions.clone() {
        for tap in [position.wrapping_sub(distance), position, position.saturating_add(distance)] {
            if tap < length {
                gathered.extend_from_slice(&source[tap * width..][..width]);
            } else {
                gathered.resize(gathered.len() + width, 0.0);
            }
        }
    }
    Array2::from_shape_vec((positions.len(), TAPS * width), gathered).expect("three rows a position")
}

/// The transpose of [`gather`].
pub(super) fn scatter(gathered: &Array2<f32>, distance: usize) -> Array2<f32> {
    let (length, width) = (gathered.nrows(), gathered.ncols() / TAPS);
    let distance = distance.min(length);
    let mut rows = gathered.slice(s![.., width..2 * width]).as_standard_layout().into_owned();
    rows.slice_mut(s![..length - distance, ..]).scaled_add(1.0, &gathered.slice(s![distance.., ..width]));
    rows.slice_mut(s![distance.., ..]).scaled_add(1.0, &gathered.slice(s![..length - distance, 2 * width..]));
    rows
}

/// The position that each half of the channels reaches at `step`, with those channels.
#[inline(always)]
fn directions(step: usize, length: usize, width: usize) -> [(usize, Range<usize>); 2] {
    [(step, 0..width / 2), (length - 1 - step, width / 2..width)]
}

/// Runs the recurrence on rows of gate logits and candidates. It leaves in them the gates z and the changes z·(c − h).
pub(super) fn recur(controls: &mut Array2<f32>) -> Array2<f32> {
    let (length, width) = (controls.nrows(), controls.ncols() / 2);
    let mut output = Array2::zeros((length, width));
    let (controls, states) = (flat_mut(controls), flat_mut(&mut output));
    vectorize!(|simd, controls: &'a mut [f32], states: &'a mut [f32], length: usize, width: usize| {
        for row in controls.chunks_exact_mut(2 * width) {
            math::map(
                simd,
                &mut row[..width],
                #[inline(always)]
                |x| math::sigmoid(simd, x),
            );
        }
        let mut carried = vec![0.0; width];
        for step in 0..length {
            for (position, channels) in directions(step, length, width) {
                let (gates, candidates) = controls[position * 2 * width..][..2 * width].split_at_mut(width);
                let (carried, states) =
                    (&mut carried[channels.clone()], &mut states[position * width..][channels.clone()]);
                let controls = gates[channels.clone()].iter().zip(&mut candidates[channels]);
                for ((carried, state), (gate, candidate)) in carried.iter_mut().zip(states).zip(controls) {
                    *candidate = gate * (*candidate - *carried);
                    *carried += *candidate;
                    *state = *carried;
                }
            }
        }
    });
    output
}

/// Replaces what [`recur`] left in `controls` by the gradient of its input, given that of its output.
pub(super) fn recur_backward(controls: &mut Array2<f32>, gradient: &Array2<f32>) {
    let ((length, width), controls, gradient) = (gradient.dim(), flat_mut(controls), flat(gradient));
    vectorize!(|_simd, controls: &'a mut [f32], gradient: &'a [f32], length: usize, width: usize| {
        let mut carried = vec![0.0; width];
        for step in (0..length).rev() {
            for (position, channels) in directions(step, length, width) {
                let (gates, changes) = controls[position * 2 * width..][..2 * width].split_at_mut(width);
                let (carried, gradient) =
                    (&mut carried[channels.clone()], &gradient[position * width..][channels.clone()]);
                let controls = gates[channels.clone()].iter_mut().zip(&mut changes[channels]);
                for ((carried, gradient), (gate, change)) in carried.iter_mut().zip(gradient).zip(controls) {
                    let total = *carried + gradient;
                    *carried = total * (1.0 - *gate);
                    (*gate, *change) = (*carried * *change, total * *gate);
                }
            }
        }
    });
}
