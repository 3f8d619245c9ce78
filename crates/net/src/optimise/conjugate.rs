//! Scaled conjugate gradient (Møller 1993).
//!
//! Along a direction p the curvature pᵀHp comes from a difference of two gradients. The step goes to the minimum of
//! the parabola with curvature pᵀHp + λ|p|², and λ rises or falls with how well that parabola predicted the result.

use std::ops::ControlFlow;

use super::{Objective, Point, dot};

/// The length of the step that measures curvature: long enough for gradients computed in single precision.
const PROBE_LENGTH: f64 = 1e-3;
/// Damping beyond this leaves steps too short to change the objective.
const MAX_DAMPING: f64 = 1e12;

pub(super) fn minimise(
    objective: &impl Objective,
    mut point: Point,
    mut observe: impl FnMut(&Point) -> ControlFlow<()>,
) -> Point {
    let mut direction = point.downhill();
    let mut damping: f64 = 1e-6;
    while point.is_on_slope() {
        if dot(&direction, &point.gradient) >= 0.0 {
            direction = point.downhill();
        }
        let (slope, square) = (dot(&direction, &point.gradient), dot(&direction, &direction));
        let probe = PROBE_LENGTH / square.sqrt();
        let curvature = (dot(&direction, &point.moved(objective, probe, &direction).gradient) - slope) / probe;
        // Where the surface curves downwards, damp it into a parabola that has a minimum.
        damping = damping.max(-2.0 * curvature / square);

        let next = loop {
            let damped = curvature + damping * square;
            let trial = point.moved(objective, -slope / damped, &direction);
            let achieved_share = 2.0 * damped * (point.value - trial.value) / (slope * slope);
            if achieved_share >= 0.75 {
                damping = (damping / 4.0).max(f64::EPSILON);
            } else if achieved_share < 0.25 || achieved_share.is_nan() {
                damping += damped.max(f64::EPSILON * square) * (1.0 - achieved_share).min(10.0) / square;
            }
            if achieved_share > 0.0 {
                break trial;
            } else if damping > MAX_DAMPING {
                return point;
            }
        };

        let conjugacy = (dot(&next.gradient, &next.gradient) - dot(&next.gradient, &point.gradient)) / -slope;
        for (direction, slope) in direction.iter_mut().zip(&next.gradient) {
            *direction = conjugacy * *direction - slope;
        }
        point = next;
        if observe(&point).is_break() {
            break;
        }
    }
    point
}
