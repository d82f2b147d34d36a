"""mvmd, mlsi and mlda. test_projections.py has what they share with the other projections."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from scipy.spatial.distance import cdist

from mlexp import MLDA, MLSI, MVMD, PCA, MDDMProj, MlexpError, MlexpWarning
from tests.methods.projections.cases import SHAPES, assert_same_directions, blobs, labels_for


def mvmd(X, Y, beta):
    X, Y = X - X.mean(axis=0), 2 * Y - 1 - (2 * Y - 1).mean(axis=0)
    return (1 - beta) * X.T @ X + beta * X.T @ Y @ Y.T @ X, None


def mlsi(X, Y, beta):
    X, Y = X - X.mean(axis=0), 2 * Y - 1 - (2 * Y - 1).mean(axis=0)
    C = (1 - beta) * X @ X.T + beta * Y @ Y.T + 0.1 * np.eye(len(X))
    return X.T @ X, X.T @ linalg.inv(C) @ X + 0.1 * np.eye(X.shape[1])


def mlda(X, Y):
    Y = Y[:, Y.any(axis=0)]
    Z = Y @ (1 - cdist(Y.T, Y.T, "cosine")) / np.maximum(Y.sum(axis=1, keepdims=True), 1)
    X = X - np.average(X, axis=0, weights=Z.sum(axis=1))
    between = X.T @ Z @ np.diag(1 / Z.sum(axis=0)) @ Z.T @ X
    return between, X.T @ np.diag(Z.sum(axis=1)) @ X - between + 0.1 * np.eye(X.shape[1])


@pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(
    ("kind", "pair", "settings"),
    [
        (MVMD, mvmd, {"beta": 0.5}),
        (MVMD, mvmd, {"beta": 0.01}),
        (MLSI, mlsi, {"beta": 0.5}),
        (MLSI, mlsi, {"beta": 0.9}),
        (MLSI, mlsi, {"beta": 1}),
        (MLDA, mlda, {}),
    ],
)
def test_it_solves_its_eigenproblem(kind, pair, settings, X):
    Y = np.c_[labels_for(X, 5), np.zeros(len(X))]
    model = kind(n_components=4, **settings).fit(X, Y)
    values, vectors = linalg.eigh(*pair(X, Y, **settings))
    assert_allclose(model.eigenvalues_, values[::-1][:4], rtol=1e-6)
    assert_same_directions(model.components_, vectors.T[::-1][:4])


@pytest.mark.parametrize(("beta", "kind"), [(0, PCA), (1, MDDMProj)])
def test_mvmd_spans_pca_and_mddm(beta, kind):
    X, Y = blobs(), labels_for(blobs())
    expected = kind(n_components=3).fit_transform(X, Y)
    assert_allclose(MVMD(n_components=3, beta=beta).fit_transform(X, Y), expected, atol=1e-9)


@pytest.mark.parametrize("kind", [MVMD, MLSI, MLDA])
def test_the_first_direction_is_a_planted_one(kind):
    X = np.random.default_rng(0).normal(size=(400, 10))
    X[:, 2] = np.sign(X[:, 2])
    Y = np.c_[X[:, 2] > 0, X[:, 2] < 0]
    first = kind(n_components=1).fit(X, Y).components_[0]
    assert first[2] / linalg.norm(first) > 0.97


def test_mlda_has_fewer_directions_than_labels():
    with pytest.warns(MlexpWarning, match="capped at 3"):
        MLDA(n_components=8).fit(blobs(), labels_for(blobs(), 4))


@pytest.mark.parametrize("kind", [MVMD, MLSI, MLDA])
def test_data_that_is_both_tall_and_wide_is_refused(kind):
    with pytest.raises(MlexpError, match="at most 10,000"):
        kind().fit(sparse.eye(10_001), np.ones(10_001))
