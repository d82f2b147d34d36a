"""Synthetic rows between near ones."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.kernels.rows import to_sparse
from mlexp.methods.encoding import Encoder, Filler
from mlexp.methods.numerics.matrices import divide_columns, extremes


class UnitRanges:
    """Rows as points: each number spans 1 among these rows, and two categories are 1 apart."""

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        lowest, highest = extremes(Filler(X, levels)(X))
        self._spans = np.where((levels == 0) & (highest > lowest), highest - lowest, 1)
        self._encode = Encoder(divide_columns(X, self._spans), levels)

    def __call__(self, X: Matrix) -> Matrix:
        return self._encode(divide_columns(X, self._spans))


def between(seeds: Matrix, others: Matrix, levels: IndexArray, rng: np.random.Generator) -> Matrix:
    """Each number lies at a random point of its own between the two, and each category is one of
    the two. Where either is missing, the seed's stays."""
    steps = to_sparse(others - seeds).sorted_indices()
    steps.data = np.nan_to_num(steps.data)
    steps.eliminate_zeros()
    shares = rng.random(steps.nnz)
    steps.data *= np.where(levels[steps.indices] > 0, shares < 0.5, shares)
    return seeds + (steps if sparse.issparse(seeds) else steps.toarray())
