//! Which chains are held out together.

use std::collections::{BTreeMap, BTreeSet};

use betaturn_eval::folds_by_group;

use super::families;
use crate::{Error, Example, Result};

/// The papers' usual number of folds.
const DEFAULT_COUNT: usize = 7;

/// A division of a data set's chains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    of_chain: Vec<usize>,
    numbers: Vec<usize>,
    are_given: bool,
}

impl Folds {
    /// The data set's own folds, or seven [`dealt`](Self::dealt) ones if it has none.
    pub fn of(examples: &[Example], seed: u64) -> Result<Self> {
        let given: Vec<usize> = examples.iter().filter_map(|example| example.observed.fold).collect();
        if given.is_empty() {
            return Self::dealt(examples, DEFAULT_COUNT, seed);
        }
        if let Some(example) = examples.iter().find(|example| example.observed.fold.is_none()) {
            return Err(Error::Folds(format!("`{}` has no `fold` though others do", example.chain.id)));
        }
        let folds = Self::new(given, true);
        if folds.numbers.len() < 2 { Err(Error::Folds("every chain has the same `fold`".into())) } else { Ok(folds) }
    }

    /// Whole [`families`] dealt at random into `count` folds of like size, or into fewer if the families are fewer.
    pub fn dealt(examples: &[Example], count: usize, seed: u64) -> Result<Self> {
        let family = families(&Vec::from_iter(examples.iter().map(|example| &example.chain.sequence[..])));
        let mut sizes = BTreeMap::<usize, usize>::new();
        family
            .iter()
            .zip(examples)
            .for_each(|(&first, example)| *sizes.entry(first).or_default() += example.chain.sequence.len());
        if sizes.len() < 2 {
            return Err(Error::OneFamily);
        }
        let folds = folds_by_group(&Vec::from_iter(sizes.values().copied()), count.min(sizes.len()), seed)?;
        let fold_of = BTreeMap::from_iter(sizes.into_keys().zip(folds));
        Ok(Self::new(family.iter().map(|first| fold_of[first]).collect(), false))
    }

    /// Each chain's fold.
    pub fn of_chains(&self) -> &[usize] {
        &self.of_chain
    }

    fn new(of_chain: Vec<usize>, are_given: bool) -> Self {
        let numbers = BTreeSet::from_iter(of_chain.iter().copied()).into_iter().collect();
        Self { of_chain, numbers, are_given }
    }

    /// The folds' numbers, in order.
    pub fn numbers(&self) -> &[usize] {
        &self.numbers
    }

    /// Whether they are the data set's own.
    pub fn are_given(&self) -> bool {
        self.are_given
    }

    /// Of `items`, which has one for each chain, those outside `fold` and those in it.
    pub fn split<T>(&self, items: impl IntoIterator<Item = T>, fold: usize) -> (Vec<T>, Vec<T>) {
        let (mut outside, mut inside) = (Vec::new(), Vec::new());
        for (item, &own) in items.into_iter().zip(&self.of_chain) {
            if own == fold { inside.push(item) } else { outside.push(item) }
        }
        (outside, inside)
    }
}

/// The chains to train on, and every tenth chain, which decides when training stops.
pub(crate) fn early_stopping_split<'a>(examples: &[&'a Example]) -> Result<[Vec<&'a Example>; 2]> {
    if examples.len() < 2 {
        return Err(Error::Training("a network needs two chains or more, since one is held out".into()));
    }
    let folds = Folds::new((0..examples.len()).map(|index| index % 10).collect(), false);
    Ok(folds.split(examples.iter().copied(), 0).into())
}

#[cfg(test)]
mod tests {
    use betaturn_chain::Annotation;

    use super::*;
    use crate::Chain;

    fn folds(given: &[Option<usize>]) -> Result<Folds> {
        let example = |(&fold, length)| Example {
            chain: Chain::new("a", "G".repeat(length)),
            observed: Annotation { fold, ..Annotation::default() },
        };
        Folds::of(&given.iter().zip(1..).map(example).collect::<Vec<_>>(), 1)
    }

    #[test]
    fn a_data_sets_own_folds_are_kept_whatever_their_numbers() {
        let own = folds(&[Some(usize::MAX), Some(1), Some(usize::MAX)]).unwrap();
        assert_eq!(own.numbers(), [1, usize::MAX]);
        assert_eq!(own.split("abc".chars(), 1), (vec!['a', 'c'], vec!['b']));
    }

    #[test]
    fn folds_are_dealt_only_where_no_chain_has_one() {
        assert_eq!(folds(&[None; 20]).unwrap().numbers().len(), 7);
        assert_eq!(folds(&[None; 3]).unwrap().numbers().len(), 3);
        assert!(
            folds(&[None]).is_err() && folds(&[Some(0), Some(0)]).is_err() && folds(&[Some(0), Some(1), None]).is_err()
        );
    }
}
