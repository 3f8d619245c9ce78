//! Self-attention with rotary positions.

use std::cell::RefCell;

use betaturn_kernel::{Aligned, Packed, Start, math, vectorize};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

/// The queries whose scores stay in the first-level cache together.
const QUERIES_AT_ONCE: usize = 24;
const HEADS_AT_ONCE: usize = 4;

/// The cosine and sine by which each position turns each pair of a head's channels.
pub(crate) struct Rotary {
    cosines: Array2<f32>,
    sines: Array2<f32>,
}

impl Rotary {
    pub fn new(frequencies: &[f32], positions: usize) -> Self {
        let shape = (positions, frequencies.len());
        let angles = Array2::from_shape_fn(shape, |(position, pair)| position as f32 * frequencies[pair]);
        Self { cosines: angles.cos(), sines: angles.sin() }
    }

    /// Turns every head in `heads`, and multiplies it by `scale`. Channel i pairs with channel i + half the head.
    #[inline(always)]
    pub fn turn(&self, position: usize, heads: &mut [f32], scale: f32) {
        let [cosines, sines] =
            [&self.cosines, &self.sines].map(|table| table.row(position).to_slice().expect("rows are contiguous"));
        for head in heads.chunks_exact_mut(2 * cosines.len()) {
            let (first, second) = head.split_at_mut(cosines.len());
            for (((x, y), cosine), sine) in first.iter_mut().zip(second).zip(cosines).zip(sines) {
                (*x, *y) = ((*x * cosine - *y * sine) * scale, (*y * cosine + *x * sine) * scale);
            }
        }
    }
}

/// Sets `context` to softmax(QKᵀ)·V for each head of each sequence. The rows of `projections` are Q, K, V.
pub(crate) fn attend(
    projections: ArrayView2<'_, f32>,
    lengths: &[usize],
    head_width: usize,
    context: ArrayViewMut2<'_, f32>,
) {
    let width = context.ncols();
    let (mut rest, mut start, mut heads) = (context, 0, Vec::new());
    for &length in lengths {
        let mut sequence;
        (sequence, rest) = rest.split_at(Axis(0), length);
        for column in (0..width).step_by(head_width) {
            let head;
            (head, sequence) = sequence.split_at(Axis(1), head_width);
            let part = |index: usize| {
                projections
                    .slice_move(s![start..start + length, index * width + column..index * width + column + head_width])
            };
            heads.push(([part(0), part(1), part(2)], head));
        }
        start += length;
    }
    // A head's cost grows with the square of its length, so equal shares of the list would not be equal work.
    let heads = heads.into_par_iter().with_max_len(HEADS_AT_ONCE);
    heads.for_each(|(parts, head)| SCRATCH.with_borrow_mut(|scratch| scratch.attend(parts, head)));
}

thread_local! {
 static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[derive(Default)]
struct Scratch {
    keys: Packed,
    values: Packed,
    scores: Aligned,
}

impl Scratch {
    fn attend(&mut self, [queries, keys, values]: [ArrayView2<'_, f32>; 3], mut context: ArrayViewMut2<'_, f32>) {
        let (length, stride) = (keys.nrows(), keys.nrows().next_multiple_of(16));
        self.keys.repack(keys.t());
        self.values.repack(values);
        let blocks = queries.axis_chunks_iter(Axis(0), QUERIES_AT_ONCE);
        for (queries, mut context) in blocks.zip(context.axis_chunks_iter_mut(Axis(0), QUERIES_AT_ONCE)) {
            self.scores.resize(queries.nrows() * stride);
            let padded = ArrayViewMut2::from_shape((queries.nrows(), stride), &mut self.scores).expect("just sized");
            let mut scores = padded.slice_move(s![.., ..length]);
            self.keys.multiply(queries, Start::Zero, scores.view_mut());
            let rows = scores.view_mut();
            let totals = vectorize!(|simd, rows: ArrayViewMut2<'a, f32>| -> [f32; QUERIES_AT_ONCE] {
                let mut totals = [0.0; QUERIES_AT_ONCE];
                for (row, total) in { rows }.outer_iter_mut().zip(&mut totals) {
                    *total = math::exponentiate(simd, row.into_slice().expect("rows are contiguous"));
                }
                totals
            });
            self.values.multiply(scores.view(), Start::Zero, context.view_mut());
            context.outer_iter_mut().zip(totals).for_each(|(mut row, total)| row *= total.recip());
        }
    }
}
