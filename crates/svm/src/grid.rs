//! Cross-validation, and the search for C and γ.

use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::{
    Params, Progress, Rows, Split, batch,
    error::{Result, same_size, within},
};

/// Every pairing of some values of C with some values of γ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The values of C, ascending.
    pub costs: Vec<f64>,
    /// The values of γ.
    pub gammas: Vec<f64>,
}

/// The outcome at one point of a [`Grid`].
#[derive(Clone, Debug, PartialEq)]
pub struct GridPoint {
    /// The cost C.
    pub c: f64,
    /// The kernel's γ.
    pub gamma: f64,
    /// For each split, the decision values of its test rows.
    pub decision_values: Vec<Vec<f32>>,
}

impl GridPoint {
    /// The share of the test rows of `splits` that fall on the side of their label.
    pub fn accuracy(&self, labels: &[bool], splits: &[Split]) -> f64 {
        let tested = splits.iter().zip(&self.decision_values).flat_map(|(split, values)| split.test.iter().zip(values));
        let hits: Vec<bool> = tested.map(|(&row, &value)| labels.get(row) == Some(&(value > 0.0))).collect();
        hits.iter().filter(|&&hit| hit).count() as f64 / hits.len().max(1) as f64
    }
}

impl Default for Grid {
    /// The 110 points of LIBSVM's grid.py.
    fn default() -> Self {
        Self::powers_of_two((-5..=15).step_by(2), (-15..=3).step_by(2))
    }
}

impl Grid {
    /// The grid with these exponents of C and of γ.
    pub fn powers_of_two(costs: impl IntoIterator<Item = i32>, gammas: impl IntoIterator<Item = i32>) -> Self {
        let power = |exponent| 2.0_f64.powi(exponent);
        Self { costs: costs.into_iter().map(power).collect(), gammas: gammas.into_iter().map(power).collect() }
    }

    /// The grid that has only the C and γ of `params`.
    pub(crate) fn single(params: &Params, rows: Rows<'_>) -> Self {
        Self { costs: vec![params.c], gammas: vec![params.gamma_for(rows.dimension())] }
    }

    /// Trains and tests each of `splits` at each point, with the other settings of `params`.
    ///
    /// Each C starts from the solution for the one before. If the distances between all rows fit in the cache, they
    /// are computed once. The points come by C, then γ.
    ///
    /// # Errors
    /// If a setting is out of range, the sizes disagree, or `progress` cancels.
    pub fn search(
        &self,
        params: &Params,
        rows: Rows<'_>,
        labels: &[bool],
        splits: &[Split],
        progress: Progress<'_>,
    ) -> Result<Vec<GridPoint>> {
        let keep = |_, values: Vec<f64>| values.into_iter().map(|value| value as f32).collect::<Vec<_>>();
        let mut jobs = batch::solve(params, self, (rows, labels), splits, false, keep, progress)?;
        let mut points = Vec::new();
        for (step, &c) in self.costs.iter().enumerate() {
            for (index, &gamma) in self.gammas.iter().enumerate() {
                let jobs = jobs[index * splits.len()..][..splits.len()].iter_mut();
                let decision_values = jobs.map(|job| std::mem::take(&mut job[step])).collect();
                points.push(GridPoint { c, gamma, decision_values });
            }
        }
        Ok(points)
    }

    pub(crate) fn check(&self, params: &Params) -> Result<()> {
        same_size("or more values of C", self.costs.len().max(1), self.costs.len())?;
        self.costs.iter().try_for_each(|&c| Params { c, gamma: None, ..*params }.check())?;
        self.gammas.iter().try_for_each(|&gamma| crate::params::check_gamma(gamma))?;
        self.costs.windows(2).try_for_each(|pair| within("the next C of an ascending grid", pair[1], pair[0], 1e12))
    }
}

impl Split {
    /// Deals the rows at random into `count` folds with like shares of each class, and holds out each in turn.
    ///
    /// # Errors
    /// If there are fewer than two folds, or more than rows.
    pub fn folds(labels: &[bool], count: usize, seed: u64) -> Result<Vec<Self>> {
        within("the number of folds", count as f64, 2.0, labels.len() as f64)?;
        let mut order = Vec::from_iter(0..labels.len());
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        order.sort_by_key(|&row| labels[row]);
        let mut fold_of = vec![0; labels.len()];
        order.iter().enumerate().for_each(|(rank, &row)| fold_of[row] = rank % count);
        let split = |fold| {
            let (test, train) = (0..labels.len()).partition(|&row| fold_of[row] == fold);
            Self { train, test }
        };
        Ok((0..count).map(split).collect())
    }
}

impl Params {
    /// Trains and tests each of `splits`.
    ///
    /// # Errors
    /// As [`Grid::search`].
    pub fn cross_validate(
        &self,
        rows: Rows<'_>,
        labels: &[bool],
        splits: &[Split],
        progress: Progress<'_>,
    ) -> Result<GridPoint> {
        Ok(Grid::single(self, rows).search(self, rows, labels, splits, progress)?.swap_remove(0))
    }
}
