"""Predicts beta-turns in proteins, and assigns them in structures."""

from betaturn import metrics
from betaturn._native import TURN_TYPES, Assignment, Prediction, Predictor, __version__, assign
from betaturn.estimators import SVC, FractionalPolynomialRegression

__all__ = [
    "SVC",
    "TURN_TYPES",
    "Assignment",
    "FractionalPolynomialRegression",
    "Prediction",
    "Predictor",
    "__version__",
    "assign",
    "metrics",
]
