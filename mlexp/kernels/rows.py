"""A matrix as the flat arrays that a kernel takes."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix


class Rows(NamedTuple):
    """The values other than 0, row by row. A row with `width` values needs no `columns`."""

    values: FloatArray
    columns: IndexArray
    starts: IndexArray
    width: int


def to_sparse(X: Matrix) -> Matrix:
    """As CSR, several times quicker than by SciPy's own conversion."""
    if sparse.issparse(X):
        return X.tocsr()
    cells = np.flatnonzero(X != 0)
    starts = np.searchsorted(cells, np.arange(len(X) + 1) * X.shape[1])
    return sparse.csr_matrix((X.ravel()[cells], cells % X.shape[1], starts), X.shape)


def as_rows(X: Matrix) -> Rows:
    """A CSR matrix or an array, in one set of types, so that a kernel is compiled once."""
    if sparse.issparse(X):
        values, columns, starts = X.data, X.indices, X.indptr
    else:
        values, columns, starts = X.ravel(), np.empty(0), np.arange(len(X) + 1) * X.shape[1]
    return Rows(
        np.require(values, np.float64, ["C", "W"]),
        np.require(columns, np.int32, ["C", "W"]),
        starts.astype(np.int64),
        X.shape[1],
    )
