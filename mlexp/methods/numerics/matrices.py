"""Operations that take an array or a CSR matrix alike, and never fill the latter in."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.methods.inputs import to_dense


def extremes(X: Matrix) -> tuple[FloatArray, FloatArray]:
    """Each column's lowest and highest value."""
    return to_dense(X.min(axis=0)).ravel(), to_dense(X.max(axis=0)).ravel()


def divide_columns(X: Matrix, by: FloatArray) -> Matrix:
    return with_values(X, X.data / by[X.indices]) if sparse.issparse(X) else X / by


def with_values(cells: Matrix, values: FloatArray) -> Matrix:
    """A CSR matrix with other values in its stored cells. The two share their indices."""
    return sparse.csr_matrix((values, cells.indices, cells.indptr), cells.shape)


def with_nonzero_values(cells: Matrix, values: FloatArray) -> Matrix:
    """As `with_values`, with indices of its own that leave out the zeros."""
    result = sparse.csr_matrix((values, cells.indices.copy(), cells.indptr.copy()), cells.shape)
    result.eliminate_zeros()
    return result


def row_of_cells(cells: Matrix) -> IndexArray:
    """The row of each stored value of a CSR matrix."""
    return np.repeat(np.arange(cells.shape[0]), np.diff(cells.indptr))


def fullest_columns(X: Matrix, count: int) -> IndexArray:
    """In ascending order, the `count` columns with the most values other than 0."""
    filled = X.getnnz(axis=0) if sparse.issparse(X) else np.count_nonzero(X, axis=0)
    return np.sort(np.argsort(-filled, kind="stable")[:count])
