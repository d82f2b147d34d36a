"""Selectors that factorise the features and labels by multiplicative updates."""

from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.families.embedded import EPS, Embedded, Rounds
from mlexp.methods.inputs import stored_values, to_dense
from mlexp.methods.numerics.descent import dot, ssq
from mlexp.methods.numerics.graphs import heat_graph
from mlexp.methods.numerics.matrices import extremes
from mlexp.methods.parameters import seed_param

NEIGHBOURS = 5


class Factorised(Embedded):
    data_concerns = frozenset({"scale", "distance"})
    fewest_rounds = 3

    random_state: int | None = seed_param()

    def _factorise(self, X: Matrix, Y: FloatArray) -> Rounds:
        raise NotImplementedError

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        # The factors are never negative, so they could not rebuild a negative value.
        lowest = extremes(X)[0].clip(max=0)
        return self._factorise(to_dense(X) - lowest if lowest.any() else X, Y)

    def _start(self, X: Matrix, *shapes: tuple[int, int]) -> list[Any]:
        """The rows' graph, its degrees as a column, and a uniform factor of each shape."""
        graph = heat_graph(X, NEIGHBOURS, 1) + sparse.identity(X.shape[0])
        # The authors' generator, so that their seeds give their results.
        rng = np.random.RandomState(self.random_state and self.random_state % 2**32)
        return [graph, np.asarray(graph.sum(axis=1)), *map(rng.random_sample, shapes)]


def updated(factor: FloatArray, top: FloatArray, bottom: FloatArray) -> FloatArray:
    return factor * top / (bottom + EPS)


def product_error(X: Matrix, left: FloatArray, right: FloatArray) -> float:
    """ssq(X - left right'), without filling X in."""
    return ssq(stored_values(X)) - 2 * dot(left, X @ right) + dot(left.T @ left, right.T @ right)
