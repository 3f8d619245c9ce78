//! Full-batch minimisers of smooth functions.

mod conjugate;
mod quasi_newton;

use std::ops::ControlFlow;

/// A smooth function: returns its value at the first argument and writes its gradient to the second.
pub trait Objective: Fn(&[f64], &mut [f64]) -> f64 {}
impl<F: Fn(&[f64], &mut [f64]) -> f64> Objective for F {}

/// A way to minimise an [`Objective`]. Neither has a learning rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimiser {
    /// Møller's scaled conjugate gradient: two gradients a step, and no line search.
    ScaledConjugateGradient,
    /// Limited-memory BFGS with a backtracking line search: usually one gradient a step.
    QuasiNewton,
}

/// A position with the objective's value and gradient there.
#[derive(Clone, Debug)]
pub struct Point {
    /// The parameters.
    pub position: Vec<f64>,
    /// The objective's value.
    pub value: f64,
    /// The objective's gradient.
    pub gradient: Vec<f64>,
}

impl Optimiser {
    /// Descends from `start` until no step lowers the objective or `observe`, which sees every step, breaks.
    pub fn minimise(
        self,
        objective: &impl Objective,
        start: Vec<f64>,
        observe: impl FnMut(&Point) -> ControlFlow<()>,
    ) -> Point {
        let start = Point::at(objective, start);
        match self {
            Self::ScaledConjugateGradient => conjugate::minimise(objective, start, observe),
            Self::QuasiNewton => quasi_newton::minimise(objective, start, observe),
        }
    }
}

impl Point {
    fn at(objective: &impl Objective, position: Vec<f64>) -> Self {
        let mut gradient = vec![0.0; position.len()];
        let value = objective(&position, &mut gradient);
        Self { position, value, gradient }
    }

    fn moved(&self, objective: &impl Objective, step: f64, direction: &[f64]) -> Self {
        let mut position = self.position.clone();
        add_scaled(&mut position, step, direction);
        Self::at(objective, position)
    }

    fn downhill(&self) -> Vec<f64> {
        self.gradient.iter().map(|slope| -slope).collect()
    }

    /// Whether the gradient is large enough to follow, which one holding NaN is not.
    fn is_on_slope(&self) -> bool {
        dot(&self.gradient, &self.gradient) > 1e-18
    }
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term);
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: [Optimiser; 2] = [Optimiser::ScaledConjugateGradient, Optimiser::QuasiNewton];

    fn rosenbrock(at: &[f64], gradient: &mut [f64]) -> f64 {
        let (valley, along) = (at[1] - at[0] * at[0], 1.0 - at[0]);
        gradient.copy_from_slice(&[-400.0 * at[0] * valley - 2.0 * along, 200.0 * valley]);
        100.0 * valley * valley + along * along
    }

    #[test]
    fn both_descend_to_rosenbrocks_minimum() {
        for optimiser in BOTH {
            let mut values = Vec::new();
            let end = optimiser.minimise(&rosenbrock, vec![-1.2, 1.0], |point| {
                values.push(point.value);
                if values.len() < 300 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            assert!(end.position.iter().all(|x| (x - 1.0).abs() < 1e-4), "{optimiser:?}: {end:?}");
            assert!(values.is_sorted_by(|before, after| before >= after));
        }
    }

    #[test]
    fn both_stop_where_the_objective_is_undefined() {
        let undefined = |_: &[f64], gradient: &mut [f64]| {
            gradient.fill(1.0);
            f64::NAN
        };
        for optimiser in BOTH {
            assert_eq!(optimiser.minimise(&undefined, vec![2.0], |_| ControlFlow::Continue(())).position, [2.0]);
        }
    }
}
