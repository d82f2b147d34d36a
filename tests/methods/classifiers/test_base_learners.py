"""prior, naive_bayes, logistic, svm and the forests, against their formulas."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import logit
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.svm import SVC

from mlexp import BR, RFPCT, SVM, Forest, Logistic, NaiveBayes, Prior
from mlexp.methods.base import TrainingData
from mlexp.methods.families.base_learner import as_learner
from mlexp.methods.families.training import Queries, Training
from tests.methods.samples import mixed

X, Y, LEVELS = mixed(0, rows=70)
CLASSES = Y[:, 0] + 2 * Y[:, 1]
LEARNERS = [Prior(), NaiveBayes(), Logistic(), SVM(), Forest(n_trees=3)]


def indicators(X):
    spread = [X[:, [j]] == np.arange(LEVELS[j]) for j in np.flatnonzero(LEVELS > 2)]
    return np.hstack([X[:, LEVELS <= 2], *spread])


def class_scores(base, X, y, n_classes, queries, rows=None):
    rows = np.arange(len(y)) if rows is None else rows
    training = Training(TrainingData(X, Y, LEVELS)).subset(rows)
    model = as_learner(base, training).fit_classes(y[rows], n_classes)
    return model.predict(Queries(queries, 0)).scores


def test_prior_counts_only_the_known_labels():
    labels, known = [[1, 1, 1], [0, 1, 0], [0, 0, 1], [0, 1, 0]], np.ones((4, 3))
    assert_array_equal(Prior().fit(X[:4], labels).predict_proba(X[:1]), [[0.25, 0.75, 0.5]])
    known[2:, 0], known[:, 2] = 0, 0
    assert_array_equal(Prior().fit(X[:4], labels, known=known).shares_, [0.5, 0.75, 0])


def literal_bayes(X, y, n_classes, row):
    scores = (np.bincount(y, minlength=n_classes) + 1.0) / (len(y) + n_classes)
    for j in np.flatnonzero(~np.isnan(row)):
        distinct = np.unique(X[~np.isnan(X[:, j]), j])
        h = np.diff(distinct).mean() if len(distinct) > 1 else 0.01
        for c in range(n_classes):
            values = X[(y == c) & ~np.isnan(X[:, j]), j]
            if LEVELS[j]:
                scores[c] *= (np.sum(values == row[j]) + 1) / (len(values) + LEVELS[j])
                continue
            values, x = np.rint(values / h) * h if len(values) else [0], np.rint(row[j] / h) * h
            below, above = norm.cdf(
                [x - h / 2, x + h / 2], np.mean(values), max(np.std(values), h / 6)
            )
            scores[c] *= max(above - below, 1e-75)
    return scores / scores.sum()


def test_naive_bayes_follows_its_formula_with_missing_values_and_many_classes():
    holes = mixed(0, rows=70, missing=0.1)[0]
    holes[:, 9] = 3
    expected = [literal_bayes(holes, CLASSES, 4, row) for row in holes[:5]]
    assert_allclose(class_scores(NaiveBayes(), holes, CLASSES, 4, holes[:5]), expected, atol=1e-9)


def test_naive_bayes_smooths_a_label_that_no_row_has():
    codes, levels = np.array([[0.0], [0], [1]]), [2]
    found = BR(base=NaiveBayes()).fit(codes, [0, 0, 0], levels).predict_proba([[1]])
    assert_allclose(found, [[(1 / 5 * 1 / 2) / (1 / 5 * 1 / 2 + 4 / 5 * 2 / 5)]])


@pytest.mark.parametrize("newton_limit", [0, 400])
@pytest.mark.parametrize("density", [1, 0.05])
def test_logistic_stands_at_the_minimum_of_its_loss(density, newton_limit, monkeypatch):
    monkeypatch.setattr("mlexp.methods.classifiers.logistic.MOST_NEWTON_WEIGHTS", newton_limit)
    rows = X * (np.random.default_rng(0).random(X.shape) < density)
    p = Logistic(ridge=3).fit(sparse.csr_matrix(rows), Y[:, 0], LEVELS).predict_proba(rows)[:, 0]
    Z = indicators(rows)
    Z = Z[:, Z.std(axis=0) > 0]
    Z = (Z - Z.mean(axis=0)) / Z.std(axis=0, ddof=1)
    weights = Z.T @ (Y[:, 0] - p) / (2 * 3)  # where the gradient is 0
    assert np.ptp(logit(p) - Z @ weights) < 1e-5
    assert p.mean() == pytest.approx(Y[:, 0].mean())


def test_svm_scores_by_its_margin_and_by_the_votes_of_pairs():
    Z = indicators(X)
    Z = (Z - Z.min(axis=0)) / np.ptp(Z, axis=0)
    margins = SVC(C=2, kernel="linear").fit(Z, Y[:, 0]).decision_function(Z)
    assert_allclose(logit(SVM(C=2).fit(X, Y, LEVELS).predict_proba(X)[:, 0]), margins, atol=0.01)
    votes = np.zeros((len(X), 4))
    for pair in combinations(range(4), 2):
        rows = np.isin(CLASSES, pair)
        votes[np.arange(len(X)), SVC(kernel="linear").fit(Z[rows], CLASSES[rows]).predict(Z)] += 1
    assert_allclose(class_scores(SVM(), X, CLASSES, 4, X), votes / 6)


def test_the_forests_are_scikit_learns_with_the_published_settings():
    rows = np.random.default_rng(0).normal(size=(90, 20))
    train, test = rows[:70], rows[70:]
    joint = RandomForestRegressor(4, max_features=3, random_state=5).fit(train, Y)
    found = RFPCT(n_trees=4, random_state=5).fit(train, Y).predict_proba(test)
    assert_allclose(found, joint.predict(test), atol=1e-12)
    single = RandomForestClassifier(4, criterion="entropy", max_features=5, random_state=5)
    found = Forest(n_trees=4, random_state=5).fit(train, Y[:, 0]).predict_proba(test)
    assert_allclose(found[:, 0], single.fit(train, Y[:, 0]).predict_proba(test)[:, 1])


@pytest.mark.parametrize(("unit", "offset"), [(1, 1.7e9), (1e-12, 0), (1e60, 0)])
def test_a_forest_tells_apart_values_that_32_bits_would_not(unit, offset):
    y = np.arange(40) % 2
    rows = (y * unit + offset)[:, None]
    assert_array_equal(RFPCT(n_trees=3).fit(rows, y).predict_proba(rows)[:, 0], y)


def test_a_forest_takes_sparse_data_too_large_to_fill(monkeypatch):
    monkeypatch.setattr("mlexp.methods.numerics.columns.MOST_DENSE_CELLS", 0)
    y = np.arange(60) % 2
    rows = sparse.hstack([sparse.csr_matrix(y[:, None]), sparse.csr_matrix((60, 30))])
    assert_array_equal(RFPCT(n_trees=3).fit(rows, y).predict_proba(rows)[:, 0], y)


@pytest.mark.parametrize("base", LEARNERS, ids=lambda base: base.name)
def test_a_learner_is_the_same_as_a_step_and_as_a_base(base):
    expected = base.fit(X, Y, LEVELS).predict_proba(X)
    assert_allclose(BR(base=base).fit(X, Y, LEVELS).predict_proba(X), expected, atol=1e-12)


@pytest.mark.parametrize("base", LEARNERS, ids=lambda base: base.name)
@pytest.mark.parametrize("seen", [[1], [0, 3], [0, 1, 3]])
def test_classes_outside_the_given_rows_score_nothing(base, seen):
    scores = class_scores(base, X, CLASSES, 5, X, np.flatnonzero(np.isin(CLASSES, seen)))
    assert_allclose(scores[:, seen].sum(axis=1), 1)
    assert not np.delete(scores, seen, axis=1).any()
