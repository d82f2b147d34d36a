"""Rows as a design matrix for linear algebra, and the products of such matrices."""

import zlib

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import DataError
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base.shared_work import once
from mlexp.methods.encoding import Encoder
from mlexp.methods.inputs import DENSE_FROM, stored_values, to_dense

DENSE_PRODUCT_FROM = 0.03
"""The share from which a product of two sparse matrices is quicker as a dense one."""
BLOCK_CELLS = 2**22
SMALLEST, LARGEST = 1e-30, 1e30
"""Beyond these, a penalty or the features vanish in the other's rounding error."""


class Design:
    """Encodes rows, and stores them as suits the training rows, however they arrived."""

    def __init__(self, X: Matrix, levels: IndexArray, intercept: bool) -> None:
        if 0 < (largest := _largest(X)) < SMALLEST:
            raise _out_of_range(largest, "small")
        self._encode, self.intercept = Encoder(X, levels), intercept
        filled = np.count_nonzero(stored_values(X))
        self._is_dense = bool(filled >= DENSE_FROM * X.shape[0] * X.shape[1])

    @property
    def origin(self) -> IndexArray:
        """The feature behind each column, but for the intercept's, which comes last."""
        return self._encode.origin

    def __call__(self, X: Matrix) -> Matrix:
        return once("design rows", [self, X], lambda: self._rows(X))

    def _rows(self, X: Matrix) -> Matrix:
        if (largest := _largest(X)) > LARGEST:
            raise _out_of_range(largest, "large")
        X = to_dense(self._encode(X)) if self._is_dense else to_sparse(self._encode(X))
        if not self.intercept:
            return X
        ones = np.ones((X.shape[0], 1))
        return np.hstack([X, ones]) if self._is_dense else sparse.hstack([X, ones], format="csr")


def design_of(X: Matrix, levels: IndexArray, intercept: bool = False) -> Design:
    name = "design", intercept, zlib.crc32(levels.tobytes())
    return once(name, [X], lambda: Design(X, levels, intercept))


def products(A: Matrix, B: Matrix) -> FloatArray:
    """A'B as an array. Sparse matrices are filled in only by blocks, and if that is quicker."""
    if not (sparse.issparse(A) and sparse.issparse(B)):
        return np.asarray(A.T @ B)
    if A.nnz * B.nnz < DENSE_PRODUCT_FROM**2 * A.shape[0] ** 2 * A.shape[1] * B.shape[1]:
        return to_dense(A.T @ B)
    result = np.zeros((A.shape[1], B.shape[1]))
    for rows in blocks(A.shape[0], max(A.shape[1], B.shape[1])):
        left = A[rows].toarray()
        result += left.T @ (left if B is A else B[rows].toarray())
    return result


def blocks(n_rows: int, width: int) -> list[slice]:
    """Runs of rows that are small enough to hold as arrays of this width."""
    step = max(1, BLOCK_CELLS // max(width, 1))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def summed_products(A: Matrix, B: Matrix, axis: int) -> FloatArray:
    """The sums of A x B, cell by cell, along an axis."""
    if sparse.issparse(A):
        return np.asarray(A.multiply(B).sum(axis=axis)).ravel()
    sums: FloatArray = np.einsum("ij,ij->i" if axis else "ij,ij->j", A, B)
    return sums


def scale_rows(X: Matrix, factors: FloatArray) -> Matrix:
    return X.multiply(factors[:, None]).tocsr() if sparse.issparse(X) else X * factors[:, None]


def typical_values(X: Matrix) -> FloatArray:
    """A shift that keeps sums of squares from cancelling, and sparse rows sparse.

    It is the mean of each column that is mostly filled. It is exact for a constant column.
    """
    means = np.asarray(X.mean(axis=0)).ravel()
    if not sparse.issparse(X):
        return np.clip(means, X.min(axis=0), X.max(axis=0))
    filled = np.flatnonzero(2 * X.getnnz(axis=0) > X.shape[0])
    shift = np.zeros(X.shape[1])
    shift[filled] = typical_values(X[:, filled].toarray())
    return shift


def shifted(X: Matrix, shift: FloatArray) -> Matrix:
    if not sparse.issparse(X):
        return X - shift
    if not shift.any():
        return X
    return X - sparse.csr_matrix(np.ones((X.shape[0], 1))) @ sparse.csr_matrix(shift)


def unit_rows(X: Matrix) -> Matrix:
    """Each row over its Euclidean length. Zero rows stay so, and NaN counts towards no length."""
    if not sparse.issparse(X):
        return to_dense(unit_rows(to_sparse(X)))
    X = X.copy()
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    largest = np.zeros(X.shape[0])
    filled = np.diff(X.indptr) > 0
    largest[filled] = np.fmax.reduceat(np.abs(X.data), X.indptr[:-1][filled])
    # Scaled by a power of two, the squares neither overflow nor vanish, and no digit changes.
    values = np.ldexp(X.data, -np.frexp(np.nan_to_num(largest))[1][rows])
    lengths = np.sqrt(np.bincount(rows, np.where(np.isnan(values), 0, values) ** 2, X.shape[0]))
    X.data = values / np.where(lengths > 0, lengths, 1)[rows]
    X.eliminate_zeros()
    return X


def varies(X: Matrix) -> bool:
    """Whether any two rows differ."""
    return bool((to_dense(X.max(axis=0)) != to_dense(X.min(axis=0))).any())


def _largest(X: Matrix) -> float:
    values = stored_values(X).ravel()
    return float(max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)))


def _out_of_range(largest: float, size: str) -> DataError:
    return DataError(
        f"The largest feature value is {largest:.1e}, too {size} to compute with. "
        "Put minmax or standardize before this step."
    )
