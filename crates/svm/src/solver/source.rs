//! Where the solver gets kernel values, and the source that a grid's problems share.

use std::io;

use betaturn_kernel::{Aligned, Simd, math, vectorize};
use memmap2::MmapMut;
use rayon::prelude::*;

use super::block::PADDING;
use crate::{
    Rows,
    kernel::{Bank, Entry, Frame, gaussian},
};

/// A change to one row's coefficient.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub(crate) row: usize,
    pub(crate) amount: f32,
    /// Whether the coefficient is now between its bounds, and so likely to change again.
    pub(crate) is_free: bool,
}

/// Kernel values among the rows of a problem. Lists of rows ascend.
pub(crate) trait Source: Send {
    /// Fills `outputs` with the kernel matrix of `set`.
    fn block(&self, set: &[usize], outputs: &mut [&mut [f32]]);

    /// Σ amount·K(row, column) over `changes`, for each of `columns`.
    fn sums(&self, changes: &[Change], columns: &[usize]) -> Vec<f64>;

    /// Whether fewer active columns would save work now.
    fn gains_by_shrinking(&self) -> bool {
        true
    }

    /// [`Self::sums`], for the columns that round after round asks for.
    fn active_sums(&mut self, changes: &[Change], active: &[usize]) -> Vec<f64> {
        self.sums(changes, active)
    }
}

/// Zeroed memory that costs nothing until it is touched, and then few page faults.
pub(super) struct Arena(MmapMut);

impl Arena {
    pub(super) fn new(length: usize) -> io::Result<Self> {
        let map = MmapMut::map_anon(length.max(1) * size_of::<f32>())?;
        // Huge pages are a hint, which a system may decline.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Ok(Self(map))
    }

    pub(super) fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }

    pub(super) fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// The distance between every two rows, which no γ, C or fold changes.
pub(crate) struct Distances {
    closeness: Arena,
    stride: usize,
}

impl Distances {
    /// The memory that `rows` rows need.
    pub(crate) fn bytes(rows: usize) -> usize {
        rows.saturating_mul(rows.next_multiple_of(PADDING) * size_of::<f32>())
    }

    pub(crate) fn new(frame: &Frame, rows: Rows<'_>) -> io::Result<Self> {
        let (all, stride) = (Vec::from_iter(0..rows.len()), rows.len().next_multiple_of(PADDING));
        let mut closeness = Arena::new(all.len() * stride)?;
        let mut outputs: Vec<_> = closeness.values_mut().chunks_exact_mut(stride).collect();
        Bank::new(frame, rows, &all).fill(Entry::Closeness, rows, &all, &mut outputs);
        Ok(Self { closeness, stride })
    }

    fn row(&self, index: usize) -> &[f32] {
        &self.closeness.values()[index * self.stride..][..self.stride]
    }
}

/// Kernel values at one γ, from shared [`Distances`].
pub(crate) struct Tabulated<'a> {
    pub(crate) distances: &'a Distances,
    pub(crate) rate: f32,
}

impl Source for Tabulated<'_> {
    fn block(&self, set: &[usize], outputs: &mut [&mut [f32]]) {
        for (&row, output) in set.iter().zip(outputs) {
            gather(self.distances.row(row), set, output);
            let (output, rate) = (&mut **output, self.rate);
            vectorize!(|simd, output: &'a mut [f32], rate: f32| math::map(
                simd,
                output,
                #[inline(always)]
                |closeness| gaussian(simd, closeness, rate)
            ));
        }
    }

    fn sums(&self, changes: &[Change], columns: &[usize]) -> Vec<f64> {
        let terms: Vec<_> = changes.iter().map(|change| (change.amount, self.distances.row(change.row))).collect();
        let mut all = vec![0.0; self.distances.stride];
        add_stored(&terms, Some(self.rate), &mut all);
        columns.iter().map(|&column| all[column]).collect()
    }
}

/// Copies the listed entries of `row` to `output`.
pub(super) fn gather(row: &[f32], positions: &[usize], output: &mut [f32]) {
    output.iter_mut().zip(positions).for_each(|(output, &position)| *output = row[position]);
}

/// Adds Σ weight·row over `terms` to `sums`. With a `rate`, the padded rows hold closeness in place of the kernel.
pub(super) fn add_stored(terms: &[(f32, &[f32])], rate: Option<f32>, sums: &mut [f64]) {
    /// The columns that a thread takes, and the terms after which sums leave single precision.
    const COLUMNS: usize = 1024;
    const TERMS: usize = 64;
    sums.par_chunks_mut(COLUMNS).enumerate().for_each(|(number, sums)| {
        let (first, partial) = (number * COLUMNS, &mut Aligned::zeros(sums.len().next_multiple_of(PADDING))[..]);
        vectorize!(|simd,
                    terms: &'a [(f32, &'a [f32])],
                    rate: Option<f32>,
                    first: usize,
                    partial: &'a mut [f32],
                    sums: &'a mut [f64]| {
            for terms in terms.chunks(TERMS) {
                // Four rows at once keep four streams of memory in flight.
                let (groups, rest) = terms.as_chunks::<4>();
                for group in groups {
                    add_group(simd, group, rate, first, partial);
                }
                for term in rest {
                    add_group(simd, &[*term], rate, first, partial);
                }
                sums.iter_mut().zip(&mut *partial).for_each(|(sum, part)| *sum += f64::from(std::mem::take(part)));
            }
        });
    });
}

#[inline(always)]
fn add_group<S: Simd, const N: usize>(
    simd: S,
    terms: &[(f32, &[f32]); N],
    rate: Option<f32>,
    first: usize,
    sums: &mut [f32],
) {
    let rows = terms.map(|(weight, row)| (weight, S::as_simd_f32s(&row[first..][..sums.len()]).0));
    for (index, sum) in S::as_mut_simd_f32s(sums).0.iter_mut().enumerate() {
        for (weight, row) in rows {
            let kernel = match rate {
                Some(rate) => gaussian(simd, row[index], rate),
                None => row[index],
            };
            *sum = simd.mul_add_e_f32s(simd.splat_f32s(weight), kernel, *sum);
        }
    }
}
