"""The members of `auto`, each against a literal version or a library."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel

from mlexp import MLP, Boost, ExtraTrees, KernelRidge, Ridge
from mlexp.methods.base import TrainingData
from mlexp.methods.classifiers.kernel_ridge import RIDGES, squeezed
from mlexp.methods.numerics import leave_out
from mlexp.methods.numerics.even_scale import EvenScale
from mlexp.methods.numerics.kernel_features import RandomFeatures, distances
from mlexp.methods.numerics.losses import cross_entropy
from mlexp.methods.numerics.sparse_logistic import sparse_logistic

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 4))
Y = (X[:, :3] * X[:, 1:] + rng.normal(0, 0.3, (60, 3)) > 0).astype(np.int8)
GROUPS = rng.integers(15, size=60)


def left_out(K, ridge, targets, groups):
    scores = np.empty(targets.shape)
    for group in np.unique(groups):
        rest = groups != group
        weights = np.linalg.solve(K[rest][:, rest] + ridge * np.eye(rest.sum()), targets[rest])
        scores[~rest] = K[~rest][:, rest] @ weights
    return scores


@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
@pytest.mark.parametrize("kernel", ["gaussian", "laplacian"])
def test_kernel_ridge_takes_the_setting_that_is_best_when_rows_are_left_out(kernel, groups):
    gaps, means = X[:, None] - X, Y.mean(axis=0)
    apart = (gaps**2 if kernel == "gaussian" else abs(gaps)).sum(axis=2)
    units = np.arange(60) if groups is None else groups
    found = {
        (g, ridge): left_out(1 + np.exp(-g * apart / apart.mean()), ridge, Y - means, units) + means
        for g in ((0.5, 1.5, 4) if kernel == "gaussian" else (1, 3))
        for ridge in RIDGES
    }
    best = min(found, key=lambda setting: ((found[setting] - Y) ** 2).sum())
    model = KernelRidge(kernel=kernel, scale=False)
    scores = model._fit_scoring(TrainingData(X, Y, np.zeros(4, int), groups))
    assert (model.sharpness_, model.ridge_) == best
    assert_allclose(scores, squeezed(found[best]), atol=1e-8)


@pytest.mark.parametrize("keep_rows", [True, False])
def test_kernel_ridge_scores_old_and_new_rows_as_the_literal_kernel_does(keep_rows):
    apart, means = ((X[:, None] - X) ** 2).sum(axis=2), Y[:40].mean(axis=0)
    K = 1 + np.exp(-apart[:, :40] / apart[:40, :40].mean())
    held = left_out(K[:40], 1, Y[:40] - means, np.arange(40)) + means
    new = K[40:] @ np.linalg.solve(K[:40] + np.eye(40), Y[:40] - means) + means
    model = KernelRidge(sharpness=1, ridge=1, scale=False, keep_rows=keep_rows, frequencies=50_000)
    found = model._fit_scoring(TrainingData(X[:40], Y[:40], np.zeros(4, int)))
    assert_allclose(found, squeezed(held), atol=1e-8 if keep_rows else 0.01)
    assert_allclose(model.predict_proba(X[40:]), squeezed(new), atol=1e-8 if keep_rows else 0.01)


def test_squeezing_moves_only_the_scores_near_or_beyond_0_and_1():
    assert_allclose(squeezed(np.array([-9, 0.2, 0.5, 0.8, 9])), [0, 0.2, 0.5, 0.8, 1], atol=0.003)


@pytest.mark.parametrize(
    "groups", [np.arange(60), GROUPS, GROUPS % 2], ids=["rows", "small", "large"]
)
def test_the_primal_form_leaves_out_the_same_rows(groups):
    def features_of(rows):
        Z = X[rows].astype(np.float32)
        return ((slice(at, at + 7), Z[at : at + 7]) for at in range(0, len(Z), 7))

    _, residuals = leave_out.primal_ridge(features_of, 2, 1.0 * Y, leave_out.members_of(groups))
    assert_allclose(Y - residuals, left_out(X @ X.T, 2, Y, groups), atol=1e-4)


@pytest.mark.parametrize("kind", ["squared", "manhattan", "euclidean"])
def test_random_features_approach_their_kernel(kind):
    Z = np.vstack([block for _, block in RandomFeatures(kind, 0.2, 40_000, 0).blocks(X)])
    exact = {"squared": rbf_kernel, "manhattan": laplacian_kernel}.get(kind)
    K = exact(X, gamma=0.2) if exact else np.exp(-0.2 * distances(kind, X, X))
    assert_allclose(Z @ Z.T, 1 + K, atol=0.02)


def test_out_of_bag_scores_know_nothing_of_a_rows_group():
    rows, labels = np.tile(X, (4, 1)), np.tile(rng.integers(2, size=(60, 5), dtype=np.int8), (4, 1))
    areas = [
        roc_auc_score(
            labels,
            ExtraTrees(n_trees=40)._fit_scoring(
                TrainingData(rows, labels, np.zeros(4, int), groups)
            ),
        )
        for groups in (None, np.arange(240) % 60)
    ]
    assert areas[0] > 0.95
    assert areas[1] < 0.6


@pytest.mark.parametrize("n_labels", [3, 30])
def test_one_extra_tree_gives_the_rows_of_its_bag_their_labels(n_labels):
    labels = rng.integers(2, size=(60, n_labels))
    scores = ExtraTrees(n_trees=1).fit(X, labels).predict_proba(X)
    assert np.isin(scores.round(6), (0, 1)).all()
    assert (scores.round() == labels).all(axis=1).mean() > 0.5


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_boost_gives_scikit_learns_scores_on_the_known_rows(storage):
    rows, known = X.round(1), rng.random(Y.shape) < 0.8
    model = Boost(n_trees=10, max_features=1, scale=False).fit(storage(rows), Y, known=known)
    settings = {"max_leaf_nodes": 15, "min_samples_leaf": 5, "l2_regularization": 1}
    for label, own in enumerate(known.T):
        theirs = HistGradientBoostingClassifier(learning_rate=0.05, max_iter=10, **settings)
        expected = theirs.fit(rows[own], Y[own, label]).predict_proba(rows[own])[:, 1]
        assert_allclose(model.predict_proba(rows[own])[:, label], expected, atol=1e-6)


def test_the_networks_gradient_is_that_of_its_loss():
    model = MLP(hidden=[5, 4], dropout=0, input_dropout=0, epochs=1).fit(X, Y)
    model.layers_ = [layer.astype(np.float64) for layer in model.layers_]
    loss_of = partial(cross_entropy, y=Y, known=rng.random(Y.shape) < 0.7)
    loss, gradients = model._gradients(X.copy(), loss_of, rng)
    for layer, gradient in zip(model.layers_, gradients, strict=True):
        for cell in [(0, 0), (-1, 1)]:
            layer[cell] += 1e-6
            after, _ = model._gradients(X.copy(), loss_of, rng)
            layer[cell] -= 1e-6
            assert (after - loss) / 1e-6 == pytest.approx(gradient[cell], abs=1e-5)
    assert cross_entropy(np.zeros((1, 2)), np.eye(1, 2), 1)[0] == pytest.approx(2 * np.log(2))


def test_the_network_learns_an_interaction():
    rows = np.random.default_rng(1).normal(size=(600, 2))
    labels = rows[:, :1] * rows[:, 1:] > 0
    model = MLP(hidden=32, input_dropout=0).fit(rows[:400], labels[:400])
    assert roc_auc_score(labels[400:], model.predict_proba(rows[400:])) > 0.97


def test_the_elastic_net_meets_its_conditions_of_optimality():
    model = sparse_logistic(X, Y, None, 2.0, 1e-9, lasso=1.5)
    slopes, W = X.T @ (Y - 1 / (1 + np.exp(-model(X)))), model.weights
    assert 0 < np.count_nonzero(W) < W.size
    assert_allclose(slopes[W != 0], (W / 2 + 1.5 * np.sign(W))[W != 0], atol=1e-5)
    assert (abs(slopes[W == 0]) <= 1.5).all()


@pytest.mark.parametrize("most", [5000, 1])
def test_ridge_is_scikit_learns(most, monkeypatch):
    monkeypatch.setattr("mlexp.methods.classifiers.ridge.MOST_DIRECT", most)
    expected = linear_model.Ridge(3).fit(X + 2, Y).predict(X)
    assert_allclose(Ridge(ridge=3).fit(X + 2, Y).decision_function(X), expected, atol=1e-5)


def test_counts_get_tfidf_of_their_roots_and_numbers_their_standard_scores():
    counts = np.vstack([np.eye(60), rng.poisson(0.05, (60, 60))])
    numbers = np.vstack([X, X])[:, :1] * 1e6
    table = np.column_stack([numbers, counts, np.ones(120)])
    found = EvenScale(table, np.zeros(62, int))(table).toarray()
    assert_allclose(found[:, :60], TfidfTransformer().fit_transform(np.sqrt(counts)).toarray())
    assert_allclose(found[:, 60:], (numbers - numbers.mean()) / numbers.std())


def test_scattered_gaps_weigh_no_more_than_the_values_that_they_replace():
    random = np.random.default_rng(0)
    gaps = random.random((400, 80)) < 0.02
    table = np.where(gaps, np.nan, random.normal(size=gaps.shape))
    found = EvenScale(table, np.zeros(80, int))(table)
    assert_allclose(found[:, 80:] * np.sqrt(80), gaps - gaps.mean(axis=0))
    assert (found**2).sum(axis=1).mean() == pytest.approx(1.02, abs=0.01)
