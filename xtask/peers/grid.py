"""The default grid of 110 points in five folds, against oneDAL fitting each point afresh."""

import numpy as np
from sklearnex.svm import SVC

from .bench import fastest, heading, library_times, row, windows


def main() -> None:
    heading("SVM grid")
    (x, labels), ours = windows(), library_times("grid")

    def accuracy(cost: float, gamma: float) -> float:
        hits = [
            SVC(C=cost, gamma=gamma).fit(x[train], labels[train]).predict(x[test]) == labels[test]
            for train, test in ours["splits"]
        ]
        return float(np.concatenate(hits).mean())

    seconds, theirs = fastest(lambda: [accuracy(cost, gamma) for cost, gamma, _ in ours["points"]], runs=1)
    note = f"best accuracy {max(point[2] for point in ours['points']):.3f} against {max(theirs):.3f}"
    row(
        f"110 points × 5 folds, {sum(map(len, ours['splits'][0])):,} windows",
        ours["seconds"],
        ("oneDAL", seconds),
        note,
    )


main()
