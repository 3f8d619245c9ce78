"""The measures of the turn-prediction literature, as fractions. Labels come first, as in scikit-learn.

Labels and calls are booleans, 0 and 1, or a string of `t` and `n`.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betaturn import _native


class Interval(NamedTuple):
    """An estimate and its confidence interval."""

    estimate: float
    low: float
    high: float


def _flags(values: ArrayLike) -> NDArray[np.bool_]:
    array = np.asarray(list(values.lower()) if isinstance(values, str) else values)
    negative, positive = ("n", "t") if array.dtype.kind == "U" else (0, 1)
    flags: NDArray[np.bool_] = array == positive
    if array.ndim != 1 or not (flags | (array == negative)).all():
        raise ValueError("labels and calls must be one row of booleans, of 0 and 1, or of t and n")
    return flags


def _scores(values: ArrayLike) -> NDArray[np.float64]:
    array = np.ascontiguousarray(values, dtype=np.float64)
    if array.ndim != 1:
        raise ValueError("scores must be one row of numbers")
    return array


def q_total(labels: ArrayLike, calls: ArrayLike) -> float:
    """Accuracy."""
    return _native.measures(_flags(labels), _flags(calls))[0]


def q_predicted(labels: ArrayLike, calls: ArrayLike) -> float:
    """Precision."""
    return _native.measures(_flags(labels), _flags(calls))[1]


def q_observed(labels: ArrayLike, calls: ArrayLike) -> float:
    """Recall."""
    return _native.measures(_flags(labels), _flags(calls))[2]


def mcc(labels: ArrayLike, calls: ArrayLike) -> float:
    """Matthews' correlation coefficient."""
    return _native.measures(_flags(labels), _flags(calls))[3]


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The area under the ROC curve, in which a tie counts half."""
    return _native.roc(_flags(labels), _scores(scores))[2]


def roc_curve(labels: ArrayLike, scores: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The false-positive and true-positive rates at each distinct threshold, from (0, 0)."""
    return _native.roc(_flags(labels), _scores(scores))[:2]


def bootstrap(
    chains: Iterable[tuple[ArrayLike, ArrayLike, ArrayLike]],
    *,
    replicates: int = 1000,
    confidence: float = 0.95,
    seed: int = 0,
) -> dict[str, Interval]:
    """The five measures with intervals, by resampling whole chains. Each chain is its labels, calls and scores."""
    groups = [(_scores(scores), _flags(calls), _flags(labels)) for labels, calls, scores in chains]
    found = _native.intervals(groups, replicates, confidence, seed)
    names = ("q_total", "q_predicted", "q_observed", "mcc", "auc")
    return {name: Interval(*values) for name, values in zip(names, found, strict=True)}
