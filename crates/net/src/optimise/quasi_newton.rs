//! Limited-memory BFGS (Nocedal 1980): the inverse Hessian is implied by the last few steps.

use std::{collections::VecDeque, iter::successors, ops::ControlFlow};

use super::{Objective, Point, add_scaled, dot};

const REMEMBERED_STEPS: usize = 20;
const MAX_HALVINGS: usize = 25;
/// The share of the decrease promised by the slope that a step must achieve (Armijo's condition).
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// The change s in position, the change y in gradient, and sᵀy.
struct Step {
    position: Vec<f64>,
    gradient: Vec<f64>,
    curvature: f64,
}

pub(super) fn minimise(
    objective: &impl Objective,
    mut point: Point,
    mut observe: impl FnMut(&Point) -> ControlFlow<()>,
) -> Point {
    let mut steps = VecDeque::new();
    while point.is_on_slope() {
        let direction = newton_direction(&point, &steps);
        let slope = dot(&direction, &point.gradient);
        let next = successors(Some(1.0), |length| Some(length / 2.0)).take(MAX_HALVINGS).find_map(|length| {
            let trial = point.moved(objective, length, &direction);
            (trial.value < point.value + SUFFICIENT_DECREASE * length * slope).then_some(trial)
        });
        let Some(next) = next else { break };

        let change = |after: &[f64], before: &[f64]| after.iter().zip(before).map(|(a, b)| a - b).collect::<Vec<_>>();
        let (position, gradient) = (change(&next.position, &point.position), change(&next.gradient, &point.gradient));
        let curvature = dot(&position, &gradient);
        if curvature > 0.0 {
            steps.truncate(REMEMBERED_STEPS - 1);
            steps.push_front(Step { position, gradient, curvature });
        } else {
            // The remembered curvature no longer describes this part of the surface.
            steps.clear();
        }
        point = next;
        if observe(&point).is_break() {
            break;
        }
    }
    point
}

/// −H⁻¹g by the two-loop recursion, from steps ordered newest first; of unit length where there are none.
fn newton_direction(point: &Point, steps: &VecDeque<Step>) -> Vec<f64> {
    let mut direction = point.downhill();
    let mut shares = Vec::with_capacity(steps.len());
    for step in steps {
        let share = dot(&step.position, &direction) / step.curvature;
        add_scaled(&mut direction, -share, &step.gradient);
        shares.push(share);
    }
    let scale = match steps.front() {
        Some(step) => step.curvature / dot(&step.gradient, &step.gradient),
        None => dot(&direction, &direction).sqrt().recip(),
    };
    direction.iter_mut().for_each(|value| *value *= scale);
    for (step, share) in steps.iter().zip(shares).rev() {
        let correction = share - dot(&step.gradient, &direction) / step.curvature;
        add_scaled(&mut direction, correction, &step.position);
    }
    direction
}
