"""Cuts numeric features into bins, for `discretize` and for the selectors that count."""

from itertools import pairwise
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.kernels.rows import to_sparse
from mlexp.methods.encoding import Filler
from mlexp.methods.numerics.matrices import with_nonzero_values
from mlexp.methods.parameters import OneOf, Whole, param


def bins_param() -> Any:
    """Declare `bins`."""
    return param(2, Whole(2), "the most bins that a numeric feature is cut into")


def strategy_param() -> Any:
    """Declare `strategy`."""
    return param("frequency", OneOf("frequency", "width"), "what is equal between the bins")


class Binner:
    """Fills missing values, then codes a value as the number of cuts strictly below it.

    Nominal features keep their codes. Dense input is worked on as sparse, so the two agree.
    """

    def __init__(self, X: Matrix, levels: IndexArray, bins: int, strategy: str) -> None:
        X = to_sparse(X)
        self._fill = Filler(X, levels)
        self._is_nominal = levels > 0
        columns = SortedColumns(self._fill(X))
        find_cuts = _equal_frequency if strategy == "frequency" else _equal_width
        cuts = find_cuts(columns, bins)
        is_spare = (cuts >= columns.highest) | self._is_nominal
        is_spare[1:] |= cuts[1:] == cuts[:-1]
        self.cuts: FloatArray = np.where(is_spare, np.inf, cuts)
        """Cuts by features; infinite where a feature has fewer."""
        self.zero_bins: IndexArray = (self.cuts < 0).sum(axis=0)
        """Per feature, the bin in which the value 0 falls."""

    def offsets(self, X: Matrix) -> Matrix:
        """Each value's bin less its feature's `zero_bins`, as CSR, so that zeros stay unstored."""
        X = self._fill(to_sparse(X))
        offsets = np.where(self._is_nominal[X.indices], X.data, -self.zero_bins[X.indices])
        for cut in self.cuts:
            offsets += X.data > cut[X.indices]
        return with_nonzero_values(X, offsets)


class SortedColumns:
    """The order statistics of a CSR matrix's columns, with the unstored zeros counted in."""

    def __init__(self, X: Matrix) -> None:
        self.n_rows, width = X.shape
        by_column = X.tocsc()
        for start, end in pairwise(by_column.indptr.tolist()):
            by_column.data[start:end].sort()
        self._values = np.append(by_column.data, 0.0)
        self._starts = by_column.indptr[:-1]
        self._zeros = self.n_rows - np.diff(by_column.indptr)
        self._negatives = np.bincount(X.indices[X.data < 0], minlength=width)
        self.lowest, self.highest = self.at(0), self.at(self.n_rows - 1)
        stored_highest = np.bincount(X.indices[X.data == self.highest[X.indices]], minlength=width)
        self.below_highest = self.n_rows - np.where(self.highest == 0, self._zeros, stored_highest)

    def at(self, rank: int | IndexArray) -> FloatArray:
        """Each column's value at a rank, counted from 0."""
        is_positive = rank >= self._negatives + self._zeros
        is_zero = (rank >= self._negatives) & ~is_positive
        position = self._starts + rank - is_positive * self._zeros
        values: FloatArray = self._values[np.where(is_zero, -1, position)]
        return values


def _equal_frequency(columns: SortedColumns, bins: int) -> FloatArray:
    n = columns.n_rows
    bins = min(bins, n + 1)  # by then every value is a cut
    ranks = (2 * np.arange(1, bins)[:, None] * n + bins) // (2 * bins)
    # A cut at the maximum would part nothing, so it moves down to the next distinct value.
    return columns.at(np.maximum(np.minimum(ranks, columns.below_highest), 1) - 1)


def _equal_width(columns: SortedColumns, bins: int) -> FloatArray:
    steps = np.arange(1, bins)[:, None]
    return columns.lowest + steps * (columns.highest - columns.lowest) / bins
