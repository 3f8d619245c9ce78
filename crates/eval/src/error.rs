//! What can be wrong with an evaluation's input.

/// The result of an evaluation.
pub type Result<T> = std::result::Result<T, Error>;

/// Input that cannot be evaluated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("{predictions} predictions were given for {labels} labels; give one for each")]
    Lengths { predictions: usize, labels: usize },
    #[error("score {index} (counting from 0) is {value}; scores must be finite")]
    Score { index: usize, value: f64 },
    #[error("the probability {0} is not between 0 and 1")]
    Probability(f64),
    #[error("there is nothing to evaluate")]
    Empty,
    #[error("{groups} groups cannot fill {folds} folds; choose from 2 folds to one a group")]
    Folds { folds: usize, groups: usize },
    #[error("a paired test needs predictions of the same groups, in the same order, with the same labels")]
    Unpaired,
    #[error("{name} must be {rule}")]
    Parameter { name: &'static str, rule: &'static str },
}

pub(crate) fn check_lengths(predictions: usize, labels: usize) -> Result<()> {
    if predictions == labels { Ok(()) } else { Err(Error::Lengths { predictions, labels }) }
}
