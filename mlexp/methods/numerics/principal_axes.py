"""The principal axes of centred rows, each way of finding them suited to one shape of data.

Only axes along which the rows vary are kept. The others are arbitrary, and hold rounding error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.base.shared_work import once
from mlexp.methods.numerics.centring import Centred

SMALL = 2000
"""The side of the largest square matrix that is decomposed unasked: 32 MB."""
UNEVEN_SQUARES = 1e8
"""Features whose variances differ by more than this would lose too many digits in X'X."""
NEGLIGIBLE = 1e-8
SPARE_AXES = 10
POWER_STEPS = 4

Solution = tuple[FloatArray, FloatArray]
"""Eigenvalues, and their directions as columns."""


@dataclass
class Axes:
    """Orthonormal axes V, such that the coordinates Z = XV have Z'Z = diag(`squares`), falling."""

    data: Centred
    squares: FloatArray
    _vectors: FloatArray

    @property
    def hold_all_variance(self) -> bool:
        return bool(self.squares.sum() >= (1 - NEGLIGIBLE) * self.data.squares().sum())

    def leading(self, count: int) -> FloatArray:
        """The first columns of V."""
        return self._vectors[:, :count]

    def to_features(self, directions: FloatArray) -> FloatArray:
        """V @ directions."""
        return self._vectors @ directions

    def times(self, directions: FloatArray) -> FloatArray:
        """Z @ directions."""
        if self._coordinates is None:
            return self.data.times(self._vectors @ directions)
        return self._coordinates @ directions

    def weighted_sums(self, weights: Matrix) -> FloatArray:
        """weights @ Z."""
        if self._coordinates is None:
            return self.data.weighted_sums(weights) @ self._vectors
        sums: FloatArray = weights @ self._coordinates
        return sums

    @cached_property
    def _coordinates(self) -> FloatArray | None:
        """Z, unless it is far larger than what is held anyway."""
        if self.data.n_rows * len(self.squares) > 4 * (self.data.n_stored + self._vectors.size):
            return None
        return self.data.times(self._vectors)


class RowAxes(Axes):
    """Axes of few, wide rows. V would be as large as dense data, so it is held as X' @ vectors."""

    def leading(self, count: int) -> FloatArray:
        return self.data.weighted_sums(self._vectors[:, :count].T).T

    def to_features(self, directions: FloatArray) -> FloatArray:
        return self.data.weighted_sums((self._vectors @ directions).T).T

    @cached_property
    def _coordinates(self) -> FloatArray:
        return np.ascontiguousarray(self._vectors * self.squares)


def is_small(data: Centred) -> bool:
    """Whether `all_axes` is cheap."""
    return data.most_dimensions <= SMALL


def all_axes(data: Centred) -> Axes:
    """Every axis, from a square matrix whose side is the lesser of rows and features."""
    return once("principal axes", [data], lambda: _decomposed(data))


def _decomposed(data: Centred) -> Axes:
    squares = data.squares()
    cells = data.n_rows * data.n_features
    if squares.max() > UNEVEN_SQUARES * squares.min() and cells <= max(data.n_stored, 4 * SMALL**2):
        _, lengths, vectors = linalg.svd(data.to_array(), full_matrices=False)
        count = _count_real(lengths, data)
        return Axes(data, lengths[:count] ** 2, np.ascontiguousarray(vectors[:count].T))
    if data.n_features <= data.n_rows:
        return Axes(data, *_real_pairs(linalg.eigh(data.scatter(), driver="evd"), data))
    squares, vectors = _real_pairs(linalg.eigh(data.gram(), driver="evd"), data)
    return RowAxes(data, squares, vectors / np.sqrt(squares))


def leading_axes(data: Centred, count: int) -> Axes:
    """At least the first `count` axes, if there are so many, exact to rounding error."""
    if is_small(data) or 3 * count >= data.most_dimensions:
        return all_axes(data)
    shape = (data.n_features, data.n_features)
    scatter = LinearOperator(shape, data.scatter_times, dtype=np.float64)
    start = np.random.default_rng(0).standard_normal(data.n_features)
    return Axes(data, *_real_pairs(eigsh(scatter, count, which="LA", v0=start, tol=1e-12), data))


def sketched_axes(data: Centred, count: int, rng: np.random.Generator) -> Axes:
    """The axes of a subspace near the first `count`, by randomised subspace iteration.

    It reads the data a fixed number of times, however flat the spectrum is.
    """
    basis = rng.standard_normal((min(count + SPARE_AXES, data.n_features), data.n_features)).T
    for _ in range(POWER_STEPS):
        basis = data.scatter_times(basis)
        basis = linalg.qr(basis, mode="economic", overwrite_a=True, check_finite=False)[0]
    squares, rotation = _real_pairs(linalg.eigh(basis.T @ data.scatter_times(basis)), data)
    return Axes(data, squares[:count], basis @ rotation[:, :count])


def rounding_error(data: Centred) -> float:
    """The share of a sum over the rows or features that rounding may account for."""
    return float(np.finfo(float).eps * max(data.n_rows, data.n_features, 100))


def _count_real(falling: FloatArray, data: Centred) -> int:
    real = int(np.count_nonzero(falling > rounding_error(data) * falling[0]))
    return min(real, data.most_dimensions)


def _real_pairs(pairs: Solution, data: Centred) -> Solution:
    """The eigenpairs above rounding error, largest first."""
    values, vectors = pairs
    order = np.argsort(-values, kind="stable")
    order = order[: _count_real(values[order], data)]
    return values[order], np.take(vectors, order, axis=1)
