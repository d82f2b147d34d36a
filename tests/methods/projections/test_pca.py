import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition

from mlexp import PCA
from mlexp.methods.numerics import principal_axes
from mlexp.methods.projections import pca
from tests.methods.projections.cases import SHAPES, assert_same_directions, blobs, text

pytestmark = pytest.mark.filterwarnings("error")


def test_a_cross_worked_by_hand():
    X = np.array([[2, 2], [-2, -2], [1, -1], [-1, 1]]) + 5
    model = PCA(n_components=2).fit(X)
    assert_allclose(model.eigenvalues_, [16, 4])
    assert_allclose(model.components_, np.array([[1, 1], [1, -1]]) / np.sqrt(2))
    assert PCA(n_components=0.8).fit(X).n_components_ == 1
    assert PCA(n_components="81%").fit(X).n_components_ == 2


@pytest.mark.parametrize("small", [principal_axes.SMALL, 0], ids=["direct", "iterative"])
@pytest.mark.parametrize("size", [2, 0.5, 0.9])
@pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)
def test_it_equals_a_full_singular_value_decomposition(X, size, small, monkeypatch):
    monkeypatch.setattr(principal_axes, "SMALL", small)
    monkeypatch.setattr(pca, "FIRST_TRY", 2)
    expected = decomposition.PCA(size, svd_solver="full").fit(X)
    model = PCA(n_components=size).fit(X)
    assert_allclose(model.eigenvalues_, expected.singular_values_**2)
    assert_same_directions(model.components_, expected.components_)


def test_the_iterative_solver_finds_repeated_eigenvalues(monkeypatch):
    monkeypatch.setattr(principal_axes, "SMALL", 0)
    block = text(n_features=30) - text(n_features=30).mean(axis=0)
    X = np.kron(np.eye(3), block)
    expected = np.repeat(np.linalg.svd(block, compute_uv=False)[:2] ** 2, 3)
    assert_allclose(PCA(n_components=6).fit(X).eigenvalues_, expected)


def test_one_huge_feature_does_not_drown_the_others():
    X = blobs()
    X -= X.mean(axis=0)
    first, rest = X[:, :1], X[:, 1:]
    unexplained = rest - first @ np.linalg.lstsq(first, rest)[0]
    model = PCA(n_components=8).fit(np.c_[rest, 1e9 * first])
    expected = np.linalg.svd(unexplained, compute_uv=False) ** 2
    assert_allclose(model.eigenvalues_[1:], expected, rtol=1e-6)
