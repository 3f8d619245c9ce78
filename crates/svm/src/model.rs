//! Training a machine, and scoring with it.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Grid, Params, Points, Progress, Rows, Sigmoid, Solution, Split, Summary, batch,
    error::{Error, Result, same_size},
    kernel::{Bank, Frame, rate},
    silent,
};

/// The folds whose held-out decision values fit the probabilities.
const PLATT_FOLDS: usize = 5;
/// The rows that a thread converts and scores at once.
pub(crate) const SCORED_ROWS: usize = 192;

impl Params {
    /// Trains a machine whose decision values are positive for the class `true`.
    ///
    /// # Errors
    /// If a setting is out of range, the sizes disagree, or a class has no rows.
    pub fn fit(&self, points: &Points, labels: &[bool]) -> Result<Model> {
        self.fit_with(points, labels, &mut silent)
    }

    /// [`fit`](Self::fit), reporting to `progress` about five times a second.
    ///
    /// # Errors
    /// Also if `progress` cancels.
    pub fn fit_with(&self, points: &Points, labels: &[bool], progress: Progress<'_>) -> Result<Model> {
        let (rows, own_share) = (points.rows(), if self.probability { 0.25 } else { 1.0 });
        let all = [Vec::from_iter(0..rows.len())];
        let solution = self.solve(rows, labels, &all, &mut |share| progress(share * own_share))?.swap_remove(0);
        let mut sigmoid = None;
        if self.probability {
            let splits = Split::folds(labels, PLATT_FOLDS.min(labels.len()), self.seed)?;
            let mut progress = |share| progress(own_share + share * (1.0 - own_share));
            let values = self.cross_validate(rows, labels, &splits, &mut progress)?.decision_values;
            let held_out = values.iter().flatten().zip(splits.iter().flat_map(|split| &split.test));
            sigmoid = Some(Sigmoid::fit(&Vec::from_iter(held_out.map(|(&value, &row)| (value.into(), labels[row])))));
        }
        let Solution { support, coefficients, bias, summary } = solution;
        let (support, gamma) = (points.select(&support), self.gamma_for(rows.dimension()));
        Ok(Model { support, coefficients, bias, gamma, sigmoid, summary: Some(summary) })
    }

    /// Trains a machine on each of `subsets` of the rows, side by side, without copying them.
    ///
    /// # Errors
    /// As [`fit_with`](Self::fit_with), and if a subset names a row that does not exist, or one twice.
    pub fn solve(
        &self,
        rows: Rows<'_>,
        labels: &[bool],
        subsets: &[Vec<usize>],
        progress: Progress<'_>,
    ) -> Result<Vec<Solution>> {
        let splits: Vec<_> = subsets.iter().map(|train| Split { train: train.clone(), test: Vec::new() }).collect();
        Ok(self.solve_splits(rows, labels, &splits, false, progress)?.into_iter().flatten().collect())
    }

    /// For each split, a machine on its training rows, and then one on its test rows too.
    ///
    /// The second starts from the first, so both together cost little more than the second alone.
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    pub fn solve_and_grow(
        &self,
        rows: Rows<'_>,
        labels: &[bool],
        splits: &[Split],
        progress: Progress<'_>,
    ) -> Result<[Vec<Solution>; 2]> {
        let mut stages = [Vec::new(), Vec::new()];
        for job in self.solve_splits(rows, labels, splits, true, progress)? {
            stages.iter_mut().zip(job).for_each(|(stage, solution)| stage.push(solution));
        }
        Ok(stages)
    }

    fn solve_splits(
        &self,
        rows: Rows<'_>,
        labels: &[bool],
        splits: &[Split],
        grow: bool,
        progress: Progress<'_>,
    ) -> Result<Vec<Vec<Solution>>> {
        same_size("labels", rows.len(), labels.len())?;
        for split in splits {
            let present = |class: &&bool| split.train.iter().any(|&row| labels.get(row) == Some(class));
            let classes = [false, true].iter().filter(present).count();
            if classes < 2 {
                return Err(Error::Classes(classes));
            }
        }
        batch::solve(self, &Grid::single(self, rows), (rows, labels), splits, grow, |solution, _| solution, progress)
    }
}

