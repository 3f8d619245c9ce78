//! A variable and its transformation.

use serde::{Deserialize, Serialize};

use crate::{Error, column::Column};

/// The powers that are tried; 0 stands for the logarithm.
pub(super) const POWERS: [f64; 8] = [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0];

/// The richest curve that a variable may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Degree {
    /// A straight line: 1 degree of freedom.
    Linear,
    /// One power: 2 degrees of freedom.
    Fp1,
    /// Two powers: 4 degrees of freedom.
    Fp2,
}

impl Degree {
    /// The degrees of freedom, where a power counts as one.
    pub fn df(self) -> usize {
        1 << self as usize
    }

    /// The degree with `df` degrees of freedom.
    pub fn from_df(df: usize) -> Result<Self, Error> {
        let found = [Self::Linear, Self::Fp1, Self::Fp2].into_iter().find(|degree| degree.df() == df);
        found.ok_or(Error::Parameter { name: "df", rule: "1 (a line), 2 (one power) or 4 (two powers)" })
    }
}

/// A column that is offered to [`Mfp`](super::Mfp).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name in tables and warnings.
    pub name: String,
    /// The richest curve to try.
    pub degree: Degree,
}

impl Variable {
    /// A variable whose curve may be as rich as `degree`.
    pub fn new(name: impl Into<String>, degree: Degree) -> Self {
        Self { name: name.into(), degree }
    }
}

/// A variable as the model uses it: powers of z = (x + shift) / scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FpVariable {
    /// Its name.
    pub name: String,
    /// Its column in the data.
    pub column: usize,
    /// The richest curve that was tried.
    pub degree: Degree,
    /// What makes every fitted value positive.
    pub shift: f64,
    /// The power of ten that brings them near 1.
    pub scale: f64,
    /// The chosen powers; none if the variable was dropped.
    pub powers: Vec<f64>,
    /// The least and greatest fitted x.
    pub range: (f64, f64),
    /// The mean fitted x.
    pub mean: f64,
}

impl FpVariable {
    /// The variable as a straight line, shifted and scaled for `values`.
    pub(super) fn new(variable: &Variable, column: usize, values: &[f64]) -> Self {
        let range = values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)));
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let (mut shift, mut scale) = (0.0, 1.0);
        if variable.degree > Degree::Linear {
            shift = if range.0 > 0.0 { 0.0 } else { shift_above_zero(values, range.0) };
            scale = 10_f64.powi((mean + shift).log10().round_ties_even().max(-100.0) as i32);
        }
        Self {
            name: variable.name.clone(),
            column,
            degree: variable.degree,
            shift,
            scale,
            powers: vec![1.0],
            range,
            mean,
        }
    }

    /// The degrees of freedom of the chosen curve; 0 if the variable was dropped.
    pub fn df(&self) -> usize {
        if self.is_linear() { 1 } else { 2 * self.powers.len() }
    }

    fn is_linear(&self) -> bool {
        self.powers == [1.0]
    }

    /// z for a line, which goes on past the fitted range. For a curve it is held within that range, outside which
    /// powers may turn round or be undefined, and above where they overflow.
    pub(super) fn z(&self, x: f64, curved: bool) -> f64 {
        if curved { ((self.held(x) + self.shift) / self.scale).max(1e-50) } else { (x + self.shift) / self.scale }
    }

    /// `x`, or the nearer end of the fitted range.
    pub(super) fn held(&self, x: f64) -> f64 {
        x.max(self.range.0).min(self.range.1)
    }

    /// The value of each term at `x`.
    pub(super) fn terms(&self, x: f64) -> impl Iterator<Item = f64> {
        let z = self.z(x, !self.is_linear());
        (0..self.powers.len()).map(move |at| self.term(at, z))
    }

    /// A column for each term.
    pub(super) fn columns(&self, values: &[f64], labels: &[bool]) -> Vec<Column> {
        let z = |row: usize| self.z(values[row], !self.is_linear());
        (0..self.powers.len()).map(|at| Column::new(labels, |row| self.term(at, z(row)))).collect()
    }

    /// Whether the term at `at` repeats the power before it.
    pub(super) fn repeats(&self, at: usize) -> bool {
        at > 0 && self.powers[at] == self.powers[at - 1]
    }

    fn term(&self, at: usize, z: f64) -> f64 {
        let value = power(z, self.powers[at], || z.ln());
        if self.repeats(at) { value * z.ln() } else { value }
    }
}

/// z to one of [`POWERS`].
#[inline]
pub(super) fn power(z: f64, power: f64, logarithm: impl FnOnce() -> f64) -> f64 {
    match power {
        -2.0 => (z * z).recip(),
        -1.0 => z.recip(),
        -0.5 => z.sqrt().recip(),
        0.0 => logarithm(),
        0.5 => z.sqrt(),
        2.0 => z * z,
        3.0 => z * z * z,
        _ => z,
    }
}

/// The smallest gap between values, minus the `least` of them, rounded up to a tenth.
fn shift_above_zero(values: &[f64], least: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let gap = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).reduce(f64::min);
    let shift = ((gap.unwrap_or(1.0) - least) * 10.0).ceil() / 10.0;
    // A gap can be lost to rounding.
    if least + shift > 0.0 { shift } else { (shift + 0.1).max(shift * (1.0 + 1e-9)) }
}
