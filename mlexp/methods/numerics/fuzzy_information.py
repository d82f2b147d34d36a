"""Fuzzy mutual information, with rows of equal value grouped and no n by n matrix held."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.kernels.fuzzy import Values, add_label_overlap, feature_overlap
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
        # The last feature is constant: its matrix is all ones, which intersects nothing away.
        self._sizes = self._overlap(n_features, np.arange(n_features))

    def between(self, feature: int, others: IndexArray) -> FloatArray:
        """F(f,feature) for each f of `others`."""
        overlap = self._overlap(feature, others)
        return np.log2(self._n_rows) + overlap - self._sizes[others] - self._sizes[feature]

    def with_labels(self, Y: LabelArray) -> FloatArray:
        """F(f,labels) for every f, where rows are as similar as the cosine of their labels."""
        directions = sparse.csr_matrix(divide_or_zero(Y, np.sqrt(Y.sum(axis=1, keepdims=True))))
        values, zeros = self._values, self._values.first[:-2]
        owners = np.repeat(np.arange(len(zeros) + 1), np.diff(values.first))
        ids = np.repeat(np.arange(len(owners)), np.diff(values.row_starts))
        offsets = sparse.csr_matrix(
            (ids - zeros[owners[ids]], (values.rows, owners[ids])), (len(Y), len(zeros))
        )
        overlap, label_size = np.zeros(len(zeros)), 0.0
        for start in range(0, len(Y), ROWS_PER_BLOCK):
            rows = np.arange(start, min(start + ROWS_PER_BLOCK, len(Y)))
            cosines = np.ascontiguousarray(directions @ directions[rows].toarray().T)
            cosines[rows, rows - start] = 1
            sums = cosines.sum(axis=0)
            own = np.ascontiguousarray((offsets[rows].toarray() + zeros).T)
            add_label_overlap(values, own, cosines, sums, self._is_product, overlap)
            label_size += np.log2(sums).sum()
        return np.log2(len(Y)) + (overlap - label_size) / len(Y) - self._sizes

    def _overlap(self, feature: int, others: IndexArray) -> FloatArray:
        overlap = np.empty(len(others))
        feature_overlap(self._values, feature, others, self._n_rows, self._is_product, overlap)
        return overlap / self._n_rows


def _distinct_values(X: Matrix, levels: IndexArray) -> Values:
    """Numbers the values of X's features and of one more, which is constant."""
    cells = X.tocoo()
    order = np.lexsort((cells.data, cells.col))
    columns, data = cells.col[order], cells.data[order]
    begins = np.flatnonzero((np.diff(columns, prepend=-1) != 0) | (np.diff(data, prepend=0) != 0))
    # Each feature's values are led by 0, whose rows are not listed.
    features = np.arange(X.shape[1] + 1)
    places = np.searchsorted(columns[begins], features)
    scaled = np.insert(data[begins], places, 0)
    listed = np.insert(np.diff(begins, append=len(data)), places, 0)
    first = np.append(places + features, len(scaled))
    sizes = listed.copy()
    sizes[first[:-1]] = X.shape[0] - np.bincount(columns, minlength=len(features))
    is_nominal = np.repeat(np.append(levels > 0, False), np.diff(first))
    rise, fall = (np.exp(np.where(is_nominal, -np.inf, x)) for x in (scaled, -scaled))
    rows = cells.row[order].astype(np.int64)
    return Values(first, sizes, rise, fall, np.append(0, np.cumsum(listed)), rows)
