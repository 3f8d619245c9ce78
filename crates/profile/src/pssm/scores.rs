//! From observed frequencies to log-odds scores, with pseudocounts from BLOSUM62.
//!
//! After Altschul et al. (1997): a column's frequencies f suggest the pseudocounts gⱼ = Σᵢ fᵢ·pⱼ·2^(sᵢⱼ/2), where p is
//! the background and s is BLOSUM62. The score is 2·log₂(qⱼ/pⱼ) with q = (α·f + β·g)/(α + β), where α grows with the
//! diversity of the alignment. With no diversity α is 0, and the scores are BLOSUM62's own.

use super::{IMPOSSIBLE, Row};
use crate::entry::meanings;

/// How often each amino acid occurs in a column, in any unit.
pub type Frequencies = [f32; 20];

/// β, the weight of the pseudocounts. This value comes closest to `psiblast -in_msa` on SCOP domains' alignments.
const PSEUDOCOUNTS: f32 = 6.0;

/// Robinson and Robinson's frequencies, which BLAST uses.
const BACKGROUND: Frequencies = [
    0.078, 0.0513, 0.0449, 0.0536, 0.0192, 0.0426, 0.063, 0.0738, 0.022, 0.0514, 0.0902, 0.0574, 0.0224, 0.0386, 0.052,
    0.0712, 0.0584, 0.0133, 0.0322, 0.0644,
];

#[rustfmt::skip]
const BLOSUM62: [Row; 20] = [
    [ 4, -1, -2, -2,  0, -1, -1,  0, -2, -1, -1, -1, -1, -2, -1,  1,  0, -3, -2,  0],
    [-1,  5,  0, -2, -3,  1,  0, -2,  0, -3, -2,  2, -1, -3, -2, -1, -1, -3, -2, -3],
    [-2,  0,  6,  1, -3,  0,  0,  0,  1, -3, -3,  0, -2, -3, -2,  1,  0, -4, -2, -3],
    [-2, -2,  1,  6, -3,  0,  2, -1, -1, -3, -4, -1, -3, -3, -1,  0, -1, -4, -3, -3],
    [ 0, -3, -3, -3,  9, -3, -4, -3, -3, -1, -1, -3, -1, -2, -3, -1, -1, -2, -2, -1],
    [-1,  1,  0,  0, -3,  5,  2, -2,  0, -3, -2,  1,  0, -3, -1,  0, -1, -2, -1, -2],
    [-1,  0,  0,  2, -4,  2,  5, -2,  0, -3, -3,  1, -2, -3, -1,  0, -1, -3, -2, -2],
    [ 0, -2,  0, -1, -3, -2, -2,  6, -2, -4, -4, -2, -3, -3, -2,  0, -2, -2, -3, -3],
    [-2,  0,  1, -1, -3,  0,  0, -2,  8, -3, -3, -1, -2, -1, -2, -1, -2, -2,  2, -3],
    [-1, -3, -3, -3, -1, -3, -3, -4, -3,  4,  2, -3,  1,  0, -3, -2, -1, -3, -1,  3],
    [-1, -2, -3, -4, -1, -2, -3, -4, -3,  2,  4, -2,  2,  0, -3, -2, -1, -2, -1,  1],
    [-1,  2,  0, -1, -3,  1,  1, -2, -1, -3, -2,  5, -1, -3, -1,  0, -1, -3, -2, -2],
    [-1, -1, -2, -3, -1,  0, -2, -3, -2,  1,  2, -1,  5,  0, -2, -1, -1, -1, -1,  1],
    [-2, -3, -3, -3, -2, -3, -3, -3, -1,  0,  0, -3,  0,  6, -4, -2, -2,  1,  3, -1],
    [-1, -2, -2, -1, -3, -1, -1, -2, -2, -3, -3, -1, -2, -4,  7, -1, -1, -4, -3, -2],
    [ 1, -1,  1,  0, -1,  0,  0,  0, -1, -2, -2,  0, -1, -2, -1,  4,  1, -3, -2, -2],
    [ 0, -1,  0, -1, -1, -1, -1, -2, -2, -1, -1, -1, -1, -2, -1,  1,  5, -2, -2,  0],
    [-3, -3, -4, -4, -2, -2, -3, -2, -2, -3, -2, -3, -1,  1, -4, -3, -2, 11,  2, -3],
    [-2, -2, -2, -3, -2, -1, -2, -3,  2, -1, -1, -2, -1,  3, -3, -2, -2,  2,  7, -1],
    [ 0, -3, -3, -3, -1, -2, -2, -3, -3,  3,  1, -2,  1, -1, -2, -2,  0, -3, -1,  4],
];

/// The profile of a sequence that has no known relative: each residue's row of BLOSUM62.
pub fn blosum62(sequence: &str) -> Vec<Row> {
    sequence.bytes().map(blosum62_row).collect()
}

/// An ambiguous letter takes the better score of its meanings, and X takes −1 as in BLAST.
fn blosum62_row(residue: u8) -> Row {
    let rows = meanings(residue.to_ascii_uppercase()).map(|index| BLOSUM62[index]);
    rows.reduce(|a, b| std::array::from_fn(|index| a[index].max(b[index]))).unwrap_or([-1; 20])
}

/// Scores each column. One that holds nothing takes the BLOSUM62 row of its residue.
pub fn from_frequencies(columns: &[Frequencies], residues: &str) -> Vec<Row> {
    let odds = BLOSUM62.map(|row| row.map(|score| (f32::from(score) / 2.0).exp2()));
    let columns: Vec<Option<Frequencies>> = columns.iter().map(normalised).collect();
    let mean_entropy = columns.iter().flatten().map(entropy).sum::<f32>() / columns.len() as f32;
    // The effective number of kinds of residue in a column, less the one that any sequence shows.
    let alpha = mean_entropy.exp() - 1.0;
    let score = |(index, residue): (usize, u8)| {
        let Some(observed) = columns[index] else { return blosum62_row(residue) };
        std::array::from_fn(|j| {
            let suggested: f32 = observed.iter().zip(&odds).map(|(frequency, odds)| frequency * odds[j]).sum();
            let ratio = (alpha * observed[j] / BACKGROUND[j] + PSEUDOCOUNTS * suggested) / (alpha + PSEUDOCOUNTS);
            ((2.0 * ratio.log2()).round() as i8).max(IMPOSSIBLE)
        })
    };
    residues.bytes().enumerate().map(score).collect()
}

fn normalised(column: &Frequencies) -> Option<Frequencies> {
    let total: f32 = column.iter().sum();
    (total > 0.0).then(|| column.map(|frequency| frequency / total))
}

fn entropy(column: &Frequencies) -> f32 {
    column.iter().filter(|&&frequency| frequency > 0.0).map(|frequency| -frequency * frequency.ln()).sum()
}
