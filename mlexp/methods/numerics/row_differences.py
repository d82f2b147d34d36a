"""Differences between training rows, feature by feature, each as a share of the feature's range.

Two different nominal values are 1 apart. Dense input is worked on as sparse, so the two agree.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.kernels.differences import ROUNDING, correct_for_overlap, find_hits_and_misses
from mlexp.kernels.rows import to_sparse
from mlexp.methods.encoding import Filler
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.matrices import extremes, with_nonzero_values
from mlexp.methods.parameters import OneOf, param

BLOCK_CELLS = 1 << 18


def metric_param(default: str) -> Any:
    """Declare `metric`."""
    return param(default, OneOf("euclidean", "manhattan"), "the distance between scaled rows")


def range_scaled(X: Matrix, levels: IndexArray) -> tuple[Matrix, FloatArray]:
    """X as CSR, filled, with each numeric feature divided by its range; and those divisors.

    Only a feature without zeros is shifted. Differences are those of min-max scaling all the same.
    """
    X = to_sparse(X)
    X = Filler(X, levels)(X)
    lowest, highest = extremes(X)
    shifts = np.clip(0, lowest, highest)
    ranges = np.where(levels > 0, 1, highest - lowest)
    values = divide_or_zero(X.data - shifts[X.indices], ranges[X.indices])
    return with_nonzero_values(X, values), ranges


class Differences:
    """Finds the rows near to each of `asked`, a block at a time and among all rows.

    Of equally near rows, the earlier is nearer.
    """

    def __init__(self, X: Matrix, levels: IndexArray, metric: str, asked: IndexArray) -> None:
        self._X, _ = range_scaled(X, levels)
        self._asked = asked
        self._queries = self._X if len(asked) == X.shape[0] else self._X[asked]
        self._is_nominal = levels > 0
        self._power = 2 if metric == "euclidean" else 1

    def to(self, others: IndexArray) -> Matrix:
        """Each asked row's absolute differences to its entry in `others`, rows by features."""
        return self._absolute(self._queries - self._X[others])

    def lengths(self, differences: Matrix) -> FloatArray:
        """The distances that the rows of `to` amount to."""
        return self._summed(differences) ** (1 / self._power)

    def nearest(self, k: int) -> IndexArray:
        """Each asked row's k nearest other rows, in ascending order of index."""
        found = np.empty((len(self._asked), k), np.int64)
        for places, distances, norms in self._blocks() if k else ():
            kth = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
            slack = ROUNDING * (norms + np.abs(kth))
            nearer = distances < kth - slack
            tied = (distances <= kth + slack) & ~nearer
            tied &= tied.cumsum(axis=1) <= k - nearer.sum(axis=1, keepdims=True)
            found[places] = np.nonzero(nearer | tied)[1].reshape(-1, k)
        return found

    def hits_and_misses(self, Y: LabelArray) -> tuple[IndexArray, IndexArray]:
        """The nearest other row that agrees on a label and the nearest that does not.

        Both are labels by asked rows. A row that lacks either gets itself for both.
        """
        hits, misses = np.empty((2, *Y.T.shape), np.int32)
        by_class = np.ascontiguousarray(np.argsort(Y, axis=0, kind="stable").T, dtype=np.int32)
        n_negative = len(Y) - Y.sum(axis=0)
        for places, distances, norms in self._blocks():
            for row, line, norm in zip(self._asked[places], distances, norms[:, 0], strict=True):
                find_hits_and_misses(row, line, norm, Y, by_class, n_negative, hits, misses)
        return hits[:, self._asked], misses[:, self._asked]

    def _blocks(self) -> Iterator[tuple[slice, FloatArray, FloatArray]]:
        """Some asked rows, their distances to all (squared if Euclidean) and to the origin."""
        X, n_rows = self._X, self._X.shape[0]
        norms, by_column = self._summed(self._absolute(X)), X.tocsc()
        columns = by_column.indptr, by_column.indices.astype(np.uint32), by_column.data
        step = max(1, BLOCK_CELLS // n_rows)
        for start in range(0, len(self._asked), step):
            rows = self._asked[start : start + step]
            block, distances = X[rows], norms[rows, None] + norms
            queries = block.indptr, block.indices, block.data
            correct_for_overlap(queries, columns, self._is_nominal, self._power == 2, distances)
            distances[np.arange(len(rows)), rows] = np.inf
            yield slice(start, start + step), distances, norms[rows, None]

    def _absolute(self, differences: Matrix) -> Matrix:
        result = abs(differences)
        result.data[self._is_nominal[result.indices]] = 1
        return result

    def _summed(self, differences: Matrix) -> FloatArray:
        return differences.power(self._power) @ np.ones(differences.shape[1])
