//! β-turns and their nine types.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

/// A β-turn: the index of the first of its four residues, from 0, and its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn(pub usize, pub TurnType);

impl Turn {
    /// The number of residues in a β-turn.
    pub const LENGTH: usize = 4;

    /// The indices of its residues.
    pub fn residues(self) -> Range<usize> {
        self.0..self.0.saturating_add(Self::LENGTH)
    }
}

/// Hutchinson and Thornton's types, set by φ and ψ of the two middle residues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[allow(missing_docs, reason = "the names are the field's own")]
pub enum TurnType {
    I,
    #[serde(rename = "I'")]
    IPrime,
    II,
    #[serde(rename = "II'")]
    IIPrime,
    IV,
    VIa1,
    VIa2,
    VIb,
    VIII,
}

impl TurnType {
    /// Every type; `ALL[kind as usize]` is `kind`.
    pub const ALL: [Self; 9] =
        [Self::I, Self::IPrime, Self::II, Self::IIPrime, Self::IV, Self::VIa1, Self::VIa2, Self::VIb, Self::VIII];
    const NAMES: [&str; 9] = ["I", "I'", "II", "II'", "IV", "VIa1", "VIa2", "VIb", "VIII"];

    /// The usual name, such as `II'`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl fmt::Display for TurnType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Also takes `p` for the prime, which is awkward in a shell.
impl FromStr for TurnType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().replace(['p', '′', '’'], "'");
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&name));
        found.ok_or_else(|| format!("`{text}` is no turn type; choose from {}", Self::NAMES.join(", ")))
    }
}

impl TryFrom<String> for TurnType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
