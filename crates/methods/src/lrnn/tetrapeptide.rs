//! Four consecutive residues, and their hundred features.
//!
//! Only 76 of the features are independent: the twenty of each group sum to 1, and a share is the mean of four
//! occurrences. The regression sets aside each feature that earlier ones determine. With the shares first, those are
//! valine's, which makes it the reference residue, and all of position i+3. The paper lists none of these either.

use std::fmt;

use betaturn_chain::{AMINO_ACIDS, Turn, amino_acid_index};
use ndarray::Array2;

use crate::Example;

const NAMES: [&str; 20] = [
    "Ala", "Arg", "Asn", "Asp", "Cys", "Gln", "Glu", "Gly", "His", "Ile", "Leu", "Lys", "Met", "Phe", "Pro", "Ser",
    "Thr", "Trp", "Tyr", "Val",
];

/// For the shares and for positions i to i+3: the residues that the paper finds to favour a turn, and to oppose one.
const PUBLISHED: [(&str, &str); 5] =
    [("GSDNPTHCKRQ", "IL"), ("DPNSCFLT", "QG"), ("PEKDASRLN", "CG"), ("NDGHEFYTSWRKLQ", ""), ("", "")];

/// A column of the regression: an amino acid's share of the four residues, or its occurrence at one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub usize);

impl Feature {
    /// The number of features.
    pub const COUNT: usize = (1 + Turn::LENGTH) * AMINO_ACIDS.len();

    /// Whether it favours a turn in the paper, if it is one of the 48 that are significant there.
    pub fn published_as_favourable(self) -> Option<bool> {
        let (favouring, opposing) = PUBLISHED.get(self.0 / AMINO_ACIDS.len())?;
        let letter = char::from(self.letter());
        (favouring.contains(letter) || opposing.contains(letter)).then(|| favouring.contains(letter))
    }

    fn letter(self) -> u8 {
        AMINO_ACIDS[self.0 % AMINO_ACIDS.len()]
    }

    fn position(self) -> Option<usize> {
        (self.0 / AMINO_ACIDS.len()).checked_sub(1)
    }

    fn value(self, peptide: &[u8]) -> f32 {
        match self.position() {
            Some(position) => f32::from(peptide.get(position) == Some(&self.letter())),
            None => peptide.iter().filter(|&&letter| letter == self.letter()).count() as f32 / Turn::LENGTH as f32,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = NAMES[self.0 % NAMES.len()];
        match self.position() {
            None => write!(formatter, "share of {name}"),
            Some(0) => write!(formatter, "{name} at i"),
            Some(position) => write!(formatter, "{name} at i+{position}"),
        }
    }
}

/// A row for each of `peptides`, with the features numbered in `columns`.
pub(super) fn features(peptides: &[&[u8]], columns: &[usize]) -> Array2<f32> {
    Array2::from_shape_fn((peptides.len(), columns.len()), |(row, at)| Feature(columns[at]).value(peptides[row]))
}

/// The unbroken tetrapeptides of standard residues, and whether each is a turn.
///
/// Where the labels mark only residues, as BTEVAL's do, four marked residues count as a turn.
pub(super) fn labelled<'a>(examples: impl IntoIterator<Item = &'a Example>) -> (Vec<&'a [u8]>, Vec<bool>) {
    let (mut peptides, mut labels) = (Vec::new(), Vec::new());
    for Example { chain, observed } in examples {
        let mut starts: Vec<bool> = observed.turn.windows(Turn::LENGTH).map(|four| !four.contains(&false)).collect();
        if let Some(turns) = &observed.turns {
            starts = marks(starts.len(), turns.iter().map(|turn| turn.0));
        }
        let breaks = marks(chain.sequence.len(), observed.breaks.iter().copied());
        let all = chain.sequence.as_bytes().windows(Turn::LENGTH).zip(breaks.windows(Turn::LENGTH)).zip(starts);
        for ((peptide, breaks), is_turn) in all {
            if !breaks[1..].contains(&true) && peptide.iter().all(|&letter| amino_acid_index(letter).is_some()) {
                peptides.push(peptide);
                labels.push(is_turn);
            }
        }
    }
    (peptides, labels)
}

fn marks(length: usize, indices: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut marks = vec![false; length];
    indices.filter(|&index| index < length).for_each(|index| marks[index] = true);
    marks
}

#[cfg(test)]
mod tests {
    use betaturn_chain::{Annotation, TurnType};

    use super::*;
    use crate::Chain;

    #[test]
    fn a_tetrapeptide_has_its_shares_and_occurrences() {
        let all = || (0..Feature::COUNT).map(Feature);
        let present = all().filter(|feature| feature.value(b"GNGK") > 0.0);
        let present: Vec<_> = present.map(|feature| format!("{feature} {}", feature.value(b"GNGK"))).collect();
        let expected = "share of Asn 0.25, share of Gly 0.5, share of Lys 0.25, Gly at i 1, Asn at i+1 1, Gly at i+2 1, Lys at i+3 1";
        assert_eq!(present.join(", "), expected);
        assert_eq!(all().filter_map(Feature::published_as_favourable).count(), 48);
    }

    #[test]
    fn breaks_and_unknown_residues_leave_tetrapeptides_out() {
        let mut observed = Annotation { turn: vec![true; 10], breaks: vec![5], ..Annotation::default() };
        let example =
            |observed: &Annotation| Example { chain: Chain::new("a", "YNGKTAAAAX"), observed: observed.clone() };
        assert_eq!(labelled([&example(&observed)]), (vec![&b"YNGK"[..], b"NGKT", b"AAAA"], vec![true; 3]));
        observed.turns = Some(vec![Turn(1, TurnType::I)]);
        assert_eq!(labelled([&example(&observed)]).1, [false, true, false]);
    }
}