/// A trained machine: Σ coefficient·K(support vector, x) + bias.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(crate) support: Points,
    pub(crate) coefficients: Vec<f64>,
    pub(crate) bias: f64,
    pub(crate) gamma: f64,
    pub(crate) sigmoid: Option<Sigmoid>,
    pub(crate) summary: Option<Summary>,
}

impl Model {
    /// The support vectors.
    pub fn support_vectors(&self) -> &Points {
        &self.support
    }

    /// Their coefficients yᵢαᵢ.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// LIBSVM's −ρ.
    pub fn bias(&self) -> f64 {
        self.bias
    }

    /// The kernel's γ.
    pub fn gamma(&self) -> f64 {
        self.gamma
    }

    /// The map from decision values to probabilities, if the model was trained with one.
    pub fn sigmoid(&self) -> Option<Sigmoid> {
        self.sigmoid
    }

    /// How training ended. A model from a LIBSVM file does not say.
    pub fn summary(&self) -> Option<Summary> {
        self.summary
    }

    /// The decision value of each row, positive for the class `true`.
    ///
    /// # Errors
    /// If the number of features differs from training's, or a value is out of range.
    pub fn decision_values<A: Copy + Into<f64> + Sync>(&self, matrix: ArrayView2<'_, A>) -> Result<Vec<f64>> {
        same_size("features", self.support.dimension(), matrix.ncols())?;
        let scorer = Scorer::new(self)?;
        let parts = matrix.axis_chunks_iter(Axis(0), SCORED_ROWS).into_par_iter().enumerate();
        let parts: Vec<Result<_>> = parts
            .map(|(number, part)| {
                let points = Points::with_origin(part, self.support.origin.clone(), number * SCORED_ROWS)?;
                Ok(scorer.sums(points.rows()))
            })
            .collect();
        let sums = parts.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(sums.into_iter().flatten().map(|sum| sum + self.bias).collect())
    }

    /// The class of each row.
    ///
    /// # Errors
    /// As [`decision_values`](Self::decision_values).
    pub fn predict<A: Copy + Into<f64> + Sync>(&self, matrix: ArrayView2<'_, A>) -> Result<Vec<bool>> {
        Ok(self.decision_values(matrix)?.into_iter().map(|value| value > 0.0).collect())
    }

    /// The probability that each row is of the class `true`.
    ///
    /// # Errors
    /// Also if the model was trained without [`Params::probability`].
    pub fn probabilities<A: Copy + Into<f64> + Sync>(&self, matrix: ArrayView2<'_, A>) -> Result<Vec<f64>> {
        let sigmoid = self.sigmoid.ok_or(Error::NoProbabilities)?;
        Ok(self.decision_values(matrix)?.into_iter().map(|value| sigmoid.probability(value)).collect())
    }
}

/// A model's support vectors, packed once for many batches.
pub(crate) struct Scorer {
    bank: Bank,
    weights: Vec<f32>,
    rate: f32,
}

impl Scorer {
    pub(crate) fn new(model: &Model) -> Result<Self> {
        let rows = model.support.rows();
        same_size("coefficients", rows.len(), model.coefficients.len())?;
        let bank = Bank::new(&Frame::new(rows, model.gamma), rows, &Vec::from_iter(0..rows.len()));
        let weights = model.coefficients.iter().map(|&coefficient| coefficient as f32).collect();
        Ok(Self { bank, weights, rate: rate(model.gamma) })
    }

    /// The decision values, less the bias, of rows that share the support vectors' origin.
    pub(crate) fn sums(&self, rows: Rows<'_>) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        self.bank.add_sums(self.rate, &self.weights, rows, &Vec::from_iter(0..rows.len()), &mut sums);
        sums
    }
}
