//! Products of `f32` matrices.

use std::ops::Deref;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pulp::Simd;

use crate::{
    Aligned,
    math::{load, store},
    tile::{self, Dot, MOST_ROWS, MOST_VECTORS},
    vectorize,
};

/// The columns in a panel on this processor. Packed words are valid wherever it is the same.
pub fn panel_width() -> usize {
    vectorize!(|_simd| -> usize { tile::panel_vectors::<S>() * S::F32_LANES })
}

/// What a product is added to.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// Nothing.
    Zero,
    /// One value a column.
    Bias(&'a [f32]),
    /// What the output already holds.
    Output,
    /// Both, as in a residual layer.
    OutputAndBias(&'a [f32]),
}

/// The rows of an output matrix, taking the sums of a product a panel's width at a time.
pub(crate) struct Destination<'a> {
    start: Start<'a>,
    rows: Vec<&'a mut [f32]>,
}

impl<'a> Destination<'a> {
    pub(crate) fn new(start: Start<'a>, output: &'a mut ArrayViewMut2<'_, f32>) -> Self {
        let rows = output.outer_iter_mut().map(|row| row.into_slice().expect("output rows are contiguous"));
        Self { start, rows: rows.collect() }
    }

    #[inline(always)]
    pub(crate) fn put<S: Simd>(&mut self, simd: S, row: usize, column: usize, sums: &mut [S::f32s]) {
        // The next tile's place is fetched while its sums are computed.
        if let Some(next) = self.rows.get(row + MOST_ROWS) {
            for index in 0..sums.len() {
                tile::prefetch(next.as_ptr().wrapping_add(column + index * S::F32_LANES));
            }
        }
        let place = &mut self.rows[row][column..];
        let (mut starts, add) = (
            [simd.splat_f32s(0.0); MOST_VECTORS],
            #[inline(always)]
            |a, b| simd.add_f32s(a, b),
        );
        if let Start::Bias(bias) | Start::OutputAndBias(bias) = self.start {
            combine(simd, &mut starts[..sums.len()], &bias[column..], add);
        }
        if let Start::Output | Start::OutputAndBias(_) = self.start {
            combine(simd, &mut starts[..sums.len()], place, add);
        }
        for (sum, start) in sums.iter_mut().zip(starts) {
            *sum = add(*sum, start);
        }
        match place.get_mut(..sums.len() * S::F32_LANES) {
            Some(whole) => whole.copy_from_slice(bytemuck::cast_slice(sums)),
            None => {
                for (index, &sum) in sums.iter().enumerate() {
                    if index * S::F32_LANES < place.len() {
                        store(simd, &mut place[index * S::F32_LANES..], sum);
                    }
                }
            }
        }
    }
}

