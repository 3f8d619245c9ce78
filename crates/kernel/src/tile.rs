//! The one matrix-product loop, for every element type and instruction set.
//!
//! Both matrices are made of 32-bit words: an `f32`, or four 8-bit integers. The right one lies in panels a few
//! vectors wide. A tile of sums, a few rows by one panel, stays in registers while the loop runs down the panel and
//! broadcasts each left word in turn, so the left matrix needs no packing and may have any strides.

#![allow(unsafe_code, reason = "bounds checks in the innermost loop would halve its speed")]

use ndarray::ArrayView2;
use pulp::Simd;

/// The largest tile.
pub(crate) const MOST_ROWS: usize = 6;
pub(crate) const MOST_VECTORS: usize = 4;
/// The left rows that meet every panel before the next rows start, so that they stay in cache.
const BLOCK_ROWS: usize = 384;

/// The multiply-add at the heart of a product.
pub(crate) trait Dot<S: Simd>: Copy {
    /// Whether [`Self::step`] needs scratch registers, which leaves fewer for sums.
    const NEEDS_SCRATCH: bool = false;

    /// `sum + left · right`, word by word.
    fn step(self, sum: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s;
}

/// The vectors across a panel: six rows of them fill three quarters of the registers.
pub(crate) const fn panel_vectors<S: Simd>() -> usize {
    if S::REGISTER_COUNT >= 32 { MOST_VECTORS } else { MOST_VECTORS / 2 }
}

/// Calls `finish(row, column, sums)` for each row of `left` and each panel. Vectors that start past `columns` are junk.
#[inline(always)]
pub(crate) fn product<S: Simd, D: Dot<S>>(
    simd: S,
    dot: D,
    left: ArrayView2<'_, f32>,
    panels: &[f32],
    columns: usize,
    mut finish: impl FnMut(usize, usize, &mut [S::f32s]),
) {
    let (rows, depth) = left.dim();
    let width = panel_vectors::<S>() * S::F32_LANES;
    assert_eq!(panels.len(), depth * columns.next_multiple_of(width), "the matrices' inner sizes differ");
    let mut sums = [[simd.splat_f32s(0.0); MOST_VECTORS]; MOST_ROWS];
    for block in (0..rows).step_by(BLOCK_ROWS) {
        let end = rows.min(block + BLOCK_ROWS);
        for column in (0..columns).step_by(width) {
            let panel = S::as_simd_f32s(&panels[column * depth..][..width * depth]).0;
            let vectors = (columns - column).min(width).div_ceil(S::F32_LANES);
            let mut row = block;
            while row < end {
                let height = if end - row > 3 && !D::NEEDS_SCRATCH { MOST_ROWS } else { 3 };
                match (height, vectors) {
                    (MOST_ROWS, 3..) => tile::<S, D, MOST_ROWS, 4>(simd, dot, left, row, panel, &mut sums),
                    (MOST_ROWS, _) => tile::<S, D, MOST_ROWS, 2>(simd, dot, left, row, panel, &mut sums),
                    (_, 3..) => tile::<S, D, 3, 4>(simd, dot, left, row, panel, &mut sums),
                    _ => tile::<S, D, 3, 2>(simd, dot, left, row, panel, &mut sums),
                }
                for (offset, &(mut sums)) in sums[..height.min(end - row)].iter().enumerate() {
                    finish(row + offset, column, &mut sums[..panel_vectors::<S>()]);
                }
                row += height;
            }
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant indices keep the sums in registers")]
fn tile<S: Simd, D: Dot<S>, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    dot: D,
    left: ArrayView2<'_, f32>,
    first_row: usize,
    panel: &[S::f32s],
    output: &mut [[S::f32s; MOST_VECTORS]; MOST_ROWS],
) {
    let (row_stride, step_stride) = (left.strides()[0], left.strides()[1]);
    assert!(first_row < left.nrows() && panel.len() == left.ncols() * panel_vectors::<S>());
    // Rows past the last repeat it; their sums are never used.
    let mut starts = [left.as_ptr(); ROWS];
    for row in 0..ROWS {
        starts[row] = left.as_ptr().wrapping_offset((first_row + row).min(left.nrows() - 1) as isize * row_stride);
    }
    // Each tile fetches a sixteenth of the next panel, which is otherwise met cold.
    let part = size_of_val(panel) / 16;
    let mut ahead = panel.as_ptr_range().end.cast::<u8>().wrapping_add(first_row / ROWS % 16 * part);
    let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
    let mut offset = 0;
    for right in panel.chunks_exact(panel_vectors::<S>()) {
        prefetch(ahead);
        ahead = ahead.wrapping_add(size_of_val(right) / 16);
        for row in 0..ROWS {
            // SAFETY: the row is clamped to `left`, and by the assertion the loop takes one step for each column.
            let word = simd.splat_f32s(unsafe { *starts[row].offset(offset) });
            for vector in 0..VECTORS {
                sums[row][vector] = dot.step(sums[row][vector], word, right[vector]);
            }
        }
        offset += step_stride;
    }
    for row in 0..ROWS {
        for vector in 0..VECTORS {
            output[row][vector] = sums[row][vector];
        }
    }
}

#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}
