//! Columns in the form that the likelihood's kernel reads.
//!
//! A column is centred, scaled to at most 1, and multiplied by its row's sign (+1 for an event, else −1), so that
//! Σ βⱼ·columnⱼ is the margin and the kernel needs no labels. Zeros pad it to whole vectors.

use betaturn_kernel::Aligned;
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

/// The `f64` in the widest vector.
const PADDING: usize = 8;
/// The rows from which a column's centre is taken.
const SAMPLE: usize = 63;

/// sign · (x − centre) / scale.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    values: Aligned,
    pub centre: f64,
    pub scale: f64,
}

impl Column {
    /// The signs themselves.
    pub fn intercept(labels: &[bool]) -> Self {
        Self::filled(labels, |_| 1.0).signed(labels, 0.0)
    }

    /// The column whose entry in each row is `value(row)`. One that overflows is taken as constant.
    pub fn new(labels: &[bool], value: impl Fn(usize) -> f64) -> Self {
        // A median, because an outlier would drag a mean away and make the other rows look constant.
        let mut sample: Vec<f64> = (0..labels.len()).step_by(labels.len().div_ceil(SAMPLE)).map(&value).collect();
        sample.sort_unstable_by(f64::total_cmp);
        Self::filled(labels, value).signed(labels, sample[sample.len() / 2])
    }

    /// The intercept, then every column of `x`.
    pub fn all(x: ArrayView2<'_, impl Copy + Into<f64> + Sync>, labels: &[bool]) -> Vec<Self> {
        let columns = x.axis_iter(Axis(1)).into_par_iter().map(|column| Self::new(labels, |row| column[row].into()));
        let mut all = vec![Self::intercept(labels)];
        all.par_extend(columns);
        all
    }

    /// The padded entries.
    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        bytemuck::cast_slice(&self.values)
    }

    fn filled(labels: &[bool], value: impl Fn(usize) -> f64) -> Self {
        let mut values = Aligned::zeros(2 * labels.len().next_multiple_of(PADDING));
        let entries = &mut bytemuck::cast_slice_mut::<_, f64>(&mut values)[..labels.len()];
        entries.iter_mut().enumerate().for_each(|(row, entry)| *entry = value(row));
        Self { values, centre: 0.0, scale: 1.0 }
    }

    fn signed(mut self, labels: &[bool], centre: f64) -> Self {
        let entries = &mut bytemuck::cast_slice_mut::<_, f64>(&mut self.values)[..labels.len()];
        // Sizes order as their bits do, with NaN highest.
        let largest = f64::from_bits(entries.iter().map(|entry| (entry - centre).abs().to_bits()).max().unwrap_or(0));
        if !(1e-140..1e140).contains(&largest) {
            entries.fill(0.0);
            return self;
        }
        let factors = [-largest.recip(), largest.recip()];
        for (entry, &label) in entries.iter_mut().zip(labels) {
            *entry = (*entry - centre) * factors[usize::from(label)];
        }
        Self { centre, scale: largest, ..self }
    }
}
