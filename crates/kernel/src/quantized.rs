//! Products in 8-bit integers, with one scale for each left row and each right column.
//!
//! A few large values would leave the rest of a row no precision. So both matrices are first multiplied, along their
//! shared dimension, by a Hadamard matrix H of order 16, which spreads each value over sixteen places. H·Hᵀ = 16·I,
//! so the product only gains a factor.

use std::ops::Deref;

use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use pulp::Simd;

use crate::{
    Aligned, Packed, Start,
    integer::{self, IntegerDot, WithIntegers},
    math::{self, ROUNDER},
    packed::{Destination, combine},
    tile, vectorize,
};

const HADAMARD_ORDER: usize = 16;
const WORD_BYTES: usize = 4;

/// Writes `values`, which it overwrites, as rotated bytes plus `offset`, and returns the value of one unit.
#[inline(always)]
fn quantize<S: Simd>(simd: S, values: &mut [f32], offset: u8, bytes: &mut [u8]) -> f32 {
    for stage in 0..HADAMARD_ORDER.ilog2() {
        let length = values.len() >> stage;
        for block in values.chunks_exact_mut(length) {
            let (low, high) = block.split_at_mut(length / 2);
            let ((low, low_rest), (high, high_rest)) = (S::as_mut_simd_f32s(low), S::as_mut_simd_f32s(high));
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (simd.add_f32s(*low, *high), simd.sub_f32s(*low, *high));
            }
            for (low, high) in low_rest.iter_mut().zip(high_rest) {
                (*low, *high) = (*low + *high, *low - *high);
            }
        }
    }
    let unit = math::largest_size(simd, values).max(1e-20) / 127.0;
    let (factor, rounder) = (unit.recip(), ROUNDER + f32::from(offset));
    for (byte, value) in bytes.iter_mut().zip(values) {
        *byte = (*value * factor + rounder).to_bits() as u8;
    }
    unit
}

/// The left matrix of a [`Quantized`] product, built a row at a time.
#[derive(Debug, Default)]
pub struct QuantizedRows {
    words: Aligned,
    units: Vec<f32>,
}

impl QuantizedRows {
    /// Removes the rows and keeps their memory.
    pub fn clear(&mut self) {
        self.words.resize(0);
        self.units.clear();
    }

    /// Appends `row`, using it as scratch space.
    pub fn push(&mut self, row: &mut [f32]) {
        struct Push<'a>(&'a mut QuantizedRows, &'a mut [f32]);
        impl WithIntegers for Push<'_> {
            #[inline(always)]
            fn run<S: Simd, D: IntegerDot<S>>(self, simd: S, _: D) {
                let Self(rows, row) = self;
                let start = rows.words.len();
                rows.words.resize(start + row.len() / WORD_BYTES);
                let bytes = bytemuck::cast_slice_mut(&mut rows.words[start..]);
                rows.units.push(quantize(simd, row, D::LEFT_OFFSET, bytes));
            }
        }
        integer::dispatch(Push(self, row));
    }
}

/// The right-hand matrix of a product in 8-bit integers. It needs [`has_int8`](crate::has_int8).
#[derive(Clone, Debug)]
pub struct Quantized<Words = Aligned> {
    /// The panels, then each column's unit, then 128 times each column's sum.
    words: Words,
    depth: usize,
    columns: usize,
}

impl Quantized {
    /// The rows of the matrix must be a multiple of this.
    pub const DEPTH_MULTIPLE: usize = HADAMARD_ORDER;

