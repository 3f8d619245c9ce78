//! Cross-validation folds that never split a group.

use std::{cmp::Reverse, collections::BinaryHeap};

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, Result};

/// Gives each group, of which `sizes` holds the number of cases, a fold below `folds`.
///
/// Groups that are large against a fold are dealt first, the rest in random order, each to the fold that is
/// smallest so far. No fold is empty, and two folds differ by no more than the largest group.
pub fn folds_by_group(sizes: &[usize], folds: usize, seed: u64) -> Result<Vec<usize>> {
    if !(2..=sizes.len()).contains(&folds) {
        return Err(Error::Folds { folds, groups: sizes.len() });
    }
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let tenth_of_a_fold = (sizes.iter().sum::<usize>() / (10 * folds)).max(1);
    order.sort_by_key(|&group| Reverse(sizes[group] / tenth_of_a_fold));

    let mut loads: BinaryHeap<_> = (0..folds).map(|fold| Reverse((0, fold))).collect();
    let mut assignment = vec![0; sizes.len()];
    for group in order {
        if let Some(mut smallest) = loads.peek_mut() {
            let (load, fold) = &mut smallest.0;
            *load += sizes[group].max(1);
            assignment[group] = *fold;
        }
    }
    Ok(assignment)
}
