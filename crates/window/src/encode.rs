//! A residue's scores and states as numbers from 0 to 1.

/// A profile's score x, scaled to 1 / (1 + e⁻ˣ). Below −40, where that is under 10⁻¹⁷, it is zero.
pub fn logistic(score: i8) -> f32 {
    if score < -40 { 0.0 } else { (1.0 / (1.0 + (-f64::from(score)).exp())) as f32 }
}

/// A one at the place of `state` among `states` numbers, and zeros elsewhere.
pub fn one_hot(state: usize, states: usize) -> impl Iterator<Item = f32> {
    (0..states).map(move |place| f32::from(place == state))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_follow_the_logistic_curve() {
        assert_eq!([i8::MIN, 0, i8::MAX].map(logistic), [0.0, 0.5, 1.0]);
        assert!((logistic(2) - 0.880_797).abs() < 1e-6 && (logistic(-3) - 0.047_426).abs() < 1e-6);
    }

    #[test]
    fn a_state_lights_its_own_place() {
        assert_eq!(Vec::from_iter(one_hot(1, 3)), [0.0, 1.0, 0.0]);
    }
}
