"""Selectors that factorise the features and labels by multiplicative updates."""

from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.errors import DataError
from mlexp.methods.families.embedded import EPS, Embedded
from mlexp.methods.inputs import stored_values
from mlexp.methods.numerics.descent import dot, ssq
from mlexp.methods.numerics.graphs import heat_graph
from mlexp.methods.parameters import seed_param

NEIGHBOURS = 5


class Factorised(Embedded):
    data_concerns = frozenset({"scale", "distance"})
    fewest_rounds = 3

    random_state: int | None = seed_param()

    def _start(self, X: Matrix, *shapes: tuple[int, int]) -> list[Any]:
        """The rows' graph, its degrees as a column, and a uniform factor of each shape."""
        if stored_values(X).min(initial=0) < 0:
            raise DataError(f"{self.name} needs features that are not negative. Put minmax first.")
        graph = heat_graph(X, NEIGHBOURS, 1) + sparse.identity(X.shape[0])
        # The authors' generator, so that their seeds give their results.
        rng = np.random.RandomState(self.random_state and self.random_state % 2**32)
        return [graph, np.asarray(graph.sum(axis=1)), *map(rng.random_sample, shapes)]


def updated(factor: FloatArray, top: FloatArray, bottom: FloatArray) -> FloatArray:
    return factor * top / (bottom + EPS)


def product_error(X: Matrix, left: FloatArray, right: FloatArray) -> float:
    """ssq(X - left right'), without filling X in."""
    return ssq(stored_values(X)) - 2 * dot(left, X @ right) + dot(left.T @ left, right.T @ right)
