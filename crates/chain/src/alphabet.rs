//! States that are written as one letter a residue.

/// The twenty amino acids, in the order of PSI-BLAST's columns.
pub const AMINO_ACIDS: &[u8; 20] = b"ARNDCQEGHILKMFPSTWYV";

/// The place of an upper-case letter in [`AMINO_ACIDS`].
#[inline]
pub fn amino_acid_index(letter: u8) -> Option<usize> {
    const INDICES: [Option<u8>; 256] = {
        let mut indices = [None; 256];
        let mut index = 0;
        while index < AMINO_ACIDS.len() {
            indices[AMINO_ACIDS[index] as usize] = Some(index as u8);
            index += 1;
        }
        indices
    };
    INDICES[usize::from(letter)].map(usize::from)
}

/// One of a fixed list of states, each with its letter.
pub trait Letter: Copy + Eq + 'static {
    /// Every state, in the order of one-hot encodings.
    const ALL: &'static [Self];
    /// The letters of [`Self::ALL`].
    const LETTERS: &'static str;

    /// The place in [`Self::ALL`].
    fn index(self) -> usize;

    /// The state's letter.
    fn letter(self) -> char {
        char::from(Self::LETTERS.as_bytes()[self.index()])
    }

    /// The state that a letter of either case stands for.
    fn from_letter(letter: char) -> Option<Self> {
        let position = Self::LETTERS.chars().position(|known| known.eq_ignore_ascii_case(&letter));
        position.map(|index| Self::ALL[index])
    }

    /// A track as a string.
    fn spell(track: &[Self]) -> String {
        track.iter().map(|state| state.letter()).collect()
    }
}

/// Whether a residue lies in a β-turn.
impl Letter for bool {
    const ALL: &'static [Self] = &[false, true];
    const LETTERS: &'static str = "nt";

    fn index(self) -> usize {
        usize::from(self)
    }
}

/// Secondary structure in three states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Secondary {
    /// `H`: an α, 3₁₀ or π helix.
    Helix,
    /// `E`: a strand or a lone bridge.
    Strand,
    /// `C`: everything else.
    Coil,
}

impl Letter for Secondary {
    const ALL: &'static [Self] = &[Self::Helix, Self::Strand, Self::Coil];
    const LETTERS: &'static str = "HEC";

    fn index(self) -> usize {
        self as usize
    }
}

/// A region of the φ/ψ plane (Ison, Hovmöller and Kretsinger 2005).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// β-sheet.
    S,
    /// Polyproline II.
    R,
    /// The bridge below S.
    U,
    /// The bridge below R.
    V,
    /// 3₁₀ helix.
    K,
    /// α-helix.
    A,
    /// Left-handed helix.
    T,
    /// Almost only glycine.
    G,
    /// φ or ψ is undefined.
    N,
}

impl Letter for Shape {
    const ALL: &'static [Self] = &[Self::S, Self::R, Self::U, Self::V, Self::K, Self::A, Self::T, Self::G, Self::N];
    const LETTERS: &'static str = "SRUVKATGN";

    fn index(self) -> usize {
        self as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<L: Letter>() {
        assert_eq!(L::spell(L::ALL), L::LETTERS);
        assert!(L::ALL.iter().all(|&state| L::from_letter(state.letter()) == Some(state)));
        assert!(L::from_letter('?').is_none());
    }

    #[test]
    fn letters_and_states_correspond() {
        check::<bool>();
        check::<Secondary>();
        check::<Shape>();
        assert_eq!(b"AVX".map(amino_acid_index), [Some(0), Some(19), None]);
    }
}
