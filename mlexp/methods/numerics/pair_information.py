"""The mutual information of all pairs of very many sparse features, in bits.

With t(c) = c log2 c, n I(f;g) is the sum of t over their table's cells, less that over its two
margins, plus t(n). If f and g are never non-zero together, that depends only on how often each is.
"""

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.methods.numerics.feature_pairs import Block, Symmetric, pair_blocks
from mlexp.methods.numerics.matrices import row_of_cells, with_values


class PairInformation:
    """`values` has a 0/1 column for each value but 0, feature f's from `first[f]` on."""

    def __init__(self, method: str, values: Matrix, first: IndexArray) -> None:
        n = self._n_rows = values.shape[0]
        self._terms = xlogy(np.arange(n + 1), np.arange(n + 1)) / (n * np.log(2))
        self._value_sizes = np.bincount(values.indices, minlength=values.shape[1])
        self._sizes = np.diff(np.append(0, np.cumsum(self._value_sizes))[first])
        blocks = pair_blocks(method, values, first)
        self._overlaps = Symmetric((block.start, self._from_overlap(block)) for block in blocks)

        sizes, self._kind = np.unique(self._sizes, return_inverse=True)
        cells = np.ones(len(self._kind)), self._kind, np.arange(len(self._kind) + 1)
        self._members = sparse.csc_matrix(cells, (len(sizes), len(self._kind)))
        zeros = self._t(n - sizes)
        self._apart = self._t(n - sizes - sizes[:, None]) - zeros - zeros[:, None] + self._t(n)

    def off_diagonal_times(self, vectors: FloatArray) -> FloatArray:
        """Row f is the sum over the other features g of I(f;g) times row g."""
        product: FloatArray = (self._apart @ (self._members @ vectors))[self._kind]
        product -= self._apart.diagonal()[self._kind, None] * vectors
        return product + self._overlaps.off_diagonal_times(vectors)

    def _from_overlap(self, block: Block) -> Matrix:
        """What the rows where both are non-zero add to the information of features kept apart."""
        t, counts = self._t, block.products
        value_sizes, sizes = self._value_sizes[block.first_column :], self._sizes[block.start :]
        # Such a row leaves the cells (a, 0) and (0, b), and joins the cells (a, b) and (0, 0).
        of_a, of_b = counts @ block.column_owners, block.row_owners.T.tocsr() @ counts
        a, b = value_sizes[row_of_cells(of_a)], value_sizes[of_b.indices]
        both = of_b @ block.column_owners
        neither = self._n_rows - sizes[row_of_cells(both)] - sizes[both.indices]
        return (
            block.by_feature(with_values(counts, t(counts.data)))
            + block.row_owners.T.tocsr() @ with_values(of_a, t(a - of_a.data) - t(a))
            + with_values(of_b, t(b - of_b.data) - t(b)) @ block.column_owners
            + with_values(both, t(neither + both.data) - t(neither))
        )

    def _t(self, counts: IndexArray | FloatArray | int) -> FloatArray:
        """A negative count, of features too common to be apart, cancels: it is taken for 0."""
        return self._terms.take(np.asarray(counts, dtype=np.int64), mode="clip")
