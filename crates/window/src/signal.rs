//! Chains end to end, with padding between them.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// The widest window.
pub const MAX_WIDTH: usize = 1001;

/// A window or a track of the wrong shape.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A window must have a central residue.
    #[error("a window's width must be odd and at most {MAX_WIDTH}, and is {0}")]
    Width(usize),
    /// A residue must have at least one value.
    #[error("the tracks have no channels")]
    NoChannels,
    /// Every chain must have the same tracks.
    #[error("expected {expected} values a residue, found {found}")]
    Channels {
        /// The signal's channels.
        expected: usize,
        /// The chain's.
        found: usize,
    },
    /// A stored signal's parts disagree.
    #[error("the signal's values do not match its chains")]
    Inconsistent,
}

/// A matrix of rows that hold a residue's channels, or padding: half a window of default values around each chain.
///
/// Window i is the rows i to i + width − 1. Those that are centred on padding belong to no residue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored<T>", bound(deserialize = "T: Copy + Default + Deserialize<'de>"))]
pub struct Signal<T = f32> {
    channels: usize,
    width: usize,
    lengths: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy + Default> Signal<T> {
    /// A signal with no chains.
    ///
    /// # Errors
    /// If `width` is even or above [`MAX_WIDTH`], or there are no `channels`.
    pub fn new(channels: usize, width: usize) -> Result<Self, Error> {
        check_shape(channels, width)?;
        Ok(Self { channels, width, lengths: Vec::new(), values: vec![T::default(); width / 2 * channels] })
    }

    /// Appends a chain, which has a row a residue.
    ///
    /// # Errors
    /// If its columns are not the signal's channels.
    pub fn push(&mut self, chain: ArrayView2<'_, T>) -> Result<(), Error> {
        if chain.ncols() != self.channels {
            return Err(Error::Channels { expected: self.channels, found: chain.ncols() });
        }
        self.lengths.push(chain.nrows());
        self.values.extend(chain);
        self.values.resize(self.values.len() + self.width / 2 * self.channels, T::default());
        Ok(())
    }

    /// The values in a row.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The rows in a window.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The residues in each chain.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// All rows, one after another.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// For each residue, chain by chain, the number of its window.
    pub fn residue_windows(&self) -> Vec<usize> {
        let (mut windows, mut first) = (Vec::with_capacity(self.values.len() / self.channels), 0);
        for length in &self.lengths {
            windows.extend(first..first + length);
            first += length + self.width / 2;
        }
        windows
    }

    /// The values in a window, row by row, or `None` past the last.
    pub fn window(&self, number: usize) -> Option<&[T]> {
        self.values.get(number.checked_mul(self.channels)?..)?.get(..self.width * self.channels)
    }

    /// Each residue's window as a row.
    pub fn to_matrix(&self) -> Array2<T> {
        let windows = Vec::from_iter(self.residue_windows().into_iter().filter_map(|number| self.window(number)));
        Array2::from_shape_vec((windows.len(), self.width * self.channels), windows.concat())
            .expect("windows are alike")
    }

    /// The same chains with `decode(channel, value)` in place of each value, padding included.
    pub fn map<U>(&self, decode: impl Fn(usize, T) -> U) -> Signal<U> {
        let mut values = Vec::with_capacity(self.values.len());
        for row in self.values.chunks_exact(self.channels) {
            values.extend(row.iter().enumerate().map(|(channel, &value)| decode(channel, value)));
        }
        Signal { channels: self.channels, width: self.width, lengths: self.lengths.clone(), values }
    }
}

fn check_shape(channels: usize, width: usize) -> Result<(), Error> {
    match (channels, width) {
        (0, _) => Err(Error::NoChannels),
        _ if width.is_multiple_of(2) || width > MAX_WIDTH => Err(Error::Width(width)),
        _ => Ok(()),
    }
}

/// A [`Signal`] as it is read, before its parts are compared.
#[derive(Deserialize)]
struct Stored<T> {
    channels: usize,
    width: usize,
    lengths: Vec<usize>,
    values: Vec<T>,
}

impl<T> TryFrom<Stored<T>> for Signal<T> {
    type Error = Error;

    fn try_from(Stored { channels, width, lengths, values }: Stored<T>) -> Result<Self, Error> {
        check_shape(channels, width)?;
        let rows = lengths.iter().try_fold(width / 2, |rows, &length| length.checked_add(width / 2)?.checked_add(rows));
        match rows.and_then(|rows| rows.checked_mul(channels)) == Some(values.len()) {
            true => Ok(Self { channels, width, lengths, values }),
            false => Err(Error::Inconsistent),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn wrong_shapes_are_refused() {
        assert_eq!(Signal::<f32>::new(23, 8), Err(Error::Width(8)));
        assert_eq!(Signal::<f32>::new(0, 7), Err(Error::NoChannels));
        let pushed = Signal::<f32>::new(23, 7).unwrap().push(Array2::zeros((5, 32)).view());
        assert_eq!(pushed, Err(Error::Channels { expected: 23, found: 32 }));
        let stored = Stored { channels: 2, width: 3, lengths: vec![usize::MAX], values: vec![0_u8; 6] };
        assert_eq!(Signal::try_from(stored), Err(Error::Inconsistent));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_window_sees_its_own_chain_and_zeros(lengths in vec(0..12_usize, 0..5), channels in 1..4_usize, half in 0..6_usize) {
            let value = |chain: usize, residue: usize, channel: usize| 1 + channel + 10 * residue + 1000 * chain;
            let mut signal = Signal::new(channels, 2 * half + 1).unwrap();
            let mut expected = Vec::new();
            for (chain, &length) in lengths.iter().enumerate() {
                let rows = Array2::from_shape_fn((length, channels), |(residue, channel)| value(chain, residue, channel));
                signal.push(rows.view()).unwrap();
                for shifted in (0..length).flat_map(|residue| residue..=residue + 2 * half) {
                    let residue = shifted.checked_sub(half).filter(|&residue| residue < length);
                    expected.extend((0..channels).map(|channel| residue.map_or(0, |at| value(chain, at, channel))));
                }
            }
            prop_assert_eq!(signal.to_matrix().into_raw_vec_and_offset().0, expected);
        }
    }
}