    /// Quantizes and packs `matrix`.
    ///
    /// # Panics
    /// If its rows are no multiple of [`Self::DEPTH_MULTIPLE`].
    pub fn new(matrix: ArrayView2<'_, f32>) -> Self {
        let (depth, columns) = matrix.dim();
        assert!(depth > 0 && depth % Self::DEPTH_MULTIPLE == 0, "{depth} rows cannot be rotated");
        let mut words = Aligned::zeros(Self::word_count(depth, columns));
        let (panels, rest) = words.split_at_mut(Packed::word_count(depth / WORD_BYTES, columns));
        let (units, offsets) = rest.split_at_mut(columns);
        let mut transposed = Array2::<f32>::zeros((columns, depth / WORD_BYTES));
        for (index, mut target) in transposed.outer_iter_mut().enumerate() {
            let values = &mut matrix.column(index).to_vec()[..];
            let column: &mut [u8] = bytemuck::cast_slice_mut(target.as_slice_mut().expect("rows are contiguous"));
            let bytes = &mut *column;
            let unit = vectorize!(|simd, values: &'a mut [f32], bytes: &'a mut [u8]| -> f32 {
                quantize(simd, values, 0, bytes)
            });
            units[index] = unit / HADAMARD_ORDER as f32;
            offsets[index] = bytemuck::cast(column.iter().map(|&byte| i32::from(byte as i8)).sum::<i32>() * 128);
        }
        panels.copy_from_slice(Packed::new(transposed.t()).words());
        Self { words, depth, columns }
    }

    /// The length of [`words`](Self::words) for a matrix of `depth` rows.
    pub fn word_count(depth: usize, columns: usize) -> usize {
        Packed::word_count(depth / WORD_BYTES, columns) + 2 * columns
    }
}

impl<'a> Quantized<&'a [f32]> {
    /// Borrows stored [`words`](Self::words).
    pub fn from_words(words: &'a [f32], depth: usize, columns: usize) -> Self {
        Self { words, depth, columns }
    }
}

impl<Words: Deref<Target = [f32]>> Quantized<Words> {
    /// The packed form, for storing.
    pub fn words(&self) -> &[f32] {
        &self.words
    }

    /// Sets `output` to `start + left × self`.
    ///
    /// # Panics
    /// If the sizes disagree, or the rows of `output` are not contiguous.
    pub fn multiply(&self, left: &QuantizedRows, start: Start<'_>, mut output: ArrayViewMut2<'_, f32>) {
        assert_eq!(output.dim(), (left.units.len(), self.columns), "the output's size differs from the product's");
        let right = Quantized::from_words(&self.words, self.depth, self.columns);
        Product { left, right, destination: Destination::new(start, &mut output) }.dispatch();
    }
}

struct Product<'a> {
    left: &'a QuantizedRows,
    right: Quantized<&'a [f32]>,
    destination: Destination<'a>,
}

impl Product<'_> {
    /// Not generic, so that it is compiled once, here.
    #[inline(never)]
    fn dispatch(self) {
        integer::dispatch(self);
    }
}

impl WithIntegers for Product<'_> {
    #[inline(always)]
    fn run<S: Simd, D: IntegerDot<S>>(self, simd: S, dot: D) {
        let Self { left, right, mut destination } = self;
        let shape = (left.units.len(), right.depth / WORD_BYTES);
        let rows = ArrayView2::from_shape(shape, &left.words).expect("the matrices' inner sizes agree");
        let (panels, rest) = right.words.split_at(right.words.len() - 2 * right.columns);
        let (units, offsets) = rest.split_at(right.columns);
        tile::product(
            simd,
            dot,
            rows,
            panels,
            right.columns,
            #[inline(always)]
            |row, column, sums| {
                if D::LEFT_OFFSET != 0 {
                    combine(
                        simd,
                        sums,
                        &offsets[column..],
                        #[inline(always)]
                        |sum, offset| {
                            let (sum, offset) = (simd.transmute_i32s_f32s(sum), simd.transmute_i32s_f32s(offset));
                            simd.transmute_f32s_i32s(simd.sub_i32s(sum, offset))
                        },
                    );
                }
                let row_unit = simd.splat_f32s(left.units[row]);
                combine(
                    simd,
                    sums,
                    &units[column..],
                    #[inline(always)]
                    |sum, unit| {
                        simd.mul_f32s(dot.to_float(simd.transmute_i32s_f32s(sum)), simd.mul_f32s(unit, row_unit))
                    },
                );
                destination.put(simd, row, column, sums);
            },
        );
    }
}
