"""Fuzzy mutual information, with rows of equal value grouped and no n by n matrix held."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.kernels.fuzzy import minimum, product
from mlexp.kernels.fuzzy.groups import Groups, Values
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.row_differences import range_scaled

ROWS_PER_BLOCK = 64


class FuzzyInformation:
    """F(A,B) = log2 n + size(A and B) - size(A) - size(B), for similarity matrices A and B.

    A matrix's size is the mean over its rows of log2 of the row's sum.
    """

    def __init__(self, X: Matrix, levels: IndexArray, intersection: str) -> None:
        self._n_rows, n_features = X.shape
        self._is_product = intersection == "product"
        self._values = _distinct_values(range_scaled(X, levels)[0], levels)
        whole = (np.zeros(self._n_rows + spare, np.int64) for spare in (0, 1, 1, 0, 0))
        self._groups = Groups._make([*whole, *np.zeros((2, self._n_rows))])
        # The last feature is constant: its matrix is all ones, which intersects nothing away.
        self._sizes = self._overlap(n_features, np.arange(n_features), by_product=True)

    def between(self, feature: int, others: IndexArray) -> FloatArray:
        """F(f,feature) for each f of `others`."""
        overlap = self._overlap(feature, others, by_product=self._is_product)
        return np.log2(self._n_rows) + overlap - self._sizes[others] - self._sizes[feature]

    def with_labels(self, Y: LabelArray) -> FloatArray:
        """F(f,labels) for every f, where rows are as similar as the cosine of their labels."""
        directions = sparse.csr_matrix(divide_or_zero(Y, np.sqrt(Y.sum(axis=1, keepdims=True))))
        sums = directions @ (directions.T @ np.ones(len(Y))) + ~Y.any(axis=1)
        overlap = np.zeros(len(self._sizes))
        if self._is_product:
            starts, labels = directions.indptr.astype(np.int64), directions.indices.astype(np.int64)
            totals = np.zeros(Y.shape[1])
            product.label_overlap(self._values, starts, labels, sums, self._groups, totals, overlap)
        else:
            self._add_least_overlap(directions, sums, overlap)
        return np.log2(len(Y)) + (overlap - np.log2(sums).sum()) / len(Y) - self._sizes

    def _add_least_overlap(self, directions: Matrix, sums: FloatArray, overlap: FloatArray) -> None:
        values, zeros, n_rows = self._values, self._values.zero[:-1], self._n_rows
        owners = np.repeat(np.arange(len(zeros) + 1), np.diff(values.first))
        ids = np.repeat(np.arange(len(owners)), np.diff(values.row_starts))
        offsets = sparse.csr_matrix(
            (ids - zeros[owners[ids]], (values.rows, owners[ids])), (n_rows, len(zeros))
        )
        for start in range(0, n_rows, ROWS_PER_BLOCK):
            rows = np.arange(start, min(start + ROWS_PER_BLOCK, n_rows))
            cosines = np.ascontiguousarray(directions @ directions[rows].toarray().T)
            cosines[rows, rows - start] = 1
            own = np.ascontiguousarray((offsets[rows].toarray() + zeros).T)
            minimum.add_label_overlap(values, own, cosines, sums[rows], overlap)

    def _overlap(self, feature: int, others: IndexArray, *, by_product: bool) -> FloatArray:
        values, overlap = self._values, np.empty(len(others))
        if by_product:
            room = values.first[feature + 1] - values.first[feature] + 1
            tree, alone = np.empty((room, 2)), np.empty(room)
            product.feature_overlap(values, feature, others, self._groups, tree, alone, overlap)
        else:
            minimum.feature_overlap(values, feature, others, self._groups, overlap)
        return overlap / self._n_rows


def _distinct_values(X: Matrix, levels: IndexArray) -> Values:
    """Numbers the values of X's features and of one more, which is constant."""
    cells, width = X.tocoo(), X.shape[1] + 1
    order = np.lexsort((cells.data, cells.col))
    columns, data = cells.col[order], cells.data[order]
    begins = np.flatnonzero((np.diff(columns, prepend=-1) != 0) | (np.diff(data, prepend=0) != 0))
    # Each feature's 0 goes in after its negative values. Its rows are not listed.
    features, owners = np.arange(width), columns[begins]
    starts = np.searchsorted(owners, features)
    places = starts + np.bincount(owners[data[begins] < 0], minlength=width)
    scaled = np.insert(data[begins], places, 0)
    listed = np.insert(np.diff(begins, append=len(data)), places, 0)
    first, zero = np.append(starts + features, len(scaled)), places + features
    sizes = listed.copy()
    sizes[zero] = X.shape[0] - np.bincount(columns, minlength=width)
    is_nominal = np.append(levels > 0, False)
    scaled[np.repeat(is_nominal, np.diff(first))] = 0
    row_starts, rows = np.append(0, np.cumsum(listed)), cells.row[order].astype(np.int64)
    return Values(first, zero, is_nominal, sizes, np.exp(scaled), np.exp(-scaled), row_starts, rows)
