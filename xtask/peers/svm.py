"""The SVM against oneDAL, which works in memory and in single precision.

Our training is a whole process, with its files. Our scoring is in memory, through Python.
"""

from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearnex.svm import SVC

import betaturn as package

from .bench import AVX2, FOLDER, FULL, Labels, Matrix, betaturn, fastest, heading, row, windows

CACHE_MEGABYTES = 200


def compare(name: str, x: Matrix, labels: Labels, gamma: float, costs: list[float]) -> None:
    x = x.round(5)
    line = "%d " + " ".join(f"{column + 1}:%.6g" for column in range(x.shape[1]))
    np.savetxt(FOLDER / "data.txt", np.column_stack([np.where(labels, 1, -1), x]), line)
    size = f"{name}, {len(x):,} × {x.shape[1]}"
    for cost in costs:
        train = f"svm train -q -m {CACHE_MEGABYTES} -c {cost} -g {gamma} data.txt model.txt"
        ours = betaturn(train)
        peer = SVC(C=cost, gamma=gamma, cache_size=CACHE_MEGABYTES)
        theirs, _ = fastest(partial(peer.fit, x, labels))
        count = int((FOLDER / "model.txt").read_text().partition("total_sv")[2].split(maxsplit=1)[0])
        note = f"{count:,} support vectors against {len(peer.support_):,}; {ours.megabytes:.0f} MB"
        machine = package.SVC(C=cost, gamma=gamma, cache_size=CACHE_MEGABYTES)
        if len(x) <= 10_000:
            note += f"; {theirs / fastest(partial(machine.fit, x, labels))[0]:.1f}× without the files"
        row(f"train {size}, C {cost:g}", ours.seconds, ("oneDAL", theirs), note)
        if cost == costs[0]:
            theirs, _ = fastest(partial(peer.decision_function, x))
            machine.fit(x, labels)
            seconds, _ = fastest(partial(machine.decision_function, x))
            whole = betaturn("svm predict -q data.txt model.txt -").seconds
            note = (
                f"{2 * len(x) * count * x.shape[1] / seconds / 1e9:.0f} GFLOP/s; {whole * 1000:.0f} ms with the files"
            )
            row(f"score {size}", seconds, ("oneDAL", theirs), note)
        if cost == costs[0] and len(x) == 20_000:
            row("the training above, on AVX2", betaturn(train, environment=AVX2).seconds)


def main() -> None:
    heading("SVM")
    x, labels = windows()
    for rows in [5000, 20_000, *[70_000] * FULL]:
        compare("windows", x[:rows], labels[:rows], 2**-5, [1, 64] if rows < 70_000 else [1, 8])
    for rows, columns in [(5000, 50), (20_000, 50), (10_000, 784), *[(100_000, 50), (5000, 2000)] * FULL]:
        x, labels = make_classification(rows, columns, n_informative=20, flip_y=0.05, random_state=0)
        costs = [1.0, 64.0 if rows < 100_000 else 8.0]
        compare("dense", (x / x.std(axis=0)).astype(np.float32), labels == 1, 1 / columns, costs)


main()
