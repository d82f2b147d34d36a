"""Each base learner's own way of fitting a target, against a plain fit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier

from mlexp import C45, MLNB, MLkNN
from mlexp.errors import DataError
from mlexp.methods.base import TrainingData
from mlexp.methods.families.base_learner import Cloning, as_learner
from mlexp.methods.families.training import Queries, Training
from tests.methods.samples import mixed

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 4))
CLASSES = 2 * (X[:, :3] + rng.normal(size=(90, 3))).argmax(axis=1)
"""0, 2 and 4 of six."""
TRAINING = Training(TrainingData(X, np.empty((90, 0), np.int8), np.zeros(4, np.int64)))


def fit_classes(base, rows=None):
    rows = np.arange(90) if rows is None else rows
    return as_learner(base, TRAINING.subset(rows)).fit_classes(CLASSES[rows], 6)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("missing", [0, 0.15])
def test_the_shared_sort_gives_the_tree_of_a_separate_fit(storage, missing):
    for seed in range(8):
        X, Y, levels = mixed(seed, rows=120, missing=missing)
        rng, X = np.random.default_rng(seed), storage(X)
        training, queries = Training(TrainingData(X, Y, levels), inputs=Y), Queries(X, 4)
        queries.decisions[:] = Y
        columns = np.sort(rng.choice(13, 9, replace=False))
        for rows in (None, rng.integers(120, size=150), rng.permutation(120)[:50], np.array([7])):
            shared, separate = (
                each.fit_label(Y[:, 3], columns, rows).predict(queries)
                for each in (as_learner(C45(), training), Cloning(C45(), training))
            )
            assert_array_equal(shared.scores, separate.scores)
            assert_array_equal(shared.decisions, separate.decisions)


def test_a_subclass_of_c45_is_fitted_in_its_own_way():
    class Contrary(C45):
        def _scores(self, X):
            return 1 - super()._scores(X)

    learner, y = as_learner(Contrary(), TRAINING), CLASSES == 0
    model = learner.fit_label(y, np.arange(4), None)
    assert_allclose(model.predict(Queries(X)).scores, 1 - C45().fit(X, y).predict_proba(X)[:, 0])


@pytest.mark.parametrize(
    ("estimator", "scorer"),
    [(LogisticRegression(), "predict_proba"), (RidgeClassifier(), "decision_function")],
)
def test_an_outside_estimator_takes_classes_as_they_are(estimator, scorer):
    rows = np.arange(60)
    direct = clone(estimator).fit(X[rows], CLASSES[rows])
    scores, decisions, _ = fit_classes(estimator, rows).predict(Queries(X))
    assert_allclose(scores[:, ::2], getattr(direct, scorer)(X))
    assert scores[:, 1::2].max() < scores[:, ::2].min()
    assert_array_equal(np.nonzero(decisions)[1], direct.predict(X))


@pytest.mark.parametrize("base", [MLkNN(), MLNB()])
def test_a_multi_label_classifier_takes_each_class_against_the_rest(base):
    each = np.hstack([clone(base).fit(X, c == CLASSES).predict_proba(X) for c in (0, 2, 4)])
    scores, decisions, _ = fit_classes(base).predict(Queries(X))
    assert_allclose(scores[:, ::2], each / each.sum(axis=1, keepdims=True))
    assert_array_equal(np.nonzero(decisions)[1], 2 * each.argmax(axis=1))


def test_a_regressor_takes_each_class_against_the_rest():
    expected = Ridge().fit(X, CLASSES[:, None] == [0, 2, 4]).predict(X)
    assert_allclose(fit_classes(Ridge()).predict(Queries(X)).scores[:, ::2], expected)


def test_rows_of_one_or_two_classes_still_give_a_column_for_each_class():
    pair = np.flatnonzero(CLASSES > 0)
    expected = LogisticRegression().fit(X[pair], CLASSES[pair]).predict_proba(X)
    scores = fit_classes(LogisticRegression(), pair).predict(Queries(X)).scores
    assert_allclose(scores[:, [2, 4]], expected)
    lone = fit_classes(LogisticRegression(), np.flatnonzero(CLASSES == 2)).predict(Queries(X))
    assert_array_equal(lone.scores, np.eye(6)[[2] * 90])


def test_an_estimator_that_knows_only_two_classes_is_refused_for_more():
    class Halves:
        def fit(self, X, y):
            return self

        def predict_proba(self, X):
            return np.full((len(X), 2), 0.5)

    with pytest.raises(DataError, match="not 90 rows by 3 classes"):
        fit_classes(Halves()).predict(Queries(X))


def test_blocks_of_queries_cover_the_rows_in_order(monkeypatch):
    monkeypatch.setattr("mlexp.methods.numerics.design.BLOCK_CELLS", 6 * 40)
    model, queries = fit_classes(MLNB()), Queries(X)
    parts = [model.predict(block).scores for block in queries.blocks(6)]
    assert list(map(len, parts)) == [40, 40, 10]
    assert_allclose(np.vstack(parts), model.predict(queries).scores)
