//! What can be wrong with a regression's input, and the checks that find it.

use ndarray::ArrayView2;

/// The most columns that a model may have: a fit takes the cube of their number.
pub const MAX_COLUMNS: usize = 4096;
/// Far above any measurement, and low enough that no product of values overflows.
const MAX_VALUE: f64 = 1e100;

/// The result of a fit or a prediction.
pub type Result<T> = std::result::Result<T, Error>;

/// Input that cannot be fitted. Separation and collinearity are no errors: see [`Diagnosis`](crate::Diagnosis).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("{rows} rows were given with {labels} labels; give one label a row")]
    Rows { rows: usize, labels: usize },
    #[error("the data have {found} columns, but the model has {expected} variables")]
    Columns { expected: usize, found: usize },
    #[error("{0} columns are more than the limit of {MAX_COLUMNS}")]
    TooManyColumns(usize),
    #[error("row {row}, column {column} (counting from 0) holds {value:e}; values must be finite and below 1e100")]
    Value { row: usize, column: usize, value: f64 },
    #[error("the response must hold both outcomes")]
    OneClass,
    #[error("{name} must be {rule}")]
    Parameter { name: &'static str, rule: &'static str },
    #[error("the model's parts do not fit each other; it is damaged")]
    Damaged,
}

/// Checks the sizes and classes of training data.
pub(crate) fn check_shape((rows, columns): (usize, usize), labels: &[bool]) -> Result<()> {
    if rows != labels.len() {
        Err(Error::Rows { rows, labels: labels.len() })
    } else if columns > MAX_COLUMNS {
        Err(Error::TooManyColumns(columns))
    } else if !(labels.contains(&true) && labels.contains(&false)) {
        Err(Error::OneClass)
    } else {
        Ok(())
    }
}

/// Checks that `x` has `expected` columns of usable values.
pub(crate) fn check_values(x: ArrayView2<'_, impl Copy + Into<f64>>, expected: usize) -> Result<()> {
    if x.ncols() != expected {
        return Err(Error::Columns { expected, found: x.ncols() });
    }
    let usable = |value: f64| value.abs() < MAX_VALUE;
    if x.fold(true, |all, &value| all & usable(value.into())) {
        return Ok(());
    }
    let unusable = x.indexed_iter().find(|&(_, &value)| !usable(value.into()));
    unusable.map_or(Ok(()), |((row, column), &value)| Err(Error::Value { row, column, value: value.into() }))
}

/// Checks the level of a test.
pub(crate) fn check_level(name: &'static str, level: f64) -> Result<()> {
    if (0.0..=1.0).contains(&level) { Ok(()) } else { Err(Error::Parameter { name, rule: "from 0 to 1" }) }
}

/// Checks the weight of a penalty.
pub(crate) fn check_ridge(ridge: f64) -> Result<()> {
    let refusal = Error::Parameter { name: "the ridge penalty", rule: "finite and at least 0" };
    if (0.0..MAX_VALUE).contains(&ridge) { Ok(()) } else { Err(refusal) }
}
