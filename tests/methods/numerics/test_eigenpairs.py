import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from mlexp.methods.numerics.eigenpairs import last_eigenpairs

SPECTRA = {
    "apart": np.linspace(-3, 2, 60),
    "all negative": -np.geomspace(1e3, 1e-3, 60),
    "close": np.r_[np.linspace(-1, 0, 55), 1 + 1e-7 * np.arange(5)],
    "tied": np.r_[np.linspace(-1, 0, 50), np.ones(10)],
    "zero": np.zeros(60),
}


@pytest.mark.parametrize("unit", [1, 1e-250, 1e250])
@pytest.mark.parametrize("name", SPECTRA)
def test_the_largest_eigenpairs_are_those_that_were_planted(name, unit):
    axes = linalg.qr(np.random.default_rng(0).normal(size=(60, 60)))[0]
    matrix = axes * SPECTRA[name] @ axes.T
    for count in (1, 7, 30):
        values, vectors = last_eigenpairs(np.tril(matrix) * unit, count)
        assert_allclose(values / unit, SPECTRA[name][-count:], atol=1e-11)
        assert_allclose(matrix @ vectors, vectors * (values / unit), atol=1e-11)
        assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-11)


@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_a_pivot_of_zero_is_passed(zero):
    """The path graph's eigenvalues are 2 cos(j pi / (n + 1)), and the search starts at 0."""
    values, _ = last_eigenpairs(np.where(np.eye(31, k=-1), 1, zero), 5)
    assert_allclose(values, 2 * np.cos(np.arange(5, 0, -1) * np.pi / 32), atol=1e-14)
