//! One line of `labels.jsonl`: a chain with its observed or predicted turns.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Secondary, Shape, Turn};

/// A chain with its turns, observed or predicted. Indices start at 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// The chain's name, case-sensitive.
    pub id: String,
    /// The author's chain id, where the chain came from a structure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chain: Option<String>,
    /// One upper-case letter a residue.
    pub sequence: String,
    /// Whether each residue lies in a β-turn.
    #[serde(with = "letters")]
    pub turn: Vec<bool>,
    /// The turns themselves, where they are known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turns: Option<Vec<Turn>>,
    /// Secondary structure; empty where it is not known.
    #[serde(default, with = "letters", skip_serializing_if = "Vec::is_empty")]
    pub secondary: Vec<Secondary>,
    /// Shape letters; empty where they are not known.
    #[serde(default, with = "letters", skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<Shape>,
    /// The residues that follow a gap in the chain.
    #[serde(default)]
    pub breaks: Vec<usize>,
    /// The chain's cross-validation fold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<usize>,
    /// Whether the chain is related to one of bt426, and so trains nothing that is scored there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub near_bt426: bool,
    /// Each residue's predicted probability of lying in a turn; empty for observations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probability: Vec<f32>,
}

/// A way in which an [`Annotation`] contradicts itself.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum AnnotationError {
    #[error("`sequence` must hold one letter a residue, and at least one")]
    Sequence,
    #[error("`{key}` has {found} values for {residues} residues; give one a residue")]
    Length { key: &'static str, found: usize, residues: usize },
    #[error("the turn at index {0} runs past the end of the sequence; indices start at 0")]
    TurnOutside(usize),
    #[error("the break at index {0} is past the end of the sequence; indices start at 0")]
    BreakOutside(usize),
    #[error("the probability {0} is not between 0 and 1")]
    Probability(f32),
}

impl Annotation {
    /// Each run of residues in turns, which stands for a turn where `turns` are not known.
    pub fn turn_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.turn.chunk_by(PartialEq::eq).filter_map(move |run| {
            end += run.len();
            run[0].then_some(end - run.len()..end)
        })
    }

    /// Checks that every track and index fits the sequence.
    pub fn check(&self) -> Result<(), AnnotationError> {
        let residues = self.sequence.len();
        if residues == 0 || !self.sequence.bytes().all(|letter| letter.is_ascii_alphabetic()) {
            return Err(AnnotationError::Sequence);
        }
        for (key, found) in [
            ("turn", self.turn.len()),
            ("secondary", self.secondary.len()),
            ("shape", self.shape.len()),
            ("probability", self.probability.len()),
        ] {
            if found != residues && (found != 0 || key == "turn") {
                return Err(AnnotationError::Length { key, found, residues });
            }
        }
        if let Some(turn) = self.turns.iter().flatten().find(|turn| turn.residues().end > residues) {
            return Err(AnnotationError::TurnOutside(turn.0));
        }
        if let Some(&index) = self.breaks.iter().find(|&&index| index >= residues) {
            return Err(AnnotationError::BreakOutside(index));
        }
        match self.probability.iter().find(|value| !(0.0..=1.0).contains(*value)) {
            Some(&value) => Err(AnnotationError::Probability(value)),
            None => Ok(()),
        }
    }
}

mod letters {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use crate::Letter;

    pub fn serialize<L: Letter, S: Serializer>(track: &[L], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&L::spell(track))
    }

    pub fn deserialize<'a, L: Letter, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<L>, D::Error> {
        let unknown = |letter| D::Error::custom(format!("`{letter}` is none of the letters {}", L::LETTERS));
        let text = String::deserialize(deserializer)?;
        text.chars().map(|letter| L::from_letter(letter).ok_or_else(|| unknown(letter))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(rest: &str) -> Result<(), AnnotationError> {
        let line = format!(r#"{{"id":"a","sequence":"YNGK",{rest}}}"#);
        serde_json::from_str::<Annotation>(&line).unwrap().check()
    }

    #[test]
    fn tracks_must_fit_the_sequence() {
        assert_eq!(check(r#""turn":"tttt","turns":[[0,"I'"]]"#), Ok(()));
        assert_eq!(check(r#""turn":"tttt","turns":[[1,"I"]]"#), Err(AnnotationError::TurnOutside(1)));
        assert_eq!(check(r#""turn":"nnnn","breaks":[4]"#), Err(AnnotationError::BreakOutside(4)));
        assert_eq!(check(r#""turn":"""#), Err(AnnotationError::Length { key: "turn", found: 0, residues: 4 }));
        assert_eq!(check(r#""turn":"nnnn","probability":[0,0,2,0]"#), Err(AnnotationError::Probability(2.0)));
    }
}
