"""Training rows less their mean, without filling sparse data in."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.errors import DataError
from mlexp.kernels.rows import to_sparse
from mlexp.methods.encoding import LEAST_SIZE, MOST_SIZE
from mlexp.methods.inputs import DENSE_FROM, stored_values, take_columns, to_dense
from mlexp.methods.numerics.design import shifted
from mlexp.methods.numerics.matrices import extremes

BLOCK_CELLS = 2**21
VECTORS_PER_PASS = 32
"""A sparse product with this many vectors at a time keeps them in the processor's cache."""


class Centring:
    """Leaves out the features that are constant in training, and subtracts the others' means.

    The means of well-filled features are subtracted from the values. Those of the rest, the
    `offset`, are subtracted after a product: they are too small to cancel any digits.
    """

    def __init__(self, X: Matrix) -> None:
        n_rows, self.n_features = X.shape
        ranges = np.ptp(extremes(X), axis=0)
        if ranges.any() and not LEAST_SIZE < ranges.max() < MOST_SIZE:
            raise DataError(
                f"The widest feature spans {ranges.max():.1e}, which cannot be squared. "
                "Put minmax before the projection."
            )
        self.varying = np.flatnonzero(ranges)
        sums, filled = np.zeros(self.n_features), np.zeros(self.n_features)
        for block in _sparse_blocks(X):
            sums += np.bincount(block.indices, block.data, self.n_features)
            filled += np.bincount(block.indices, minlength=self.n_features)
        self.means = sums / n_rows
        means, filled = self.means[self.varying], filled[self.varying]
        self.is_dense = filled.sum() >= DENSE_FROM * n_rows * len(filled)
        self._shift = np.where(self.is_dense | (2 * filled > n_rows), means, 0.0)
        self.offset = means - self._shift

    def shifted(self, X: Matrix) -> Matrix:
        """The centred rows plus `offset`, in the storage that suits the training rows."""
        X = X if self.is_dense else to_sparse(X)
        if len(self.varying) < self.n_features:
            X = take_columns(X, self.varying)
        if self.is_dense:
            return to_dense(X) - self._shift
        X = shifted(X, self._shift)
        X.sort_indices()
        return X

    def project(self, X: Matrix, directions: FloatArray) -> FloatArray:
        """Centred rows times `directions`.

        Unlike BLAS, a sparse product sums each cell in one fixed order. So equal rows stay equal
        to the last bit, whichever other rows and directions come with them.
        """
        result = np.empty((X.shape[0], directions.shape[1]))
        directions, start = np.ascontiguousarray(directions), 0
        for block in _sparse_blocks(self.shifted(X)):
            result[start : start + block.shape[0]] = block @ directions
            start += block.shape[0]
        result -= sparse.csr_matrix(self.offset) @ directions
        return result


class Centred:
    """The centred training rows X, as the products that the projections need."""

    def __init__(self, X: Matrix) -> None:
        self.centring = Centring(X)
        self._rows, self._offset = self.centring.shifted(X), self.centring.offset
        self.n_rows, self.n_features = self._rows.shape
        self.n_stored = stored_values(self._rows).size

    @property
    def most_dimensions(self) -> int:
        return int(min(self.n_rows - 1, self.n_features))

    def times(self, vectors: FloatArray) -> FloatArray:
        """X @ vectors."""
        product: FloatArray = self._rows @ vectors
        product -= self._offset @ vectors
        return product

    def weighted_sums(self, weights: Matrix) -> FloatArray:
        """weights @ X, for weights that may be sparse."""
        totals = np.asarray(weights.sum(axis=1)).reshape(-1, 1)
        return to_dense(weights @ self._rows) - totals * self._offset

    def scatter_times(self, vectors: FloatArray) -> FloatArray:
        """X'X @ vectors, without X'X."""
        vectors = vectors.reshape(self.n_features, -1)
        result = np.empty_like(vectors)
        for start in range(0, vectors.shape[1], VECTORS_PER_PASS):
            part = slice(start, start + VECTORS_PER_PASS)
            result[:, part] = self.weighted_sums(self.times(vectors[:, part]).T).T
        return result

    def scatter(self) -> FloatArray:
        """X'X."""
        scatter = to_dense(self._rows.T @ self._rows)
        scatter -= np.outer(self.n_rows * self._offset, self._offset)
        return scatter

    def gram(self) -> FloatArray:
        """XX'."""
        gram = to_dense(self._rows @ self._rows.T)
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        return gram

    def squares(self) -> FloatArray:
        """The diagonal of X'X."""
        if sparse.issparse(self._rows):
            squares = np.bincount(self._rows.indices, self._rows.data**2, self.n_features)
        else:
            squares = np.einsum("ij,ij->j", self._rows, self._rows)
        return squares - self.n_rows * self._offset**2

    def to_array(self) -> FloatArray:
        return to_dense(self._rows) - self._offset

    def count_distinct_rows(self) -> int:
        """Rows are told apart by a fixed random mix of their standard scores."""
        spreads = np.sqrt(np.maximum(self.squares(), np.finfo(float).tiny))
        mix = np.random.default_rng(0).uniform(1, 2, self.n_features) / spreads
        return len(np.unique(np.concatenate([part @ mix for part in _sparse_blocks(self._rows)])))


def _sparse_blocks(X: Matrix) -> Iterator[Matrix]:
    """The rows as CSR blocks, whose bounds depend on the values and not on their storage."""
    filled = int(np.count_nonzero(stored_values(X)))
    step = max(1, BLOCK_CELLS * X.shape[0] // max(filled, 1))
    for start in range(0, X.shape[0], step):
        yield to_sparse(X if step >= X.shape[0] else X[start : start + step])
