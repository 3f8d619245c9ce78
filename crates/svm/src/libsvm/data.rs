//! Sparse records into dense rows.

use std::{io::Read, ops::Range};

use rayon::prelude::*;

use super::{
    bad_line,
    text::{Batches, Piece, Record},
};
use crate::{
    Error, Points, Result,
    points::{ORIGIN_SAMPLE, origin_of},
};

/// The most values, zeros included, in a file's rows: 8 GiB of memory.
pub const MAX_VALUES: usize = 1 << 31;
/// Past this many values, a file must list one in [`MAX_SPARSITY`] of them.
const SMALL_VALUES: usize = 1 << 25;
const MAX_SPARSITY: usize = 200;

/// A training file.
#[derive(Clone, Debug)]
pub struct Data {
    /// The rows, a column for each index up to the largest.
    pub points: Points,
    /// Each row's label.
    pub labels: Vec<i32>,
    /// The index of the first column: 1, or 0 if the file uses that.
    pub first_index: usize,
}

impl Data {
    /// Reads a file.
    ///
    /// # Errors
    /// Names the first line that is malformed, has a label that is no integer, or passes a limit.
    pub fn read(reader: impl Read) -> Result<Self> {
        let mut labels = Vec::new();
        let (points, first_index) = read_rows(&mut Batches::new(reader, 0), |&Record { line, leader, .. }| {
            labels.push(leader as i32);
            match f64::from(leader as i32) == leader {
                true => Ok(()),
                false => Err(bad_line(line, format!("the label {leader} is not a 32-bit integer; number the classes"))),
            }
        })?;
        Ok(Self { points, labels, first_index })
    }

    /// The two labels, lesser first, and for each row whether it has the greater.
    ///
    /// # Errors
    /// If there are not exactly two.
    pub fn two_classes(&self) -> Result<([i32; 2], Vec<bool>)> {
        let distinct = Vec::from_iter(std::collections::BTreeSet::from_iter(self.labels.iter().copied()));
        let [lesser, greater] = distinct[..] else { return Err(Error::Classes(distinct.len())) };
        Ok(([lesser, greater], self.labels.iter().map(|&label| label == greater).collect()))
    }

    /// The γ that LIBSVM takes when it is given none: one over the largest index.
    pub fn default_gamma(&self) -> f64 {
        1.0 / (self.first_index + self.points.dimension() - 1).max(1) as f64
    }
}

/// Reads all records, showing each to `visit`. Returns their rows and the index of the first column.
pub(super) fn read_rows(
    batches: &mut Batches<impl Read>,
    mut visit: impl FnMut(&Record) -> Result<()>,
) -> Result<(Points, usize)> {
    let mut table = Table { points: Points { origin: vec![0.0], offsets: Vec::new() }, indices: 1..2 };
    let (mut used, mut rows, mut listed) = (1..2, 0, 0);
    while let Some(pieces) = batches.next()? {
        for (record, features) in records(pieces) {
            visit(record)?;
            if let (Some(first), Some(last)) = (features.first(), features.last()) {
                used = used.start.min(first.0)..used.end.max(last.0 + 1);
            }
            (rows, listed) = (rows + 1, listed + features.len());
            check_size(record.line, rows, used.len(), listed)?;
        }
        if table.points.is_empty() {
            table.set_indices(used.clone());
            table.choose_origin(pieces);
        } else if used.start < table.indices.start || used.end > table.indices.end {
            // With room to spare, so that a file whose indices creep up is not laid out again and again.
            table.set_indices(used.start..used.end + used.end / 8);
        }
        table.append(pieces);
    }
    table.set_indices(used);
    Ok((table.points, table.indices.start))
}

pub(super) fn records(pieces: &[Piece]) -> impl Iterator<Item = (&Record, &[(usize, f64)])> {
    pieces.iter().flat_map(|piece| piece.records.iter().map(|record| (record, piece.features(record))))
}

fn check_size(line: usize, rows: usize, columns: usize, listed: usize) -> Result<()> {
    let problem = match rows.saturating_mul(columns) {
        values if values > MAX_VALUES => format!("pass the limit of {MAX_VALUES} values; use fewer"),
        values if values > SMALL_VALUES.max(listed * MAX_SPARSITY) => {
            "are nearly all zeros, and rows are stored densely; use fewer features, or a sparse solver".to_owned()
        }
        _ => return Ok(()),
    };
    Err(bad_line(line, format!("{rows} rows of {columns} features {problem}")))
}

struct Table {
    points: Points,
    /// The index of each column.
    indices: Range<usize>,
}

impl Table {
    /// Adds columns of zeros at either end, or drops columns from the right.
    fn set_indices(&mut self, indices: Range<usize>) {
        if indices == self.indices {
            return;
        }
        let (old, new, shift) = (self.indices.len(), indices.len(), self.indices.start - indices.start);
        let (rows, kept) = (self.points.len(), old.min(new - shift));
        let Points { origin, offsets } = &mut self.points;
        origin.splice(..0, vec![0.0; shift]);
        origin.resize(new, 0.0);
        offsets.resize(rows * old.max(new), 0.0);
        for step in 0..rows {
            let row = if new > old { rows - 1 - step } else { step };
            offsets.copy_within(row * old..row * old + kept, row * new + shift);
            offsets[row * new..][..shift].fill(0.0);
            offsets[row * new..][shift + kept..new].fill(0.0);
        }
        offsets.truncate(rows * new);
        self.indices = indices;
    }

    fn choose_origin(&mut self, pieces: &[Piece]) {
        let sample: Vec<_> = records(pieces).map(|(_, features)| features).take(ORIGIN_SAMPLE).collect();
        for (origin, index) in self.points.origin.iter_mut().zip(self.indices.clone()) {
            let value = |row: &&[(usize, f64)]| row.binary_search_by_key(&index, |entry| entry.0).map(|at| row[at].1);
            *origin = origin_of(sample.iter().map(|row| value(row).unwrap_or(0.0)));
        }
    }

    fn append(&mut self, pieces: &[Piece]) {
        let Points { origin, offsets } = &mut self.points;
        let (start, features) = (offsets.len(), Vec::from_iter(records(pieces).map(|(_, features)| features)));
        offsets.par_extend(rayon::iter::repeat_n(0.0, features.len() * origin.len()));
        let rows = offsets[start..].par_chunks_exact_mut(origin.len()).zip(features).with_min_len(32);
        rows.for_each(|(row, features)| _ = scatter(features, self.indices.start, origin, row));
    }
}

/// Writes `features` to `row` as offsets from `origin`. Returns the sum of the squares of those that have no column.
pub(super) fn scatter(features: &[(usize, f64)], first_index: usize, origin: &[f64], row: &mut [f32]) -> f64 {
    row.iter_mut().zip(origin).for_each(|(offset, origin)| *offset = (0.0 - origin) as f32);
    let mut outside = 0.0;
    for &(index, value) in features {
        let column = index.wrapping_sub(first_index);
        match origin.get(column) {
            Some(origin) => row[column] = (value - origin) as f32,
            None => outside += value * value,
        }
    }
    outside
}
