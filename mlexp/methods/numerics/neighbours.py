"""The nearest training rows: picks the quickest exact search for the data, in bounded memory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import DataError
from mlexp.kernels import neighbours as kernels
from mlexp.kernels.rows import as_rows, to_sparse
from mlexp.methods.inputs import stored_values, take_columns, to_dense
from mlexp.methods.numerics.matrices import row_of_cells, with_values

BLOCK_CELLS = 1 << 18
"""How many distances are held at once: they should stay in the processor's cache."""
LEAST_BLOCK_ROWS = 64
WIDENING = 6
"""How many times more neighbours to look for when a tie is still open."""
FULL_SHARE = 0.25
"""From this share of non-zero values, a column is quicker to add with its zeros."""
DENSE_ADVANTAGE = 12
"""About how many dense multiply-adds cost the same as a sparse one."""
EUCLIDEAN_FLOOR = 1e-28
"""As a share of the mean squared norm: rows that differ in their last digits are equal."""
COSINE_FLOOR = 1e-13
LARGEST_VALUE = 1e150


class Found(NamedTuple):
    """Queries by neighbours, nearest first."""

    rows: IndexArray
    distances: FloatArray
    """Squared."""


class Neighbours:
    """Searches the rows that it is given. Of equally near rows, the earlier comes first."""

    def __init__(self, X: Matrix, metric: str = "euclidean") -> None:
        self._is_euclidean = metric == "euclidean"
        filled = np.bincount(X.indices) if sparse.issparse(X) else np.count_nonzero(X, axis=0)
        sparse_work = np.square(filled, dtype=np.float64).sum()
        self._is_sparse = DENSE_ADVANTAGE * sparse_work < X.shape[0] ** 2 * X.shape[1]
        self._X = self._prepared(X)

    def of_own_rows(self, k: int) -> IndexArray:
        """Each row's k nearest other rows, nearest first."""
        return self._search(self._X, k, skip_self=True).rows

    def search(self, queries: Matrix, k: int) -> Found:
        return self._search(self._prepared(queries), k, skip_self=False)

    def with_ties(
        self, queries: Matrix, found: Found, k: int
    ) -> Iterator[tuple[IndexArray, Matrix]]:
        """The rows as near as each query's k-th: some queries at a time, and a 0/1 matrix of those
        queries by rows. Where the tie reaches the end of `found`, it searches further."""
        n_rows, width = self._X.shape[0], found.rows.shape[1]
        is_near = found.distances * kernels.NEARER - self._floor() <= found.distances[:, [k - 1]]
        is_open = is_near[:, -1] & (width < n_rows)
        done, rest = np.flatnonzero(~is_open), np.flatnonzero(is_open)
        columns, starts = found.rows[done][is_near[done]], is_near[done].sum(axis=1).cumsum()
        cells = np.ones(len(columns)), columns, np.append(0, starts)
        yield done, sparse.csr_matrix(cells, (len(done), n_rows))
        width = min(WIDENING * width, n_rows)
        step = max(LEAST_BLOCK_ROWS, 8 * BLOCK_CELLS // width)
        for block in (rest[first : first + step] for first in range(0, len(rest), step)):
            part = queries[block]
            for inner, matrix in self.with_ties(part, self.search(part, width), k):
                yield block[inner], matrix

    def _floor(self) -> float:
        if self._is_euclidean:
            return EUCLIDEAN_FLOOR * float(_squared_norms(self._X).mean())
        return COSINE_FLOOR

    def _prepared(self, X: Matrix) -> Matrix:
        _check_magnitude(X)
        X = to_sparse(X) if self._is_sparse else to_dense(X)
        if self._is_euclidean:
            return X
        lengths = np.sqrt(_squared_norms(X))
        lengths[lengths == 0] = 1
        if self._is_sparse:
            return with_values(X, X.data / lengths[row_of_cells(X)])
        return X / lengths[:, None]

    def _search(self, queries: Matrix, k: int, skip_self: bool) -> Found:
        if queries.shape[1] != self._X.shape[1]:  # as in a damaged model; kernels check no bounds
            raise ValueError("the rows are not as wide as their neighbours")
        shape = queries.shape[0], k
        found = Found(np.zeros(shape, dtype=np.int32), np.zeros(shape))
        if k == 0:
            return found
        X, near, far = self._X, self._X, queries
        if self._is_euclidean and not self._is_sparse:
            centre = X.mean(axis=0)  # small norms keep the digits of the screening products
            near, far = X - centre, queries - centre
        screen = kernels.Screen(
            as_rows(X),
            as_rows(queries),
            self._norms(near),
            self._norms(far),
            error=(min(X.shape[1], 1000) + 8) * float(np.finfo(np.float64).eps),
            floor=self._floor(),
            is_euclidean=self._is_euclidean,
            skip_self=skip_self,
        )
        if self._is_sparse:
            kernels.nearest_by_columns(screen, as_rows(X.T.tocsr()), *found)
            return found
        # An extra column lets one product give the whole key: |x|^2 - 2 q.x.
        near = np.column_stack([near, screen.reference_norms * (1 - screen.error)])
        far = np.column_stack([-2 * far, np.ones(len(far))])
        step = max(LEAST_BLOCK_ROWS, BLOCK_CELLS // len(near))
        keys = np.empty((step, len(near)))
        for first in range(0, len(far), step):
            block = far[first : first + step]
            np.matmul(block, near.T, out=keys[: len(block)])
            kernels.nearest_by_keys(screen, keys[: len(block)], first, *found)
        return found

    def _norms(self, X: Matrix) -> FloatArray:
        # Under cosine an all-zero row has norm 1 too, which makes its similarity 0.
        return _squared_norms(X) if self._is_euclidean else np.ones(X.shape[0])


def along_curve(X: Matrix, queries: Matrix, subsets: Sequence[IndexArray], k: int) -> IndexArray:
    """Euclidean neighbours within each of a series of column sets, each holding the one before.

    The result is subsets by rows by k, for the rows of X (without themselves), then the queries.
    """
    n_rows = X.shape[0]
    found = np.zeros((len(subsets), n_rows + queries.shape[0], k), dtype=np.int32)
    if k == 0:
        return found
    columns, first_use = np.unique(np.concatenate(subsets), return_index=True)
    order = columns[np.argsort(first_use)]
    sizes = np.array([len(subset) for subset in subsets], dtype=np.int64)
    X, queries = take_columns(X, order), take_columns(queries, order)
    by_column = to_sparse(X.T)
    squares = np.cumsum(_squared_norms(by_column))[sizes - 1]
    floors, reference = EUCLIDEAN_FLOOR * squares / n_rows, as_rows(_with_zeros(by_column))
    step = max(LEAST_BLOCK_ROWS, BLOCK_CELLS // len(order))
    for offset, rows in ((0, X), (n_rows, queries)):
        _check_magnitude(rows)
        for first in range(0, rows.shape[0], step):
            block = to_dense(rows[first : first + step])
            kernels.nearest_along_curve(
                reference, block, offset + first, n_rows, sizes, floors, found
            )
    return found


def _check_magnitude(X: Matrix) -> None:
    values = stored_values(X)
    if values.size and max(values.max(), -values.min()) > LARGEST_VALUE:
        raise DataError("Features above 1e150 overflow a distance. Put minmax before this step.")


def _with_zeros(by_column: sparse.csr_matrix) -> sparse.csr_matrix:
    """With the zeros of the fuller columns written out, as a whole column is added far faster."""
    n_rows, counts = by_column.shape[1], np.diff(by_column.indptr)
    is_full = counts >= FULL_SHARE * n_rows
    starts = np.concatenate([[0], np.cumsum(np.where(is_full, n_rows, counts))])
    values, rows = np.zeros(starts[-1]), np.empty(starts[-1], by_column.indices.dtype)
    for column, (first, end) in enumerate(pairwise(by_column.indptr)):
        place, own = slice(*starts[column : column + 2]), by_column.indices[first:end]
        rows[place] = np.arange(n_rows) if is_full[column] else own
        values[place][own if is_full[column] else slice(None)] = by_column.data[first:end]
    return sparse.csr_matrix((values, rows, starts), by_column.shape)


def _squared_norms(X: Matrix) -> FloatArray:
    if sparse.issparse(X):
        return np.bincount(row_of_cells(X), X.data**2, X.shape[0]).astype(np.float64)
    norms: FloatArray = np.einsum("ij,ij->i", X, X)
    return norms
