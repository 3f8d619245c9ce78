"""Seven folds of H-SVM-LR, against the same pipeline on oneDAL.

The peer starts from finished features in memory, and joins its machines with one quadratic logistic regression.
"""

import json
import re

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearnex.cluster import KMeans
from sklearnex.svm import SVC

from .bench import AVX2, BT426, FOLDER, FULL, Labels, betaturn, chains, fastest, heading, row, windows


def main() -> None:
    heading("H-SVM-LR")
    x, labels = windows()
    folds = np.array([chain["fold"] for chain in chains("bt426") for _ in chain["sequence"]])
    starts = np.array([index == 0 for chain in chains("bt426") for index in range(len(chain["sequence"]))])
    command = "cv --method hsvmlr -o folds"
    ours = betaturn(command, BT426, runs=1)
    auc = json.loads((FOLDER / "folds/results.json").read_text())["methods"]["hsvmlr"]["mean"]["auc"]
    cost, gamma = map(float, re.findall(r"C = ([\d.]+), γ = ([\d.]+)", (FOLDER / "folds/report.html").read_text())[0])

    def distances(subsets: list[NDArray[np.intp]], queries: Labels) -> NDArray[np.float64]:
        machines = [SVC(C=cost, gamma=gamma, cache_size=2000).fit(x[rows], labels[rows]) for rows in subsets]
        return np.column_stack([machine.decision_function(x[queries]) for machine in machines])

    def validate(fold: int) -> float:
        train = folds != fold
        positives, negatives = np.flatnonzero(train & labels), np.flatnonzero(train & ~labels)
        clusters = KMeans(3, n_init=1, random_state=0).fit_predict(x[negatives])
        subsets = [np.concatenate([positives, negatives[clusters == cluster]]) for cluster in range(3)]
        # As in betaturn, the second stage learns from a third of the chains, which the first machines have not seen.
        held_out = train & (np.cumsum(starts & train) % 3 == 1)
        joined = make_pipeline(PolynomialFeatures(2), LogisticRegression(max_iter=1000)).fit(
            distances([rows[~held_out[rows]] for rows in subsets], held_out), labels[held_out]
        )
        return float(roc_auc_score(labels[~train], joined.decision_function(distances(subsets, ~train))))

    seconds, theirs = fastest(lambda: np.mean([validate(fold) for fold in np.unique(folds)]), runs=1)
    row(
        "seven folds of bt426",
        ours.seconds,
        ("oneDAL", seconds),
        f"AUC {auc:.3f} against {theirs:.3f}; {ours.megabytes:.0f} MB",
    )
    if FULL:
        row("the same on AVX2", betaturn(command, BT426, runs=1, environment=AVX2).seconds)


main()
