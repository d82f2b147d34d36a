import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlexp import BR, C45, CLR, MlexpWarning
from mlexp.methods.base import TrainingData
from mlexp.methods.families.base_learner import as_learner
from mlexp.methods.families.training import Queries, Training
from tests.methods.classifiers.literal_c45 import LiteralC45
from tests.methods.samples import mixed

WEKA = Path(__file__).parents[2] / "reference" / "c45"


@pytest.mark.parametrize("name", ["birds", "emotions", "enron", "flags", "medical", "yeast"])
def test_br_gives_wekas_probabilities(public, name):
    data = public(name)
    train, test = data.split.train, data.split.test
    model = BR().fit(data.X[train], data.Y[train], nominal=data.nominal)
    expected = np.loadtxt(WEKA / f"{name}.csv.gz", delimiter=",")
    assert_allclose(model.predict_proba(data.X[test]), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(("confidence", "min_leaf"), [(0.25, 2), (0.05, 1), (0.4, 3)])
def test_the_compiled_tree_follows_the_literal_rules(missing, confidence, min_leaf):
    raisings = 0
    for seed in range(5):
        X, Y, levels = mixed(seed, rows=130, labels=3, missing=missing)
        model = C45(confidence=confidence, min_leaf=min_leaf).fit(X[:90], Y[:90], levels)
        for y, scores in zip(Y.T, model.predict_proba(X).T, strict=True):
            literal = LiteralC45(X[:90], y[:90], levels, confidence, min_leaf)
            assert_allclose(scores, [literal.score(x) for x in X], rtol=0, atol=1e-9)
            raisings += literal.raisings
    assert raisings > 0, "the sample must exercise subtree raising"


def class_shares(model, X, y, levels, n_classes, rows):
    rows = np.arange(len(y)) if rows is None else rows
    training = Training(TrainingData(X, y[:, None], levels)).subset(rows)
    fitted = as_learner(model, training).fit_classes(y[rows], n_classes)
    return fitted.predict(Queries(X, 0)).scores


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(("confidence", "min_leaf"), [(0.25, 2), (0.05, 1), (0.4, 3)])
def test_a_tree_of_many_classes_follows_the_literal_rules(missing, confidence, min_leaf):
    raisings, model = 0, C45(confidence=confidence, min_leaf=min_leaf)
    for seed, labels in enumerate([2, 2, 3, 3, 4, 6]):
        X, Y, levels = mixed(seed, rows=130, labels=labels, missing=missing)
        y, n_classes = Y @ 2 ** np.arange(labels), 2**labels
        rows = np.random.default_rng(seed).integers(130, size=100)
        literal = LiteralC45(X[rows], y[rows], levels, confidence, min_leaf, n_classes)
        expected = [literal.shares(x, literal.root) for x in X]
        assert_allclose(class_shares(model, X, y, levels, n_classes, rows), expected, atol=1e-9)
        raisings += literal.raisings
    assert raisings > 0, "the sample must exercise subtree raising"


@pytest.mark.parametrize("missing", [0, 0.15])
def test_two_classes_give_the_tree_of_a_label(missing):
    for seed in range(10):
        X, Y, levels = mixed(seed, rows=700, labels=1, missing=missing)
        expected = C45().fit(X[:600], Y[:600], levels).predict_proba(X)
        shares = class_shares(C45(), X, Y[:, 0], levels, 2, np.arange(600))
        assert_allclose(shares, np.hstack([1 - expected, expected]), atol=1e-9)


@pytest.mark.parametrize("name", ["birds", "emotions", "flags", "yeast"])
def test_many_classes_give_wekas_probabilities(public, name):
    data = public(name)
    train, test = data.split.train, data.split.test
    sets, y = np.unique(data.Y[train], axis=0, return_inverse=True)
    X, y = np.vstack([data.X[train], data.X[test]]), np.append(y, np.zeros(len(test), int))
    shares = class_shares(C45(compare="exact"), X, y, data.levels, len(sets), np.arange(len(train)))
    expected = np.loadtxt(WEKA / f"{name}-lp.csv.gz", delimiter=",")
    assert_allclose(shares[len(train) :] @ sets, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("n_classes", "missing"), [(2, 0), (5, 0), (12, 0), (3, 0.02)])
def test_skipped_blocks_and_close_values_leave_the_literal_tree(n_classes, missing):
    """Large nodes; values around the gap of 1e-5, with and without zeros; a numeric 0/1 column."""
    rng = np.random.default_rng(n_classes)
    X = rng.integers(-20, 20, (700, 4)) * np.array([1, 1, 4.3e-6, 1])
    X[:, 1] *= rng.random(700) < 0.6
    X[:, 2] += 3e-5 * rng.integers(-3, 4, 700) ** 3
    X[:, 3] = X[:, 3] > 10
    signal = (X / X.std(axis=0)).sum(axis=1) + 0.3 * rng.normal(size=700)
    y, levels = signal.argsort().argsort() * n_classes // 700, np.zeros(4, int)
    X[rng.random(700) < missing, 0] = np.nan
    rows = np.arange(650)
    literal = LiteralC45(X[rows], y[rows], levels, 0.25, 10, n_classes)
    expected = [literal.shares(x, literal.root) for x in X]
    assert_allclose(class_shares(C45(min_leaf=10), X, y, levels, n_classes, rows), expected)


def test_a_value_just_above_a_threshold_goes_left_only_with_the_slack():
    X, y, query = np.repeat([[1.0], [2.0]], 4, axis=0), np.repeat([0, 1], 4), [[1 + 5e-7]]
    assert C45().fit(X, y).predict(query) == BR().fit(X, y).predict(query) == 0
    assert C45(compare="exact").fit(X, y).predict(query) == CLR().fit(X, y).predict(query) == 1
    assert CLR(base=C45(compare="slack")).fit(X, y).predict_proba(query) == 0


def test_a_threshold_that_the_slack_moves_below_a_node_ends_the_tree():
    X = np.array([[0, 9]] * 6 + [[1e-6, 0]] * 3 + [[1, 0]] * 3 + [[1, 9]] * 6)
    y = np.repeat([0, 0, 1, 0], [6, 3, 3, 6])
    assert C45().fit(X, y).predict(X).shape == (18, 1)


@pytest.mark.parametrize("model", [C45(), BR(), CLR()])
def test_a_feature_too_small_to_cut_is_reported(model):
    X, Y, levels = mixed(0)
    with warnings.catch_warnings(action="error"):
        model.fit(X * np.where(levels, 1, 2e-3), Y, levels)
    X[:, 0] = 5 + X[:, 0] * 1e-6
    with pytest.warns(MlexpWarning, match="1e-5 apart.*standardize"):
        model.fit(X, Y, levels)


@pytest.mark.parametrize("low", [1e150, np.nextafter(1e150, np.inf), 1.7e308, -1.7e308])
def test_huge_values_are_cut_even_where_no_number_lies_between(low):
    X, y = np.repeat([[low], [np.nextafter(low, np.inf)]], 4, axis=0), np.repeat([0, 1], 4)
    assert_array_equal(C45().fit(X, y).predict(X)[:, 0], y)


def test_many_empty_branches_find_room():
    X, y = np.repeat([[0], [499]], 4, axis=0), np.repeat([0, 1], 4)
    assert_array_equal(C45().fit(X, y, nominal=[500]).predict(X)[:, 0], y)


def test_a_threshold_is_a_training_value_and_not_the_midpoint():
    X, y = np.array([[1], [2], [3], [4], [10], [11], [12], [13]]), [0, 0, 0, 0, 1, 1, 1, 1]
    assert_array_equal(C45().fit(X, y).predict_proba([[4], [4.1], [np.nan]]), [[0], [1], [0.5]])


def test_a_value_without_training_rows_gets_its_parents_share():
    X, y = np.repeat([[0], [2]], [30, 10], axis=0), np.repeat([0, 1], [30, 10])
    model = C45().fit(X, y, nominal=[True])
    assert_array_equal(model.predict_proba([[0], [1], [2], [7]]), [[0], [0.25], [1], [0.25]])


def test_a_many_valued_feature_cannot_split_unless_all_features_are_such():
    codes, y = np.repeat(np.arange(4), 3)[:, None], np.repeat([0, 1, 0, 1], 3)
    assert_array_equal(C45().fit(codes, y, nominal=[True]).predict(codes)[:, 0], y)
    X = np.column_stack([codes, np.ones(12)])
    assert_array_equal(C45().fit(X, y, nominal=[True, False]).predict_proba(X), 0.5)
