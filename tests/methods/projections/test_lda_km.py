"""LDA-Km against a version with whole scatter matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from mlexp import LDAKm, MlexpError, MlexpWarning
from mlexp.methods.base import DataShape


def literal(X, n_clusters, count):
    X = X - X.mean(axis=0)
    Z = X @ np.linalg.svd(X)[2][: np.linalg.matrix_rank(X)].T
    ridge = 0.001 * np.trace(Z.T @ Z) / Z.shape[1] * np.eye(Z.shape[1])
    clusters = KMeans(n_clusters, n_init=1, random_state=0, tol=0).fit(Z[:, :count]).labels_
    before, rounds = None, 0

    def means(rows):
        return np.array([rows[clusters == c].mean(axis=0) for c in range(n_clusters)])

    while not np.array_equal(before, clusters):
        before, rounds, own = clusters, rounds + 1, means(Z)[clusters]
        values, vectors = linalg.eigh(own.T @ own, (Z - own).T @ (Z - own) + ridge)
        rows = Z @ vectors[:, ::-1][:, :count] * np.sqrt(len(Z))
        for _ in range(50):
            clusters = cdist(rows, means(rows)).argmin(axis=1)
    return rows, values[::-1][:count], clusters, rounds


@pytest.mark.parametrize(("shape", "count"), [((90, 6), None), ((90, 6), 2), ((20, 30), 3)])
def test_it_alternates_discriminants_and_k_means(shape, count):
    X = np.random.default_rng(3).normal(size=shape) * np.linspace(1, 4, shape[1])
    rows, values, clusters, rounds = literal(X, 5, count or 4)
    model = LDAKm(n_clusters=5, n_components=count).fit(X)
    assert_array_equal(model.labels_, clusters)
    assert model.n_iter_ == rounds >= (2 if shape[0] > shape[1] else 1)
    assert_allclose(model.eigenvalues_, values)
    found = model.transform(X)
    assert_allclose(found * np.sign(found[0] * rows[0]), rows, atol=1e-7)


def test_it_keeps_fewer_directions_than_clusters():
    X = np.random.default_rng(0).normal(size=(40, 6))
    with pytest.warns(MlexpWarning, match="n_components is capped at 2"):
        assert LDAKm(n_clusters=3, n_components=5).fit_transform(X).shape == (40, 2)


def test_data_too_large_is_refused_before_any_fit():
    LDAKm.check_data({}, DataShape(10**6, 500, 3))
    with pytest.raises(MlexpError, match="Put pca before it"):
        LDAKm.check_data({}, DataShape(10**4, 10**4, 3))
