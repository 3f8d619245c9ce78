//! A machine with LIBSVM's labels and indices: trained on one data file, applied to another.

use std::io::Read;

use rayon::prelude::*;

use super::{
    Data,
    data::{records, scatter},
    text::{Batches, Piece, Record},
};
use crate::{
    Model, Params, Points, Progress, Result,
    model::{SCORED_ROWS, Scorer},
};

/// What a LIBSVM model file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    /// The machine. Whatever the order of `labels`, its class `true` is the greater.
    pub model: Model,
    /// The two labels, in the file's order.
    pub labels: [i32; 2],
    /// The index of the model's first feature.
    pub first_index: usize,
}

/// What a [`Classifier`] makes of a line of data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The label that the line has.
    pub given: f64,
    /// The decision value, positive for the greater label.
    pub decision_value: f64,
}

impl Classifier {
    /// LIBSVM's ρ, whose sign follows the order of the labels.
    pub fn rho(&self) -> f64 {
        if self.labels[0] == self.label(true) { -self.model.bias } else { self.model.bias }
    }
    /// Trains as LIBSVM's `svm-train` does. [`Params::class_weights`] are for the lesser label, then the greater.
    ///
    /// # Errors
    /// As [`Params::fit_with`].
    pub fn train(params: &Params, data: &Data, progress: Progress<'_>) -> Result<Self> {
        let ([lesser, greater], classes) = data.two_classes()?;
        let params = Params { gamma: params.gamma.or(Some(data.default_gamma())), ..*params };
        // LIBSVM lists the labels as they first appear, but always 1 before −1.
        let labels = if classes[0] || [lesser, greater] == [-1, 1] { [greater, lesser] } else { [lesser, greater] };
        Ok(Self { model: params.fit_with(&data.points, &classes, progress)?, labels, first_index: data.first_index })
    }

    /// The label of one of the model's classes.
    pub fn label(&self, class: bool) -> i32 {
        let [first, second] = self.labels;
        if class { first.max(second) } else { first.min(second) }
    }

    /// Scores a data file of any length in constant memory, a batch of lines for each item.
    ///
    /// Indices that the model has not seen count towards the distances, as in LIBSVM.
    ///
    /// # Errors
    /// If the model is inconsistent. An item is an error where a line is malformed.
    pub fn predict(&self, data: impl Read) -> Result<impl Iterator<Item = Result<Vec<Prediction>>>> {
        let (scorer, mut batches) = (Scorer::new(&self.model)?, Some(Batches::new(data, 0)));
        Ok(std::iter::from_fn(move || {
            let batch = batches.as_mut()?.next().transpose()?.map(|pieces| self.predict_batch(&scorer, pieces));
            batches.take_if(|_| batch.is_err());
            Some(batch)
        }))
    }

    fn predict_batch(&self, scorer: &Scorer, pieces: &[Piece]) -> Vec<Prediction> {
        let Model { support, gamma, bias, .. } = &self.model;
        let records = Vec::from_iter(records(pieces));
        let predict = |records: &[(&Record, &[(usize, f64)])]| {
            let mut offsets = vec![0.0; records.len() * support.dimension()];
            let rows = offsets.chunks_exact_mut(support.dimension()).zip(records);
            let outside: Vec<f64> =
                rows.map(|(row, (_, features))| scatter(features, self.first_index, &support.origin, row)).collect();
            let sums = scorer.sums(Points { origin: support.origin.clone(), offsets }.rows());
            let prediction = |((sum, outside), (record, _)): ((f64, f64), &(&Record, _))| Prediction {
                given: record.leader,
                decision_value: sum * (-gamma * outside).exp() + bias,
            };
            sums.into_iter().zip(outside).zip(records).map(prediction).collect::<Vec<_>>()
        };
        records.par_chunks(SCORED_ROWS).flat_map_iter(predict).collect()
    }
}
