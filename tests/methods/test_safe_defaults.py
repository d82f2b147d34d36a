"""What no classifier may do under its defaults."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score

import mlexp
from mlexp.methods import registry
from mlexp.methods.encoding import Encoder
from mlexp.methods.numerics.sparse_logistic import sparse_logistic
from tests.methods.samples import QUICK, SMALL, built, mixed

CLASSIFIERS = [name for name, method in registry.builtins().items() if method.role == "classifier"]


def classes(n_rows, n_labels=5, seed=0):
    Y = np.eye(n_labels, dtype=int)[np.arange(n_rows) % n_labels]
    return 4 * Y + np.random.default_rng(seed).normal(size=Y.shape), Y


def words(n_rows=300, n_words=200):
    rng = np.random.default_rng(0)
    X = sparse.random(n_rows, n_words, 0.04, "csr", random_state=0)
    return X, (X @ rng.normal(size=(n_words, 3)) + rng.normal(0, 0.3, (n_rows, 3)) > 0.8).astype(
        "i1"
    )


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_label_that_is_never_positive_is_never_predicted(name):
    X, Y, levels = mixed(0)
    Y[:, -1] = 0
    assert not built(name, SMALL, QUICK).fit(X[:60], Y[:60], levels).predict(X[60:])[:, -1].any()


@pytest.mark.parametrize(
    "method",
    [
        *("logistic", "svm", "naive_bayes", "c45", "rfpct", "mlknn", "cc", "lp", "kelm"),
        "sklearn.neighbors:KNeighborsClassifier",
        {"use": "one_threshold", "base": "mlknn"},
    ],
    ids=str,
)
def test_an_unknown_label_is_not_learnt_as_absent(method):
    rng = np.random.default_rng(0)
    Y, is_south = rng.integers(2, size=(160, 2)), np.arange(160) % 2
    X = np.column_stack([2 * Y + rng.normal(0, 0.3, Y.shape), is_south])
    known = np.column_stack([1 - is_south, np.ones(160)])
    found = mlexp.build(method).fit(X, Y, known=known).predict(X)
    assert found[(is_south == 1) & (Y[:, 0] == 1), 0].mean() > 0.75


def test_rows_sorted_by_label_give_a_good_threshold():
    (X, Y), (new, truth) = classes(150), classes(100, seed=1)
    order = np.argsort(Y.argmax(axis=1))
    model = mlexp.OneThreshold(base=mlexp.Logistic(), measure="micro_f1").fit(X[order], Y[order])
    assert f1_score(truth, model.predict(new), average="micro") > 0.9


def test_scut_does_not_predict_a_rare_label_with_flat_scores():
    X, Y = classes(150, 15)
    assert not mlexp.SCut(base=mlexp.Prior()).fit(X, Y).predict(X).any()


def test_rpc_and_kelm_give_about_as_many_labels_as_rows_have():
    X, Y = classes(100)
    assert (mlexp.RPC(base=mlexp.Logistic()).fit(X, Y).predict(X) != Y).mean() < 0.02
    assert not mlexp.KELM().fit(X, Y).predict(X + 1000).any()


def test_bpmll_learns_from_wide_sparse_data():
    X, Y = classes(200)
    X = sparse.hstack([X > 2.5, sparse.random(200, 600, 0.01, random_state=0) > 0])
    scores = mlexp.BPMLL(epochs=30).fit(X.tocsr()[:150], Y[:150]).predict_proba(X.tocsr()[150:])
    assert roc_auc_score(Y[150:], scores) > 0.85


def test_a_category_of_many_values_is_spread_into_sparse_columns():
    X = np.column_stack([np.arange(600) % 300, np.arange(600.0)])
    assert Encoder(X, np.array([300, 0]))(X).nnz < 2 * 600


def test_the_dual_ascent_finds_scikit_learns_optimum_on_the_known_cells():
    X, Y = words()
    known = np.random.default_rng(1).random(Y.shape) < 0.8
    found = sparse_logistic(X, Y, known, 3.0, 1e-7)(X)
    for label, rows in enumerate(known.T):
        model = LogisticRegression(C=3, tol=1e-10, max_iter=1000).fit(X[rows], Y[rows, label])
        assert_allclose(found[:, label], model.decision_function(X), atol=1e-4)


def test_logistic_gives_words_one_scale():
    X, Y = words()
    scale = np.sqrt(8 / X.toarray().var(axis=0, ddof=1).sum())
    model = LogisticRegression(C=0.5, tol=1e-10).fit(X * scale, Y[:, 0])
    for method in (mlexp.Logistic(), mlexp.BR(base=mlexp.Logistic())):
        found = method.fit(X, Y).predict_proba(X)[:, 0]
        assert_allclose(found, model.predict_proba(X * scale)[:, 1], atol=2e-3)


def test_an_l1_penalty_meets_its_conditions_of_optimality():
    X, Y = classes(200)
    model = mlexp.Logistic(penalty="l1", ridge=8).fit(X, Y[:, :1])
    Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    slopes, weights = Z.T @ (Y[:, 0] - model.predict_proba(X)[:, 0]), model.models_[0].weights[:, 0]
    assert 0 < np.count_nonzero(weights) < 5
    assert_allclose(slopes[weights != 0], 8 * np.sign(weights[weights != 0]), atol=0.02)
    assert (np.abs(slopes) < 8.02).all()
