"""The estimators and the metrics, against scikit-learn's."""

import pickle

import numpy as np
import pytest
from sklearn import metrics, svm
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import betaturn

X, Y = make_classification(600, 8, weights=[0.7], flip_y=0.1, random_state=0)
NAMES = np.array(["no", "yes"])[Y]


@pytest.mark.parametrize("settings", [{}, {"C": 30, "gamma": 0.3}, {"gamma": "auto", "class_weight": "balanced"}])
def test_the_svm_equals_libsvm(settings) -> None:
    ours, theirs = betaturn.SVC(**settings).fit(X, NAMES), svm.SVC(**settings).fit(X, NAMES)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-2)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-2)
    assert abs(len(ours.support_vectors_) - len(theirs.support_vectors_)) <= 3


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [(betaturn.SVC(probability=True), {"C": [0.1, 1]}), (betaturn.FractionalPolynomialRegression(), {"df": [1, 2]})],
)
def test_estimators_work_in_searches_and_pickles(estimator, grid) -> None:
    search = GridSearchCV(estimator, grid, scoring="roc_auc", cv=3, error_score="raise")
    fitted = make_pipeline(StandardScaler(), search).fit(X, NAMES)
    assert search.best_score_ > 0.8
    assert set(fitted.predict(X)) == {"no", "yes"}
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(X), fitted.predict_proba(X))


@pytest.mark.parametrize("kind", [betaturn.SVC, betaturn.FractionalPolynomialRegression])
def test_single_precision_gives_what_its_doubles_do(kind) -> None:
    singles = np.asfortranarray(X, np.float32)
    ours, doubled = (kind().fit(rows, Y).decision_function(rows) for rows in (singles, singles.astype(float)))
    np.testing.assert_allclose(ours, doubled, atol=1e-6)


def test_a_logarithm_is_found() -> None:
    random = np.random.default_rng(0)
    dose = random.uniform(0.1, 40, (5000, 1))
    # At the default level, one sample in twenty gets a second power by chance.
    model = betaturn.FractionalPolynomialRegression(alpha=0.001)
    model.fit(dose, random.random(5000) < dose[:, 0] / (dose[:, 0] + 10))
    assert model.powers_ == {"x0": [0.0]}
    assert model.predict_proba([[10.0]])[0, 1] == pytest.approx(0.5, abs=0.03)


def test_bad_data_is_refused() -> None:
    with pytest.raises(ValueError, match="two values"):
        betaturn.SVC().fit(X, np.arange(len(X)) % 3)
    with pytest.raises(ValueError, match="NaN"):
        betaturn.SVC().fit(np.where(X > 3, np.nan, X), Y)
    with pytest.raises(ValueError, match="not fitted"):
        betaturn.SVC().predict(X)
    with pytest.raises(ValueError, match="booleans"):
        betaturn.metrics.mcc(Y, X[:, 0])


def test_metrics_equal_scikit_learns() -> None:
    scores = (X[:, 0] + Y).round(1)
    calls, ours = scores > 0.5, betaturn.metrics
    assert ours.mcc(Y, calls) == pytest.approx(metrics.matthews_corrcoef(Y, calls))
    assert ours.q_predicted(Y, calls) == pytest.approx(metrics.precision_score(Y, calls))
    assert ours.q_observed(Y, calls) == pytest.approx(metrics.recall_score(Y, calls))
    assert ours.auc(Y, scores) == pytest.approx(metrics.roc_auc_score(Y, scores))
    np.testing.assert_allclose(ours.roc_curve(Y, scores), metrics.roc_curve(Y, scores, drop_intermediate=False)[:2])
    mcc = ours.bootstrap(zip(*(np.split(values, 30) for values in (Y, calls, scores)), strict=True))["mcc"]
    assert mcc.low < mcc.estimate == ours.mcc(Y, calls) < mcc.high
