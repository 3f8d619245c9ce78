//! A multilayer perceptron that classifies rows, trained on all of them at once.

mod layers;

use std::ops::ControlFlow;

use ndarray::{Array2, ArrayView2, Axis};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::{FitError, Optimiser};
use layers::{Layers, layer_lengths};

/// Rows with their classes.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<'a> {
    /// A row for each example.
    pub inputs: ArrayView2<'a, f32>,
    /// The class of each row, from 0.
    pub classes: &'a [usize],
}

/// The output units, and what is minimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    /// Softmax outputs, and −ln of the true class's.
    CrossEntropy,
    /// Logistic outputs, and half their squared distance from the class's one-hot vector.
    SquaredError,
}

/// How a [`Perceptron`] is built and trained.
#[derive(Clone, Debug)]
pub struct PerceptronParams {
    /// The number of logistic units in each hidden layer.
    pub hidden: Vec<usize>,
    /// The number of classes, each with its output.
    pub classes: usize,
    /// What is minimised.
    pub loss: Loss,
    /// What minimises it.
    pub optimiser: Optimiser,
    /// λ of the penalty λ|w|²/2, which is added to the mean loss.
    pub weight_decay: f64,
    /// The most steps that the optimiser takes.
    pub max_steps: usize,
    /// Training stops after this many steps without a new lowest validation loss.
    pub patience: usize,
    /// Seeds the first weights.
    pub seed: u64,
}

/// A trained network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Perceptron {
    widths: Vec<usize>,
    weights: Vec<f32>,
    loss: Loss,
    steps: usize,
}

impl Labelled<'_> {
    fn chunks(&self, rows: usize) -> impl Iterator<Item = Labelled<'_>> {
        let chunks = self.inputs.axis_chunks_iter(Axis(0), rows).zip(self.classes.chunks(rows));
        chunks.map(|(inputs, classes)| Labelled { inputs, classes })
    }

    fn check(&self, columns: usize, classes: usize) -> Result<(), FitError> {
        FitError::check_inputs(self.inputs)?;
        let sizes = [("labels", self.classes.len(), self.inputs.nrows()), ("columns", self.inputs.ncols(), columns)];
        if let Some((what, found, expected)) = sizes.into_iter().find(|size| size.1 != size.2) {
            return Err(FitError::Size { what, found, expected });
        }
        self.classes
            .iter()
            .find(|&&class| class >= classes)
            .map_or(Ok(()), |&class| Err(FitError::Class { class, classes }))
    }
}

impl PerceptronParams {
    /// One hidden layer, trained on cross-entropy by scaled conjugate gradient.
    pub fn new(hidden: usize, classes: usize) -> Self {
        Self {
            hidden: vec![hidden],
            classes,
            loss: Loss::CrossEntropy,
            optimiser: Optimiser::ScaledConjugateGradient,
            weight_decay: 0.0,
            max_steps: 1000,
            patience: 20,
            seed: 0,
        }
    }

    /// Trains a network, and tells `progress` the number of each step.
    ///
    /// With `validation`, it keeps the weights that did best there, and stops early.
    pub fn fit(
        &self,
        training: Labelled<'_>,
        validation: Option<Labelled<'_>>,
        mut progress: impl FnMut(usize),
    ) -> Result<Perceptron, FitError> {
        let widths = [&[training.inputs.ncols()], self.hidden.as_slice(), &[self.classes]].concat();
        training.check(widths[0], self.classes)?;
        validation.map_or(Ok(()), |rows| rows.check(widths[0], self.classes))?;
        if widths.contains(&0) || self.max_steps == 0 {
            return Err(FitError::Empty("step, and one unit in each layer"));
        }

        let narrow = |weights: &[f64]| weights.iter().map(|&weight| weight as f32).collect::<Vec<_>>();
        let objective = |weights: &[f64], gradient: &mut [f64]| {
            let loss = Layers::new(&widths, &narrow(weights), self.loss).mean_loss(training, gradient);
            gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope += self.weight_decay * weight);
            loss + self.weight_decay * weights.iter().map(|weight| weight * weight).sum::<f64>() / 2.0
        };
        let start = self.first_weights(&widths);
        let mut best = Perceptron { widths: widths.clone(), weights: narrow(&start), loss: self.loss, steps: 0 };
        let (mut steps, mut lowest) = (0, f64::INFINITY);
        self.optimiser.minimise(&objective, start, |point| {
            steps += 1;
            progress(steps);
            let weights = narrow(&point.position);
            let held_out = |rows| Layers::new(&widths, &weights, self.loss).mean_loss(rows, &mut []);
            let loss = validation.map_or(point.value, held_out);
            if loss < lowest {
                (lowest, best.weights, best.steps) = (loss, weights, steps);
            }
            let done = steps == self.max_steps || steps - best.steps > self.patience;
            if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        Ok(best)
    }

    /// Uniform within ±√(6 / (inputs + outputs)) (Glorot and Bengio 2010).
    fn first_weights(&self, widths: &[usize]) -> Vec<f64> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let limits = widths.windows(2).map(|pair| (6.0 / (pair[0] + pair[1]) as f64).sqrt());
        let limits = limits.zip(layer_lengths(widths)).flat_map(|(limit, length)| std::iter::repeat_n(limit, length));
        limits.map(|limit| random.gen_range(-limit..limit)).collect()
    }
}

