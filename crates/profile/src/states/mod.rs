//! Predicted secondary structure and shape strings: one letter a residue, in rows or in wrapped blocks.

mod blocks;
mod jpred;
mod rows;

use betaturn_chain::{Letter, Secondary, Shape};

use crate::{Entry, Result, Track};

/// A track that is written as letters.
trait State: Track {
    /// What a line or field of it should hold, for messages.
    const EXPECTED: &'static str;
    /// The names that programs give to its column or line.
    const LABELS: &'static [&'static str];

    /// The state that a letter stands for under `label`.
    fn decode(letter: char, label: &str) -> Option<Self>;
}

/// The names that programs give to the column or line of residues.
const RESIDUE_LABELS: &[&str] = &["aa", "seq", "sequence", "residue", "res", "query", "OrigSeq"];

fn parse<S: State>(text: &str) -> Result<Vec<Entry<S>>> {
    if rows::is_table(text) { rows::parse(text) } else { blocks::parse(text) }
}

impl State for Secondary {
    const EXPECTED: &'static str = "secondary structure as H, E and C, or in DSSP's letters";
    const LABELS: &'static [&'static str] =
        &["q3", "ss3", "ss", "sec", "secondary", "pred", "prediction", "jnetpred", "structure", "state", "q8", "ss8"];

    fn decode(letter: char, label: &str) -> Option<Self> {
        // Frag1D writes sheet and random coil, where DSSP's S is a bend.
        let is_frag1d = label.eq_ignore_ascii_case("sec");
        match letter.to_ascii_uppercase() {
            'S' if is_frag1d => Some(Self::Strand),
            'R' if is_frag1d => Some(Self::Coil),
            'H' | 'G' | 'I' => Some(Self::Helix),
            'E' | 'B' => Some(Self::Strand),
            'C' | 'L' | 'T' | 'S' | '-' => Some(Self::Coil),
            _ => None,
        }
    }
}

impl Track for Secondary {
    const NAME: &'static str = "secondary structure";
    const FORMATS: &'static str = "those of PSIPRED, S4PRED, JPred, SPIDER3, NetSurfP, Frag1D and PROTEUS";
    const EXTENSIONS: &'static [&'static str] =
        &["ss2", "horiz", "ss", "ss3", "jnet", "concise", "spd33", "spd3", "i1", "predfrag1d", "proteus", "netsurfp"];

    fn parse(text: &str, _sequence: Option<&str>) -> Result<Vec<Entry<Self>>> {
        if jpred::is_jpred(text) { jpred::parse(text) } else { parse(text) }
    }
}

impl State for Shape {
    const EXPECTED: &'static str = "a shape string in the letters S, R, U, V, K, A, T, G and N";
    const LABELS: &'static [&'static str] = &["s8", "shape", "shapes", "shapestring", "dsp", "pred", "prediction"];

    fn decode(letter: char, _label: &str) -> Option<Self> {
        Self::from_letter(letter)
    }
}

impl Track for Shape {
    const NAME: &'static str = "shape string";
    const FORMATS: &'static str = "those of Frag1D and DSP";
    const EXTENSIONS: &'static [&'static str] = &["shape", "dsp", "predfrag1d", "frag1d"];

    fn parse(text: &str, _sequence: Option<&str>) -> Result<Vec<Entry<Self>>> {
        parse(text)
    }
}
