//! Feature vectors in single precision: owned [`Points`], and borrowed [`Rows`] that may overlap.

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, same_size};

/// The largest size of a feature. Squared distances then stay finite in single precision.
pub const LARGEST_VALUE: f64 = 1e15;
/// The first rows, from which the origin is chosen.
pub(crate) const ORIGIN_SAMPLE: usize = 64;

/// A matrix of features, a row a point.
///
/// Values are single-precision offsets from a double-precision origin. The origin is zero except in columns such as
/// dates, whose spread is so much smaller than their size that single precision would lose it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Vec<f64>, Vec<f32>)", into = "(Vec<f64>, Vec<f32>)")]
pub struct Points {
    pub(crate) origin: Vec<f64>,
    pub(crate) offsets: Vec<f32>,
}

impl Points {
    /// Copies `matrix`.
    ///
    /// # Errors
    /// If it has no columns, or a value is not within [`LARGEST_VALUE`].
    pub fn new<A: Copy + Into<f64>>(matrix: ArrayView2<'_, A>) -> Result<Self> {
        let sample = matrix.slice_axis(Axis(0), (..matrix.nrows().min(ORIGIN_SAMPLE)).into());
        let columns = sample.columns().into_iter();
        let origin = columns.map(|column| origin_of(column.iter().map(|&value| value.into()))).collect();
        Self::with_origin(matrix, origin, 0)
    }

    /// Copies `matrix`, whose rows errors count from `first_row`.
    pub(crate) fn with_origin<A: Copy + Into<f64>>(
        matrix: ArrayView2<'_, A>,
        origin: Vec<f64>,
        first_row: usize,
    ) -> Result<Self> {
        same_size("features", origin.len(), matrix.ncols())?;
        if origin.is_empty() {
            return Err(Error::NoFeatures);
        }
        let mut offsets = Vec::with_capacity(matrix.len());
        for (row, values) in (first_row..).zip(matrix.rows()) {
            let values = values.as_standard_layout();
            let values = values.as_slice().expect("the layout is standard");
            check_row(row, values)?;
            offsets.extend(values.iter().zip(&origin).map(|(&value, origin)| (value.into() - origin) as f32));
        }
        Ok(Self { origin, offsets })
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.offsets.len() / self.dimension()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// The number of features.
    pub fn dimension(&self) -> usize {
        self.origin.len()
    }

    /// The points as the solver reads them.
    pub fn rows(&self) -> Rows<'_> {
        Rows { values: &self.offsets, dimension: self.dimension(), step: self.dimension() }
    }

    /// The points in their original coordinates.
    pub fn to_array(&self) -> Array2<f64> {
        let value = |(row, column): (usize, usize)| {
            self.origin[column] + f64::from(self.offsets[row * self.dimension() + column])
        };
        Array2::from_shape_fn((self.len(), self.dimension()), value)
    }

    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        let mut offsets = Vec::with_capacity(indices.len() * self.dimension());
        indices.iter().for_each(|&index| offsets.extend_from_slice(self.rows().get(index)));
        Self { origin: self.origin.clone(), offsets }
    }
}

impl TryFrom<(Vec<f64>, Vec<f32>)> for Points {
    type Error = Error;

    fn try_from((origin, offsets): (Vec<f64>, Vec<f32>)) -> Result<Self> {
        if origin.is_empty() {
            return Err(Error::NoFeatures);
        }
        same_size("values", offsets.len().next_multiple_of(origin.len()), offsets.len())?;
        Ok(Self { origin, offsets })
    }
}

impl From<Points> for (Vec<f64>, Vec<f32>) {
    fn from(points: Points) -> Self {
        (points.origin, points.offsets)
    }
}

/// The origin for a column, from a sample of it: zero, unless the values huddle far from there.
pub(crate) fn origin_of(sample: impl Iterator<Item = f64>) -> f64 {
    let mut sample: Vec<f64> = sample.collect();
    sample.sort_unstable_by(f64::total_cmp);
    // Quartiles, so that a stray value such as a zero for "missing" does not hide the huddle.
    let quartile = |which: usize| sample.get(sample.len() * which / 4).copied().unwrap_or(0.0);
    let (median, spread) = (quartile(2), quartile(3) - quartile(1));
    if median.abs() > 16.0 * spread.max(1.0) { median.round() } else { 0.0 }
}

fn check_row<A: Copy + Into<f64>>(row: usize, values: &[A]) -> Result<()> {
    let allowed = |value: A| value.into().abs() <= LARGEST_VALUE;
    // The fold has no early exit, and so is vectorised.
    if values.iter().fold(true, |all, &value| all & allowed(value)) {
        return Ok(());
    }
    let column = values.iter().take_while(|&&value| allowed(value)).count();
    Err(Error::Value { row, column, value: values[column].into() })
}

/// Borrowed feature vectors: the rows of a matrix, or every window of consecutive rows.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: &'a [f32],
    dimension: usize,
    /// The distance between the starts of two neighbours.
    step: usize,
}

impl<'a> Rows<'a> {
    /// The windows over `signal`, a row-major matrix of `channels` columns. Window i is its rows i to i + `width` − 1.
    ///
    /// Windows share their memory, and a width of 1 gives the matrix's own rows.
    ///
    /// # Errors
    /// If a window has no features, the last row is incomplete, or a value is not within [`LARGEST_VALUE`].
    pub fn windows(signal: &'a [f32], channels: usize, width: usize) -> Result<Self> {
        let dimension = channels.checked_mul(width).filter(|&product| product > 0).ok_or(Error::NoFeatures)?;
        same_size("values", signal.len().next_multiple_of(channels), signal.len())?;
        signal.chunks_exact(channels).enumerate().try_for_each(|(row, values)| check_row(row, values))?;
        Ok(Self { values: signal, dimension, step: channels })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        (self.values.len() + self.step).saturating_sub(self.dimension) / self.step
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of features in a row.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of the signal's rows in a window.
    pub(crate) fn width(&self) -> usize {
        self.dimension / self.step
    }

    /// The signal under the windows.
    pub(crate) fn signal(&self) -> Self {
        Self { dimension: self.step, ..*self }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.step..][..self.dimension]
    }
}
