//! Dropout whose masks are random stretches of one table, so that a row costs one random number.

use betaturn_kernel::vectorize;
use ndarray::Array2;
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::forward::flat_mut;

const STARTS: usize = 8192;

pub(super) struct Dropout {
    /// The factor on the values that are kept.
    pub gain: f32,
    table: Vec<f32>,
}

impl Dropout {
    pub fn new(rate: f32, columns: usize, generator: &mut impl Rng) -> Self {
        let gain = (1.0 - rate).recip();
        let table = (0..STARTS + columns).map(|_| if generator.gen_bool(rate.into()) { 0.0 } else { gain });
        Self { gain, table: table.collect() }
    }

    pub fn apply(&self, rows: &mut Array2<f32>, generator: &mut Xoshiro256PlusPlus) {
        let (columns, values, table) = (rows.ncols(), flat_mut(rows), &self.table[..]);
        vectorize!(|_simd,
                    values: &'a mut [f32],
                    columns: usize,
                    table: &'a [f32],
                    generator: &'a mut Xoshiro256PlusPlus| {
            for row in values.chunks_exact_mut(columns) {
                for (value, mask) in row.iter_mut().zip(&table[generator.gen_range(0..STARTS)..]) {
                    *value *= mask;
                }
            }
        });
    }
}