/// Replaces each of `sums` by `step(sum, value)`, as far as `values` go. A whole panel takes one bounds check.
#[inline(always)]
pub(crate) fn combine<S: Simd>(
    simd: S,
    sums: &mut [S::f32s],
    values: &[f32],
    step: impl Fn(S::f32s, S::f32s) -> S::f32s,
) {
    match values.get(..sums.len() * S::F32_LANES) {
        Some(whole) => {
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = step(*sum, load(simd, &whole[index * S::F32_LANES..]));
            }
        }
        None => {
            for (index, sum) in sums.iter_mut().enumerate() {
                if index * S::F32_LANES < values.len() {
                    *sum = step(*sum, load(simd, &values[index * S::F32_LANES..]));
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Float<S>(S);

impl<S: Simd> Dot<S> for Float<S> {
    #[inline(always)]
    fn step(self, sum: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s {
        self.0.mul_add_e_f32s(left, right, sum)
    }
}

/// The right-hand matrix of a product, laid out for this processor.
#[derive(Clone, Debug, Default)]
pub struct Packed<Words = Aligned> {
    words: Words,
    depth: usize,
    columns: usize,
}

impl Packed {
    /// Packs `matrix`, which may have any strides.
    pub fn new(matrix: ArrayView2<'_, f32>) -> Self {
        let mut packed = Self::default();
        packed.repack(matrix);
        packed
    }

    /// Packs `matrix` into the memory of the one before.
    pub fn repack(&mut self, matrix: ArrayView2<'_, f32>) {
        let width = panel_width();
        (self.depth, self.columns) = matrix.dim();
        self.words.resize(Self::word_count(self.depth, self.columns));
        let panels = self.words.chunks_exact_mut((self.depth * width).max(1));
        for (panel, source) in panels.zip(matrix.axis_chunks_iter(Axis(1), width)) {
            if source.ncols() < width {
                panel.fill(0.0);
            }
            if source.strides()[1] == 1 {
                for (target, row) in panel.chunks_exact_mut(width).zip(source.outer_iter()) {
                    target[..row.len()].copy_from_slice(row.as_slice().expect("the stride is 1"));
                }
            } else {
                for (index, column) in source.columns().into_iter().enumerate() {
                    let put = |(target, &value): (&mut [f32], &f32)| target[index] = value;
                    // The arms differ in type: a slice's iterator compiles to a tighter loop than ndarray's.
                    match column.as_slice() {
                        Some(column) => panel.chunks_exact_mut(width).zip(column).for_each(put),
                        None => panel.chunks_exact_mut(width).zip(column).for_each(put),
                    }
                }
            }
        }
    }

    /// The length of [`words`](Self::words) for a matrix of `depth` rows.
    pub fn word_count(depth: usize, columns: usize) -> usize {
        depth * columns.next_multiple_of(panel_width())
    }
}

impl<'a> Packed<&'a [f32]> {
    /// Borrows stored [`words`](Self::words).
    pub fn from_words(words: &'a [f32], depth: usize, columns: usize) -> Self {
        Self { words, depth, columns }
    }
}

impl<Words: Deref<Target = [f32]>> Packed<Words> {
    /// The packed form, for storing.
    pub fn words(&self) -> &[f32] {
        &self.words
    }

    /// Sets `output` to `start + left × self`.
    ///
    /// # Panics
    /// If the sizes disagree, or the rows of `output` are not contiguous.
    pub fn multiply(&self, left: ArrayView2<'_, f32>, start: Start<'_>, output: ArrayViewMut2<'_, f32>) {
        Packed::from_words(&self.words, self.depth, self.columns).multiply_borrowed(left, start, output);
    }

    /// Calls `finish(row, column, values)` for each vector of `left × self`, inside [`dispatch`](crate::dispatch).
    ///
    /// Lanes past the last column hold zeros. Mark `finish` `#[inline(always)]`.
    ///
    /// # Panics
    /// If the sizes disagree.
    #[inline(always)]
    pub fn for_each_vector<S: Simd>(
        &self,
        simd: S,
        left: ArrayView2<'_, f32>,
        mut finish: impl FnMut(usize, usize, S::f32s),
    ) {
        tile::product(
            simd,
            Float(simd),
            left,
            &self.words,
            self.columns,
            #[inline(always)]
            |row, first, sums| {
                for (column, &mut sum) in (first..self.columns).step_by(S::F32_LANES).zip(sums) {
                    finish(row, column, sum);
                }
            },
        );
    }
}

impl Packed<&[f32]> {
    /// Not generic, so that it is compiled once, here.
    fn multiply_borrowed(&self, left: ArrayView2<'_, f32>, start: Start<'_>, mut output: ArrayViewMut2<'_, f32>) {
        assert_eq!(output.dim(), (left.nrows(), self.columns), "the output's size differs from the product's");
        let (right, left, destination) = (self, left.reborrow(), Destination::new(start, &mut output));
        vectorize!(|simd, right: &'a Packed<&'a [f32]>, left: ArrayView2<'a, f32>, destination: Destination<'a>| {
            let mut destination = destination;
            tile::product(
                simd,
                Float(simd),
                left,
                right.words,
                right.columns,
                #[inline(always)]
                |row, column, sums| destination.put(simd, row, column, sums),
            );
        });
    }
}