impl Perceptron {
    /// Rows × classes: the outputs, each between 0 and 1.
    ///
    /// # Panics
    /// If the rows are not as wide as those it was trained on.
    pub fn predict(&self, inputs: ArrayView2<'_, f32>) -> Array2<f32> {
        Layers::new(&self.widths, &self.weights, self.loss).forward(inputs).1
    }

    /// The optimiser's steps that led to these weights.
    pub fn steps(&self) -> usize {
        self.steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Points of a square, classed by whether their coordinates have the same sign.
    fn quadrants(count: usize, seed: u64) -> (Array2<f32>, Vec<usize>) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let inputs = Array2::from_shape_simple_fn((count, 2), || random.gen_range(-2.0..2.0));
        let classes = inputs.outer_iter().map(|row| usize::from(row[0] * row[1] > 0.0)).collect();
        (inputs, classes)
    }

    fn labelled((inputs, classes): &(Array2<f32>, Vec<usize>)) -> Labelled<'_> {
        Labelled { inputs: inputs.view(), classes }
    }

    #[test]
    fn each_optimiser_and_loss_learns_what_no_line_separates() {
        let (training, (inputs, classes)) = (quadrants(400, 1), quadrants(400, 2));
        for optimiser in [Optimiser::ScaledConjugateGradient, Optimiser::QuasiNewton] {
            for loss in [Loss::CrossEntropy, Loss::SquaredError] {
                let params = PerceptronParams { optimiser, loss, weight_decay: 1e-6, ..PerceptronParams::new(8, 2) };
                let outputs = params.fit(labelled(&training), None, |_| ()).unwrap().predict(inputs.view());
                let right = outputs.outer_iter().zip(&classes).filter(|(row, class)| row[**class] > 0.5).count();
                assert!(right > 380, "{optimiser:?}, {loss:?}: {right} of 400");
            }
        }
    }

    #[test]
    fn training_stops_once_validation_no_longer_gains() {
        let training = quadrants(200, 1);
        let contrary = (training.0.clone(), training.1.iter().map(|class| 1 - class).collect());
        let mut taken = 0;
        let params = PerceptronParams::new(8, 2);
        let network = params.fit(labelled(&training), Some(labelled(&contrary)), |step| taken = step).unwrap();
        assert!(network.steps() < 10);
        assert_eq!(taken, network.steps() + params.patience + 1);
    }

    #[test]
    fn the_number_of_threads_changes_nothing() {
        let rows = quadrants(20_000, 3);
        let params = PerceptronParams { max_steps: 10, ..PerceptronParams::new(4, 2) };
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| params.fit(labelled(&rows), None, |_| ()).unwrap())
        });
        assert_eq!(one, three);
    }

    #[test]
    fn bad_rows_are_refused() {
        let (inputs, _) = quadrants(2, 1);
        let fit = |classes| PerceptronParams::new(2, 2).fit(Labelled { inputs: inputs.view(), classes }, None, |_| ());
        assert_eq!(fit(&[0, 2]), Err(FitError::Class { class: 2, classes: 2 }));
        assert_eq!(fit(&[0]), Err(FitError::Size { what: "labels", found: 1, expected: 2 }));
    }
}
