//! A fitted fractional-polynomial model.

use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FpVariable, Interaction, Screening, Step, interaction::product};
use crate::{Coefficient, Error, LogisticFit, Result, error::check_values, inference::probability};

/// A fitted model, with the record of its selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MfpFit {
    /// The variables in the order of their visits, then those that failed the screen.
    pub variables: Vec<FpVariable>,
    /// Every interaction that was tested.
    pub interactions: Vec<Interaction>,
    /// The regression on each variable's terms, then on the kept interactions. [`Self::terms`] names them.
    pub fit: LogisticFit,
    /// The deviance with every variable as a line.
    pub linear_deviance: f64,
    /// Each variable's fit on its own, if there was a screen.
    pub screening: Vec<Screening>,
    /// Every visit.
    pub steps: Vec<Step>,
    /// Whether the powers stopped changing within 20 cycles.
    pub settled: bool,
}

/// A named coefficient.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// `Intercept`; `age.1` and `age.2` for a variable's powers; `age:bmi` for an interaction.
    pub name: String,
    /// What the coefficient multiplies, such as `(age/100)^3 * ln(age/100)`.
    pub formula: String,
    /// The estimate and its error.
    pub coefficient: Coefficient,
}

impl MfpFit {
    /// Each row's probability. The columns are those of the fit.
    ///
    /// Past its fitted range a curve or an interaction is held level, and a line goes on.
    pub fn predict(&self, x: ArrayView2<'_, impl Copy + Into<f64> + Sync>) -> Result<Vec<f64>> {
        check_values(x, self.variables.len())?;
        self.check()?;
        let predict = |row: ArrayView1<'_, _>| {
            let x = |column: usize| Into::<f64>::into(row[column]);
            let main = self.variables.iter().flat_map(|variable| variable.terms(x(variable.column)));
            probability(self.fit.logit(main.chain(self.kept_pairs().map(|pair| product(pair, &self.variables, x)))))
        };
        Ok(x.axis_iter(Axis(0)).into_par_iter().with_min_len(4096).map(predict).collect())
    }

    /// The main effect of `variables[at]` on the log-odds at `x`, relative to its effect at its mean.
    pub fn effect(&self, at: usize, x: f64) -> f64 {
        let Some(variable) = self.variables.get(at) else { return 0.0 };
        let first = self.variables[..at].iter().map(|variable| variable.powers.len()).sum();
        let changes = variable.terms(x).zip(variable.terms(variable.mean)).map(|(here, at_mean)| here - at_mean);
        changes.zip(self.fit.coefficients.iter().skip(first)).map(|(change, beta)| change * beta.estimate).sum()
    }

    /// The intercept and every coefficient, named.
    pub fn terms(&self) -> Vec<Term> {
        let main = self.variables.iter().flat_map(|variable| {
            (0..variable.powers.len()).map(move |at| (format!("{}.{}", variable.name, at + 1), formula(variable, at)))
        });
        let centred = |at: usize| self.variables.get(at).map_or(String::new(), |v| scaled(&v.name, -v.mean, v.scale));
        let products = self.kept_pairs().map(|pair| (self.interaction_name(pair), pair.map(centred).join(" * ")));
        let names = [("Intercept".to_owned(), "1".to_owned())].into_iter().chain(main).chain(products);
        let coefficients = [&self.fit.intercept].into_iter().chain(&self.fit.coefficients);
        names.zip(coefficients).map(|((name, formula), &coefficient)| Term { name, formula, coefficient }).collect()
    }

    /// A sentence for each reason to distrust the model; none for a sound one.
    pub fn warnings(&self) -> Vec<String> {
        let terms = self.terms();
        let name = |column: usize| terms.get(column + 1).map_or(String::new(), |term| term.name.clone());
        let mut warnings = self.fit.diagnosis.warnings(name);
        warnings.extend((!self.settled).then(|| "the powers were still changing in the last cycle".to_owned()));
        warnings
    }

    /// The name of an [`Interaction`]'s pair, such as `age:bmi`.
    pub fn interaction_name(&self, pair: [usize; 2]) -> String {
        pair.map(|at| self.variables.get(at).map_or("", |variable| &variable.name)).join(":")
    }

    fn kept_pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.interactions.iter().filter(|interaction| interaction.kept).map(|interaction| interaction.pair)
    }

    /// A model that was read from a file may hold any indices.
    fn check(&self) -> Result<()> {
        let mut indices = self.variables.iter().map(|variable| variable.column).chain(self.kept_pairs().flatten());
        let terms =
            self.variables.iter().map(|variable| variable.powers.len()).sum::<usize>() + self.kept_pairs().count();
        let sound = indices.all(|index| index < self.variables.len()) && terms == self.fit.coefficients.len();
        if sound { Ok(()) } else { Err(Error::Damaged) }
    }
}

/// (name + shift) / scale, without the parts that do nothing, and bracketed unless it is the bare name.
fn scaled(name: &str, shift: f64, scale: f64) -> String {
    let shifted = if shift == 0.0 { name.to_owned() } else { format!("({name}{:+})", shift as f32) };
    if scale == 1.0 { shifted } else { format!("({shifted}/{})", scale as f32) }
}

fn formula(variable: &FpVariable, at: usize) -> String {
    let z = scaled(&variable.name, variable.shift, variable.scale);
    let logarithm = if z == variable.name { format!("ln({z})") } else { format!("ln{z}") };
    let power = match variable.powers[at] {
        0.0 => logarithm.clone(),
        1.0 => z,
        power => format!("{z}^{power}"),
    };
    if variable.repeats(at) { format!("{power} * {logarithm}") } else { power }
}
