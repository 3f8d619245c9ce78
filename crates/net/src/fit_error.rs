//! Why a perceptron or principal components could not be fitted.

/// A fault in the rows or settings given to a fit.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum FitError {
    #[error("there must be at least one {0}")]
    Empty(&'static str),
    #[error("there are {found} {what} where {expected} are needed")]
    Size { what: &'static str, found: usize, expected: usize },
    #[error("the class {class} is outside the {classes} classes, which count from 0")]
    Class { class: usize, classes: usize },
    #[error("an input is infinite or not a number")]
    NotFinite,
    #[error("the covariance matrix could not be decomposed: {0}")]
    Decomposition(String),
}

impl FitError {
    pub(crate) fn check_inputs(inputs: ndarray::ArrayView2<'_, f32>) -> Result<(), Self> {
        if inputs.is_empty() {
            return Err(Self::Empty("row and one column"));
        }
        if inputs.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(Self::NotFinite) }
    }
}
