//! Kernel values against a packed set of rows, on all threads.
//!
//! Threads share out the other set, so each result is summed in one order whatever their number.

use betaturn_kernel::{Aligned, math, vectorize};
use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{
    gaussian,
    panel::{Frame, Panel},
};
use crate::Rows;

/// The rows in a panel. Sums leave single precision after each.
const PANEL_ROWS: usize = 256;
/// The rows that a thread takes through all the panels at once.
const SUM_ROWS: usize = 96;
const FILL_ROWS: usize = 96;
/// Left to itself, rayon cuts so few pieces that a thread may idle for a quarter of the time.
const PARTS_AT_ONCE: usize = 2;

/// What [`Bank::fill`] stores.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// −‖x − y‖²/2, which serves every γ.
    Closeness,
    /// The kernel at this [`rate`](super::rate).
    Kernel(f32),
}

/// Rows packed for the right of a product.
pub(crate) struct Bank {
    frame: Frame,
    panels: Vec<Panel>,
}

impl Bank {
    pub(crate) fn new(frame: &Frame, rows: Rows<'_>, indices: &[usize]) -> Self {
        let panels = indices
            .par_chunks(PANEL_ROWS)
            .with_max_len(PARTS_AT_ONCE)
            .map(|part| Panel::new(frame, rows, part))
            .collect();
        Self { frame: frame.clone(), panels }
    }

    /// Adds Σⱼ `weights`[j]·K(x, yⱼ) to `sums`, for each listed row x.
    pub(crate) fn add_sums(&self, rate: f32, weights: &[f32], rows: Rows<'_>, indices: &[usize], sums: &mut [f64]) {
        let mut padded = Aligned::zeros(self.panels.len() * PANEL_ROWS);
        padded[..weights.len()].copy_from_slice(weights);
        let parts = indices.par_chunks(SUM_ROWS).zip(sums.par_chunks_mut(SUM_ROWS));
        parts.with_max_len(PARTS_AT_ONCE).for_each(|(indices, sums)| {
            let left = self.frame.place(rows, indices);
            for (panel, weights) in self.panels.iter().zip(padded.as_chunks().0) {
                add_panel(panel, left.view(), rate, weights, sums);
            }
        });
    }

    /// Fills one of `outputs` for each listed row. Lanes past the bank's last row get values of no meaning.
    pub(crate) fn fill(&self, entry: Entry, rows: Rows<'_>, indices: &[usize], outputs: &mut [&mut [f32]]) {
        indices.par_chunks(FILL_ROWS).zip(outputs.par_chunks_mut(FILL_ROWS)).for_each(|(indices, outputs)| {
            let left = self.frame.place(rows, indices);
            let mut rests: Vec<_> = outputs.iter_mut().map(|row| row.chunks_mut(PANEL_ROWS)).collect();
            let next_parts =
                |_| Vec::from_iter(rests.iter_mut().map(|rest| rest.next().expect("outputs are long enough")));
            let parts: Vec<_> = self.panels.iter().map(next_parts).collect();
            let parts = self.panels.par_iter().zip(parts).with_max_len(PARTS_AT_ONCE);
            parts.for_each(|(panel, mut parts)| fill_panel(panel, left.view(), entry, &mut parts));
        });
    }
}

fn add_panel(panel: &Panel, left: ArrayView2<'_, f32>, rate: f32, weights: &[f32; PANEL_ROWS], sums: &mut [f64]) {
    let left = left.reborrow();
    vectorize!(|simd,
                panel: &'a Panel,
                left: ArrayView2<'a, f32>,
                rate: f32,
                weights: &'a [f32; PANEL_ROWS],
                sums: &'a mut [f64]| {
        let mut totals = [simd.splat_f32s(0.0); SUM_ROWS];
        let weights = S::as_simd_f32s(weights).0;
        panel.for_each_vector(
            simd,
            left,
            #[inline(always)]
            |row, column, closeness| {
                let kernel = gaussian(simd, closeness, rate);
                totals[row] = simd.mul_add_e_f32s(weights[column / S::F32_LANES], kernel, totals[row]);
            },
        );
        for (sum, &total) in sums.iter_mut().zip(&totals) {
            *sum += f64::from(simd.reduce_sum_f32s(total));
        }
    });
}

fn fill_panel<'o>(panel: &'o Panel, left: ArrayView2<'o, f32>, entry: Entry, outputs: &'o mut [&'o mut [f32]]) {
    vectorize!(|simd, panel: &'a Panel, left: ArrayView2<'a, f32>, entry: Entry, outputs: &'a mut [&'a mut [f32]]| {
        panel.for_each_vector(
            simd,
            left,
            #[inline(always)]
            |row, column, closeness| {
                let value = match entry {
                    Entry::Closeness => closeness,
                    Entry::Kernel(rate) => gaussian(simd, closeness, rate),
                };
                math::store(simd, &mut outputs[row][column..], value);
            },
        );
    });
}
