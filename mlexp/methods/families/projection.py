"""The family of linear projections."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.errors import note
from mlexp.methods.base import TrainingData, Transformer
from mlexp.methods.base.shared_work import once
from mlexp.methods.encoding import Encoder
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Solution
from mlexp.methods.parameters import SHARE, SHARE_SLACK

SAME_WEIGHT = 1e-8

Solver = Callable[[int | str], Solution]
"""Gives the leading solutions for a count, or for a share of the eigenvalues' sum."""


class Projection(Transformer):
    """Maps centred rows onto `n_components_` directions.

    After `fit`, `components_` holds them as rows, over the features with nominal ones spread into
    one column for each value, and `eigenvalues_` their eigenvalues. Each direction's largest
    weight is positive. Data that offers no direction gives one column of zeros.
    """

    role = "projection"
    data_concerns = frozenset({"scale"})

    @property
    def levels_out_(self) -> IndexArray:
        return np.zeros(self.n_components_, dtype=np.int64)

    @property
    def components_(self) -> FloatArray:
        components = np.zeros((self.n_components_, self._centring.n_features))
        components[:, self._centring.varying] = self._directions.T
        return components

    def _centre(self, X: Matrix, levels: IndexArray) -> Centred:
        self._encode = once("encoder", [X], lambda: Encoder(X, levels))
        data = once("centred", [X], lambda: Centred(self._encode(X)))
        self._centring = data.centring
        return data

    def _keep(self, eigenvalues: FloatArray, directions: FloatArray) -> None:
        """Store the result; `directions` is the varying features by components."""
        if not len(eigenvalues):
            note(f"{self.name}: the training rows offer no direction; every row maps to 0.")
            eigenvalues, directions = np.zeros(1), np.zeros((len(directions), 1))
        self.eigenvalues_, self.n_components_ = eigenvalues, len(eigenvalues)
        self._directions = directions * _signs(directions)

    def _capped(self, name: str, wanted: int, available: int) -> int:
        if wanted > available > 0:
            note(f"{self.name}: {name} is capped at {available}, all that the training rows allow.")
        return min(wanted, available)

    def _transform(self, X: Matrix) -> Matrix:
        return self._centring.project(self._encode(X), self._directions)


class NestedProjection(Projection):
    """A projection whose first directions do not depend on how many are kept."""

    path_parameter = "n_components"

    def _solver(self, data: Centred, Y: LabelArray) -> Solver:
        """Do the work that all sizes share."""
        raise NotImplementedError

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._keep(*self._prepare(X, Y, levels)(self._value("n_components")))

    def _fit_path(self, data: TrainingData, values: Sequence[Any]) -> Iterator[Self]:
        with self._holding(data := self._learnable(data)):
            solve = self._prepare(*self._begin_fit(data.X, data.Y, data.levels))
        for value in values:
            fitted = copy.copy(self).set_params(n_components=value)
            fitted._keep(*solve(fitted._value("n_components")))
            yield fitted

    def _prepare(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> Solver:
        data = self._centre(X, levels)
        if not data.n_features:
            return lambda size: (np.empty(0), np.empty((0, 0)))
        return self._solver(data, Y)

    def _count(self, size: int | str, eigenvalues: FloatArray, total: float) -> int:
        """How many eigenvalues a size keeps, where `total` is the sum that a share refers to."""
        if isinstance(size, int):
            return self._capped("n_components", size, len(eigenvalues))
        share = SHARE.parse(size)
        if share == 1:
            return len(eigenvalues)
        short = np.cumsum(eigenvalues) < (share - SHARE_SLACK) * total
        return min(int(short.sum()) + 1, len(eigenvalues))


def _signs(directions: FloatArray) -> FloatArray:
    """The sign of each column's largest weight; of the first, if several are as large."""
    if not len(directions):
        return np.ones(directions.shape[1])
    weights = np.abs(directions)
    largest = np.argmax(weights >= (1 - SAME_WEIGHT) * weights.max(axis=0), axis=0)
    return np.where(directions[largest, np.arange(len(largest))] < 0, -1.0, 1.0)
