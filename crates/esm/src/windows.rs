//! Overlapping windows for chains longer than the model has seen.

use std::ops::Range;

/// The most residues that ESM-2 takes at once.
pub const MAX_WINDOW: usize = 1022;
const MIN_OVERLAP: usize = 256;

/// The fewest equal, evenly spaced windows that cover a chain.
pub(crate) fn windows(length: usize) -> Vec<Range<usize>> {
    if length <= MAX_WINDOW {
        return std::iter::once(0..length).collect();
    }
    let count = (length - MIN_OVERLAP).div_ceil(MAX_WINDOW - MIN_OVERLAP);
    let size = (length - MIN_OVERLAP).div_ceil(count) + MIN_OVERLAP;
    (0..count).map(|index| index * (length - size) / (count - 1)).map(|start| start..start + size).collect()
}

/// A window's say in a residue. It grows with the square of the distance from a cut, since the model takes a cut for
/// the end of the chain.
pub(crate) fn weight(window: &Range<usize>, length: usize, position: usize) -> f32 {
    let before = if window.start == 0 { MIN_OVERLAP } else { position - window.start + 1 };
    let after = if window.end == length { MIN_OVERLAP } else { window.end - position };
    (before.min(after).min(MIN_OVERLAP) as f32 / MIN_OVERLAP as f32).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_cover_any_chain_and_fade_without_a_step() {
        for length in (1000..3000).step_by(7).chain([1022, 1023, 35_213]) {
            let windows = windows(length);
            assert_eq!((windows[0].start, windows[windows.len() - 1].end), (0, length));
            assert!(windows.iter().all(|window| window.len() <= MAX_WINDOW));
            assert!(windows.windows(3).all(|three| three[0].end <= three[2].start));
            for pair in windows.windows(2) {
                assert!(pair[0].end >= pair[1].start + MIN_OVERLAP);
                let mut previous = 0.0;
                for position in pair[1].start..pair[0].end {
                    let [old, new] = [0, 1].map(|index| weight(&pair[index], length, position));
                    let share = new / (old + new);
                    assert!((share - previous).abs() < 0.01);
                    previous = share;
                }
                assert!(previous > 0.99);
            }
        }
    }
}
