//! ESM-2's vocabulary.

pub(crate) const VOCABULARY_SIZE: usize = 33;
pub(crate) const MASK: u8 = 32;
const START: u8 = 0;
const END: u8 = 2;
const FIRST_LETTER: u8 = 4;
const LETTERS: &[u8] = b"LAGVSERTIDPKQNFYMHWCXBUZO";

/// The token of a residue; `X` for a letter outside the vocabulary.
pub(crate) fn token(letter: u8) -> u8 {
    match LETTERS.iter().position(|known| known.eq_ignore_ascii_case(&letter)) {
        Some(index) => FIRST_LETTER + index as u8,
        None => token(b'X'),
    }
}

/// The tokens of `residues`, between the start and end tokens.
pub(crate) fn tokenize(residues: &[u8]) -> Vec<u8> {
    [START].into_iter().chain(residues.iter().map(|&letter| token(letter))).chain([END]).collect()
}
