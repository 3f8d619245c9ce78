"""`lr` and `fsklr` against scikit-learn at equal loss, and `betaturn mfp`."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression

from .bench import FOLDER, WINDOW_FEATURES, Labels, Matrix, betaturn, fastest, heading, library_times, row, windows

#: A peer's objective counts as equal within this share of ours.
SLACK = 1e-4


def best_solver(x: Matrix, labels: Labels, ours: dict[str, Any]) -> tuple[float, str]:
    """The least time in which either solver, at its loosest sufficient tolerance, reaches our objective."""
    found = []
    for solver in ["lbfgs", "newton-cholesky"]:
        for tolerance in [1e-2, 1e-3, 1e-4, 1e-5, 1e-6]:
            model = LogisticRegression(C=1 / ours["penalty"], solver=solver, tol=tolerance, max_iter=2000)
            seconds, _ = fastest(partial(model.fit, x, labels), patience=1)
            margins = np.where(labels, 1, -1) * model.decision_function(x).astype(float)
            ridge = ours["penalty"] / 2 * float(np.square(model.coef_).sum())
            objective = (np.logaddexp(0, -margins).sum() + ridge) / len(x)
            if objective <= ours["objective"] * (1 + SLACK):
                found.append((seconds, f"{solver}; objective {ours['objective']:.5f} against {objective:.5f}"))
                break
    return min(found)


def main() -> None:
    heading("Regression")
    (x, labels), (linear, kernel) = windows(), library_times("regression")
    seconds, note = best_solver(x, labels, linear)
    row(f"lr, {len(x):,} × {x.shape[1]}", linear["seconds"], ("scikit-learn", seconds), note)

    # The peer is given our prototypes for nothing, so that both minimise the same loss.
    prototypes = np.fromfile(FOLDER / "prototypes.f32", np.float32).reshape(-1, WINDOW_FEATURES)
    nystroem = Nystroem(gamma=kernel["gamma"], n_components=len(prototypes))
    mapping, features = fastest(lambda: nystroem.fit(prototypes).transform(x))
    seconds, note = best_solver(features, labels, kernel)
    row(f"fsklr, {len(prototypes)} prototypes", kernel["seconds"], ("scikit-learn", mapping + seconds), note)

    random = np.random.default_rng(0)
    for rows in [60_000, 600_000]:
        a, b, c = random.gamma(3, 2, rows), random.uniform(1, 50, rows), random.normal(0, 1, rows)
        y = random.logistic(size=rows) < np.log(a) - 2 + (b / 25 - 1) ** 2 + c / 2
        np.savetxt(FOLDER / "mfp.csv", np.column_stack([y, a, b, c]), "%.6g", ",", header="y,a,b,c", comments="")
        ours = betaturn("mfp mfp.csv --response y --fp a,b,c")
        row(f"mfp, {rows:,} rows and 3 variables", ours.seconds, note=f"{ours.megabytes:.0f} MB")


main()
