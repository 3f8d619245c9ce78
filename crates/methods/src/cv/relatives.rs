//! Families of similar sequences, which must share a fold.
//!
//! As in BLAST, two sequences that share a word are extended along its diagonal, and if that scores well they are
//! aligned with gaps. Words are spelt in ten classes of amino acids, so that distant relatives share one too.

use betaturn_chain::{AMINO_ACIDS, amino_acid_index};
use betaturn_profile::pssm::{Row, blosum62};
use rayon::prelude::*;

/// The classes of Murphy, Wallqvist and Levy (2000).
const CLASSES: [&str; 10] = ["LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H"];
const WORD: usize = 5;
/// An extension ends when it falls this far below its best, and earns an alignment with this score.
const DROP: i32 = 16;
const TRIGGER: i32 = 42;
/// The costs of a gap's first residue and of each further one, with Karlin and Altschul's λ and K for them.
const GAP: [i32; 2] = [12, 1];
const LAMBDA: f64 = 0.267;
const K: f64 = 0.041;
const E_VALUE: f64 = 1e-3;
/// The sequences that are searched between updates of the families.
const BATCH: usize = 64;

/// A sequence as columns of its profile, with `None` for residues that must not match.
struct Coded {
    columns: Vec<Option<u8>>,
    profile: Vec<Row>,
}

impl Coded {
    fn new(sequence: &str) -> Self {
        // A histidine tag says nothing of kinship.
        let masked = sequence.replace("HHHHH", "XXXXX");
        Self {
            columns: masked.bytes().map(|letter| amino_acid_index(letter).map(|index| index as u8)).collect(),
            profile: blosum62(&masked),
        }
    }

    /// Each word's position and number. A word of one class is left out, since repeats would match everything.
    fn words(&self) -> impl Iterator<Item = (usize, usize)> {
        let classes = AMINO_ACIDS.map(|letter| CLASSES.iter().position(|class| class.as_bytes().contains(&letter)));
        let number = move |word: &[Option<u8>]| {
            word.iter().try_fold(0, |number, &column| Some(number * CLASSES.len() + classes[usize::from(column?)]?))
        };
        let words = self.columns.windows(WORD).map(number).enumerate();
        words.filter_map(|(at, number)| Some((at, number.filter(|number| number % 11_111 != 0)?)))
    }

    /// The score of the best stretch of the diagonal through two positions.
    fn extend(&self, own: usize, other: &Self, theirs: usize) -> i32 {
        let after = self.profile[own..].iter().zip(&other.columns[theirs..]);
        let before = self.profile[..own].iter().rev().zip(other.columns[..theirs].iter().rev());
        best_prefix(after) + best_prefix(before)
    }

    /// Whether a local alignment with affine gaps (Gotoh 1982) reaches `least`.
    fn aligns(&self, other: &Self, least: i32) -> bool {
        let mut above = vec![(0, 0); other.columns.len()];
        self.profile.iter().any(|row| {
            let (mut diagonal, mut left, mut across, mut best) = (0, 0, 0, 0);
            for ((cell, down), &column) in above.iter_mut().zip(&other.columns) {
                *down = (*down - GAP[1]).max(*cell - GAP[0]);
                across = (across - GAP[1]).max(left - GAP[0]);
                left = (diagonal + score(row, column)).max(*down).max(across).max(0);
                diagonal = std::mem::replace(cell, left);
                best = best.max(left);
            }
            best >= least
        })
    }
}

fn score(row: &Row, column: Option<u8>) -> i32 {
    column.map_or(-1, |column| row[usize::from(column)].into())
}

fn best_prefix<'a>(pairs: impl Iterator<Item = (&'a Row, &'a Option<u8>)>) -> i32 {
    let (mut sum, mut best) = (0, 0);
    for (row, &column) in pairs {
        sum += score(row, column);
        best = best.max(sum);
        if sum < best - DROP || best >= TRIGGER {
            break;
        }
    }
    best
}

/// For each sequence, the first one of its family. Equal sequences, and hits at E < 0.001 in the whole set, are kin.
pub fn families(sequences: &[&str]) -> Vec<usize> {
    let mut firsts = std::collections::HashMap::new();
    let mut family: Vec<usize> =
        (0..sequences.len()).map(|index| *firsts.entry(sequences[index]).or_insert(index)).collect();
    let distinct: Vec<usize> = (0..sequences.len()).filter(|&index| family[index] == index).collect();
    let coded: Vec<Coded> = sequences.par_iter().map(|sequence| Coded::new(sequence)).collect();
    let residues: usize = distinct.iter().map(|&index| sequences[index].len()).sum();
    let mut places = vec![Vec::<(u32, u32)>::new(); CLASSES.len().pow(WORD as u32)];
    for &index in &distinct {
        coded[index].words().for_each(|(at, word)| places[word].push((index as u32, at as u32)));
    }
    for batch in distinct.chunks(BATCH) {
        let search = |&index: &usize| {
            let (query, mut tried, mut found) = (&coded[index], vec![false; index], vec![false; sequences.len()]);
            let least = ((K * (query.columns.len() * residues) as f64 / E_VALUE).ln() / LAMBDA).ceil() as i32;
            let mut kin = vec![family[index]];
            for (own, word) in query.words() {
                for (other, theirs) in places[word]
                    .iter()
                    .map(|&(other, at)| (other as usize, at as usize))
                    .take_while(|place| place.0 < index)
                {
                    if !tried[other] && !found[family[other]] && query.extend(own, &coded[other], theirs) >= TRIGGER {
                        tried[other] = true;
                        found[family[other]] = query.aligns(&coded[other], least);
                        kin.extend(found[family[other]].then_some(family[other]));
                    }
                }
            }
            kin
        };
        for kin in batch.par_iter().map(search).collect::<Vec<_>>().into_iter().filter(|kin| kin.len() > 1) {
            let mut merged = Vec::from_iter(kin.iter().map(|&member| family[member]));
            merged.sort_unstable();
            family.iter_mut().filter(|first| merged.binary_search(first).is_ok()).for_each(|first| *first = merged[0]);
        }
    }
    family
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn homologues_are_kin_and_a_shared_tag_is_not() {
        let ubiquitin = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGGHHHHHHHHHH";
        let protein_g = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTEHHHHHHHHHH";
        let nedd8 = "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG";
        assert_eq!(families(&[protein_g, ubiquitin, "YNG", nedd8, "YNG"]), [0, 1, 2, 1, 2]);
    }
}
