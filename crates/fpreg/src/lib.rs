#![doc = include_str!("../README.md")]

mod cholesky;
mod column;
mod diagnosis;
mod error;
mod fp;
mod inference;
mod likelihood;
mod logistic;
mod newton;
mod ridge;
mod stepwise;

pub use diagnosis::{Alias, Diagnosis, Separation};
pub use error::{Error, MAX_COLUMNS, Result};
pub use fp::{Degree, FpVariable, Interaction, Mfp, MfpFit, Screening, Step, Summary, Term, Variable};
pub use inference::{Coefficient, Test};
pub use logistic::{Logistic, LogisticFit};
pub use ridge::{Ridge, RidgeFit};
pub use stepwise::{BackwardWald, Elimination, Selection};
