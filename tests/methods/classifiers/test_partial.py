from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

import mlexp
from mlexp.methods.base import TrainingData
from mlexp.methods.numerics.holdout import even_folds
from tests.methods.samples import mixed

X, Y, _ = mixed(1, rows=70)


def rescaled(rows):
    spans = np.ptp(rows, axis=1, keepdims=True)
    return (rows - rows.min(axis=1, keepdims=True)) / np.where(spans > 0, spans, 1)


def to_one(rows):
    return rows / np.where(rows.any(axis=1), rows.sum(axis=1), 1)[:, None]


def literal_credible(own_neighbour):
    distances, T = cdist(X, X) + np.diag([0 if own_neighbour else np.inf] * 70), np.zeros((70, 70))
    for row, near in enumerate(np.argsort(distances)[:, :10]):
        T[row, near] = nnls(X[near].T, X[row])[0]
    F = Y
    for _ in range(300):
        F = to_one((0.95 * to_one(T) @ F + 0.05 * Y) * Y)
    F, sums = rescaled(F / F.sum(axis=0) * Y.sum(axis=0)), np.zeros(Y.shape)
    for fold in even_folds(TrainingData(X, Y, None), 10, np.random.default_rng(0)):
        for row in fold:
            near = [other for other in np.argsort(distances[row]) if other not in fold][:10]
            sums[row] = (1 - distances[row, near] / distances[row, near].sum()) @ F[near]
    high = rescaled(sums) >= 0.9
    return np.array([h & y if (h & y).any() else h for h, y in zip(high, Y == 1, strict=True)])


def literal_vote(yes, no):
    if not (yes.any() and (no & ~yes).any()):
        return np.ones(70, bool), 0
    model = LogisticRegression().fit(X[yes | no], yes[yes | no])
    return model.predict(X), model.score(X[yes | no], yes[yes | no])


@pytest.mark.parametrize("own_neighbour", [True, False])
def test_particle_follows_its_definition(own_neighbour):
    credible, (counts, weights) = literal_credible(own_neighbour), np.zeros((2, 70, 4))
    for j, k in combinations(range(4), 2):
        first, weight = literal_vote(credible[:, j] > Y[:, k], credible[:, k] > Y[:, j])
        for label, wins in ((j, first), (k, ~first)):
            counts[:, label] += wins
            weights[:, label] += weight * wins
    virtual, odds = np.zeros(70), np.zeros((70, 4))
    for j in range(4):
        yes, weight = literal_vote(credible[:, j], Y[:, j] == 0)
        weights[:, j], virtual = weights[:, j] + weight * yes, virtual + weight * ~yes
        same = counts[:, j, None] == counts[:, j]
        given = [(same[:, y].sum(axis=1) + 1) / (y.sum() + 4) for y in (Y[:, j] == 1, Y[:, j] == 0)]
        odds[:, j] = (Y[:, j].sum() + 1) / (71 - Y[:, j].sum()) * given[0] / given[1]
    settings = {"base": LogisticRegression(), "own_neighbour": own_neighbour}
    vls, weights = mlexp.ParVLS(**settings).fit(X, Y), np.ceil(weights.round(12))
    assert_allclose(vls.predict_proba(X), rescaled(weights))
    assert_array_equal(vls.predict(X), weights > np.ceil(virtual.round(12))[:, None])
    assert_allclose(mlexp.ParMAP(**settings).fit(X, Y).predict_proba(X), rescaled(odds))


def test_pml_ni_reaches_the_minimum_of_its_objective():
    model = mlexp.PMLNI(beta=8, gamma=8, max_iter=5000).fit(X, Y)
    A, U = np.column_stack([X, np.ones(70)]), np.vstack([model.coef_.T, model.intercept_])

    def objective(U):
        return (((Y - A @ U) ** 2).sum() + 10 * (U**2).sum()) / 2 + 8 * np.linalg.norm(U, "nuc")

    steps = 1e-3 * np.random.default_rng(0).normal(size=(200, *U.shape))
    assert model.objective_[-1] == pytest.approx(objective(U))
    assert all(objective(U + step) > objective(U) for step in steps)


def test_a_dataset_with_candidates_trains_and_tunes_on_them_and_tests_on_the_truth(lab):
    from scipy.io import savemat

    savemat("pml.mat", {"data": lab.X, "target": lab.Y.T, "partial_labels": np.ones((3, 61))})
    methods = {"P": "prior", "K": {"use": "mlknn", "k": [1, 3]}}
    keys = {"metrics": ["hamming_loss"], "tune": "hamming_loss", "pick": "inner-cv"}
    results = lab.run(methods, datasets=["pml.mat"], **keys)
    assert results.summary.hamming_loss.tolist() == pytest.approx([1 - lab.Y.mean()] * 2, abs=0.01)
    assert not results.picks.inner_score.any()


def test_minmax_maps_onto_the_range_that_is_asked_for():
    scaled = mlexp.build([{"use": "minmax", "range": [-1, 1]}, "prior"]).fit(X, Y)[0].transform(X)
    assert_allclose(scaled, 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1, atol=1e-12)
