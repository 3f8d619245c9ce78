//! The columns of a network's output, and the targets that labels or another model give them.

use std::ops::Range;

use betaturn_chain::{Annotation, Letter, Secondary, Shape, Turn, TurnType};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::{Detail, Prediction};

/// Out of or in a turn.
pub(super) const TURN: Range<usize> = 0..2;
/// No turn, or each type, for the four residues of which this is the second.
pub(super) const TYPES: Range<usize> = TURN.end..TURN.end + 1 + TurnType::ALL.len();
const SECONDARY: Range<usize> = TYPES.end..TYPES.end + Secondary::ALL.len();
const SHAPE: Range<usize> = SECONDARY.end..SECONDARY.end + Shape::ALL.len();
pub(super) const GROUPS: [Range<usize>; 4] = [TURN, TYPES, SECONDARY, SHAPE];

pub(super) fn group_sizes() -> [usize; 4] {
    GROUPS.map(|columns| columns.len())
}

/// The rows of a chain that are the second of four residues.
pub(super) fn second_residues(length: usize) -> Range<usize> {
    if length < Turn::LENGTH { 0..0 } else { 1..length - 2 }
}

/// One-hot targets; zeros for the labels that a data set lacks.
pub(super) fn observed_targets(observed: &Annotation) -> Array2<f32> {
    fn mark<L: Letter>(targets: &mut Array2<f32>, columns: Range<usize>, track: &[L]) {
        track.iter().enumerate().for_each(|(row, state)| targets[[row, columns.start + state.index()]] = 1.0);
    }
    let mut targets = Array2::zeros((observed.sequence.len(), SHAPE.end));
    mark(&mut targets, TURN, &observed.turn);
    mark(&mut targets, SECONDARY, &observed.secondary);
    mark(&mut targets, SHAPE, &observed.shape);
    if let Some(turns) = &observed.turns {
        targets.slice_mut(s![second_residues(observed.sequence.len()), TYPES.start]).fill(1.0);
        for &Turn(start, kind) in turns {
            targets[[start + 1, TYPES.start]] = 0.0;
            targets[[start + 1, TYPES.start + 1 + kind as usize]] = 1.0;
        }
    }
    targets
}

/// Another model's probabilities as targets: the inverse of [`prediction`].
pub(super) fn predicted_targets(prediction: &Prediction) -> Array2<f32> {
    let (probability, length) = (Array1::from(prediction.probability.clone()), prediction.probability.len());
    let mut targets = Array2::zeros((length, SHAPE.end));
    targets.column_mut(TURN.start).assign(&(1.0 - &probability));
    targets.column_mut(TURN.start + 1).assign(&probability);
    if let Some(detail) = &prediction.detail {
        let rows = second_residues(length);
        let types = detail.types.slice(s![..rows.len(), ..]);
        targets.slice_mut(s![rows.clone(), TYPES.start]).assign(&(1.0 - types.sum_axis(Axis(1))));
        targets.slice_mut(s![rows, TYPES.start + 1..TYPES.end]).assign(&types);
        targets.slice_mut(s![.., SECONDARY]).assign(&detail.secondary);
        targets.slice_mut(s![.., SHAPE]).assign(&detail.shape);
    }
    targets
}

/// Unpacks a network's probabilities. Without a `turn_threshold_ratio`, only the residues' were trained.
pub(super) fn prediction(probabilities: ArrayView2<'_, f32>, turn_threshold_ratio: Option<f32>) -> Prediction {
    let (length, rows) = (probabilities.nrows(), second_residues(probabilities.nrows()));
    let mut probability = probabilities.column(TURN.start + 1).to_vec();
    if length < Turn::LENGTH {
        probability.fill(0.0);
    }
    let detail = turn_threshold_ratio.map(|turn_threshold_ratio| {
        let mut types = Array2::zeros((length, TurnType::ALL.len()));
        types.slice_mut(s![..rows.len(), ..]).assign(&probabilities.slice(s![rows, TYPES.start + 1..TYPES.end]));
        let [secondary, shape] = [SECONDARY, SHAPE].map(|columns| probabilities.slice(s![.., columns]).to_owned());
        let detail = Detail { types, secondary, shape, turn_threshold_ratio };
        // A residue is at least as likely to lie in some turn as in any one of them.
        for (start, turn) in
            detail.start_probability().into_iter().enumerate().take(length.saturating_sub(Turn::LENGTH - 1))
        {
            probability[start..][..Turn::LENGTH].iter_mut().for_each(|residue| *residue = residue.max(turn));
        }
        detail
    });
    Prediction { probability, detail }
}
