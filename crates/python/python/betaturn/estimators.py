"""Two-class estimators with scikit-learn's interface. They work in its pipelines and searches, but do not need it."""

from __future__ import annotations

import inspect
import json
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betaturn import _native

_Self = TypeVar("_Self", bound="_Classifier")
_Doubles = NDArray[np.float64]
_Rows = NDArray[np.float32 | np.float64]


class _Classifier(ABC):
    """What scikit-learn asks of a classifier. The second of the sorted classes is the positive one."""

    classes_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def fit(self: _Self, X: ArrayLike, y: ArrayLike) -> _Self:
        """Fits the model to the rows of `X`, whose labels `y` have two values."""
        rows, labels = _matrix(X), np.asarray(y)
        classes = np.unique(labels)
        if labels.ndim != 1 or len(classes) != 2 or (classes != classes).any():
            raise ValueError(f"y must be one row of labels with two values, and has {len(classes)}")
        names = [str(name) for name in getattr(X, "columns", [])]
        self._fit(rows, labels == classes[1], classes, names or [f"x{index}" for index in range(rows.shape[1])])
        self.classes_, self.n_features_in_ = classes, rows.shape[1]
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row."""
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def predict_proba(self, X: ArrayLike) -> _Doubles:
        """Each row's probability of each of `classes_`."""
        positive = self._probability(self._rows(X))
        return np.column_stack([1 - positive, positive])

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of rows that are predicted rightly."""
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Changes the constructor's arguments."""
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"unknown parameters {sorted(unknown)}; choose from {sorted(self.get_params())}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags(multi_class=False))

    def _rows(self, X: ArrayLike) -> _Rows:
        if not hasattr(self, "classes_"):
            raise ValueError(f"this {type(self).__name__} is not fitted yet; call fit first")
        fitted, given = list(getattr(self, "feature_names_in_", [])), list(map(str, getattr(X, "columns", [])))
        if fitted and given and fitted != given:
            raise ValueError(f"the columns must be those of the fit, in order: {fitted}")
        return _matrix(X)

    @abstractmethod
    def decision_function(self, X: ArrayLike) -> _Doubles:
        """A score for each row, positive for the second class."""

    @abstractmethod
    def _fit(self, rows: _Rows, labels: NDArray[np.bool_], classes: NDArray[Any], names: list[str]) -> None: ...

    @abstractmethod
    def _probability(self, rows: _Rows) -> _Doubles: ...


def _matrix(X: ArrayLike) -> _Rows:
    is_single = isinstance(X, np.ndarray) and X.dtype == np.float32
    rows: _Rows = np.asarray(X, np.float32) if is_single else np.asarray(X, np.float64)
    if rows.ndim != 2:
        raise ValueError(f"X must be a dense matrix with a row for each case, and has {rows.ndim} dimensions")
    return rows


class SVC(_Classifier):
    """A support vector machine with the RBF kernel. The parameters mean what they do in `sklearn.svm.SVC`."""

    def __init__(
        self,
        *,
        C: float = 1.0,
        gamma: float | Literal["scale", "auto"] = "scale",
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        shrinking: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.shrinking = shrinking
        self.random_state = random_state

    @property
    def support_vectors_(self) -> _Doubles:
        return self._svm.support_vectors()

    @property
    def dual_coef_(self) -> _Doubles:
        return self._svm.coefficients()[np.newaxis]

    @property
    def intercept_(self) -> _Doubles:
        return np.array([self._svm.bias()])

    def decision_function(self, X: ArrayLike) -> _Doubles:
        """The decision value of each row, positive for the second class."""
        rows = self._rows(X)
        return self._svm.score(rows, False)

    def _probability(self, rows: _Rows) -> _Doubles:
        return self._svm.score(rows, True)

    def _fit(self, rows: _Rows, labels: NDArray[np.bool_], classes: NDArray[Any], names: list[str]) -> None:
        if isinstance(self.gamma, str):
            if self.gamma not in ("scale", "auto"):
                raise ValueError('gamma must be a number, "scale" or "auto"')
            gamma = 1 / (rows.shape[1] * ((rows.var(dtype=np.float64) or 1.0) if self.gamma == "scale" else 1.0))
        else:
            gamma = self.gamma
        params = {
            "c": float(self.C),
            "gamma": float(gamma) if np.isfinite(gamma) else None,
            "class_weights": self._weights(labels, classes),
            "tolerance": float(self.tol),
            "cache_bytes": int(self.cache_size * 2**20),
            "shrinking": bool(self.shrinking),
            "probability": bool(self.probability),
            "seed": int(self.random_state or 0),
        }
        self._svm = _native.Svm.fit(rows, labels, json.dumps(params))
        if not self._svm.converged():
            warnings.warn("training stopped short of tol; scale the features, or lower C", stacklevel=3)

    def _weights(self, labels: NDArray[np.bool_], classes: NDArray[Any]) -> list[float]:
        if self.class_weight == "balanced":
            return [len(labels) / (2 * int(count)) for count in np.bincount(labels)]
        weights = self.class_weight or {}
        if isinstance(weights, str) or weights.keys() - set(classes):
            raise ValueError(f'class_weight must be "balanced", or have its keys among {classes.tolist()}')
        return [float(weights.get(label, 1.0)) for label in classes]


class FractionalPolynomialRegression(_Classifier):
    """Logistic regression whose curves are chosen as R's mfp chooses them.

    `df` is 4 for two powers, 2 for one and 1 for a line: one value, or one for each column. `select` and `alpha` are
    the levels for keeping a variable and for a richer curve. `screen` and `interactions`, if given, are the levels of a
    univariate screen and of pairwise products. After `fit`, `summary_` holds what `betaturn mfp --json` prints.
    """

    summary_: dict[str, Any]
    powers_: dict[str, list[float]]

    def __init__(
        self,
        *,
        df: int | Sequence[int] = 4,
        select: float = 1.0,
        alpha: float = 0.05,
        screen: float | None = None,
        interactions: float | None = None,
    ) -> None:
        self.df = df
        self.select = select
        self.alpha = alpha
        self.screen = screen
        self.interactions = interactions

    def decision_function(self, X: ArrayLike) -> _Doubles:
        """The log-odds of the second class."""
        positive = np.clip(self._probability(self._rows(X)), np.finfo(float).tiny, 1 - np.finfo(float).epsneg)
        odds: _Doubles = np.log(positive) - np.log1p(-positive)
        return odds

    def _probability(self, rows: _Rows) -> _Doubles:
        return self._polynomials.score(np.asarray(rows, np.float64))

    def _fit(self, rows: _Rows, labels: NDArray[np.bool_], classes: NDArray[Any], names: list[str]) -> None:
        columns = list(zip(names, np.broadcast_to(self.df, len(names)).tolist(), strict=True))
        levels = {name: value for name, value in self.get_params().items() if name != "df"}
        settings = json.dumps(levels, default=float)
        self._polynomials = _native.Polynomials.fit(np.asarray(rows, np.float64), labels, columns, settings)
        self.summary_ = json.loads(self._polynomials.summary())
        self.powers_ = {variable["name"]: variable["powers"] for variable in self.summary_["variables"]}
        for message in self._polynomials.warnings():
            warnings.warn(message, stacklevel=3)
