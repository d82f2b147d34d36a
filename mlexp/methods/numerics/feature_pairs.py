"""Features by features matrices of wide, sparse data, held by the pairs that share a row.

What is left of such a matrix, for the pairs that never meet, has a closed form of low rank.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import DataError

MOST_PAIRED_FEATURES = 5000
"""Up to this many, such a matrix is held whole."""
MOST_PAIRS = 200_000_000
"""Of non-zero values within a row, over all rows. They take 2.4 GB if all are different pairs."""
BLOCK_PAIRS = 2**22


class Block(NamedTuple):
    """The inner products of some features' columns with their own and with all later columns."""

    start: int
    """The first of those features. Everything below is counted from it."""
    first_column: int
    products: Matrix
    row_owners: Matrix
    column_owners: Matrix
    """These two are 0/1, columns by features, so that a product with one sums by feature."""

    def by_feature(self, cells: Matrix) -> Matrix:
        """The sums over each pair of features, of a matrix shaped as `products`."""
        return self.row_owners.T.tocsr() @ cells @ self.column_owners


def pair_blocks(method: str, columns: Matrix, first: IndexArray) -> Iterator[Block]:
    """`columns` is CSR. Feature f has those from `first[f]` to before `first[f + 1]`."""
    per_row, n_features = np.diff(columns.indptr).astype(np.int64), len(first) - 1
    if (n_pairs := int((per_row * (per_row - 1) // 2).sum())) > MOST_PAIRS:
        raise DataError(
            f"{method} compares all pairs of features, so data with {n_features:,} must be sparse: "
            f"its rows may hold {MOST_PAIRS:,} pairs of non-zero values in all, not {n_pairs:,}. "
            f"Put a quicker selector before it: [{{use: wfsam, n_features: 2000}}, {method}, ...]."
        )
    origin = np.repeat(np.arange(n_features), np.diff(first))
    cells = np.ones(len(origin)), origin, np.arange(len(origin) + 1)
    owners = sparse.csr_matrix(cells, (len(origin), n_features))
    work = np.bincount(origin[columns.indices], np.repeat(per_row, per_row), n_features)
    starts = np.flatnonzero(np.diff(np.cumsum(work) // BLOCK_PAIRS, prepend=-1))
    by_column = columns.T.tocsr()
    for start, end in pairwise([*starts.tolist(), n_features]):
        low, high = int(first[start]), int(first[end])
        products = by_column[low:high] @ columns[:, low:]
        yield Block(start, low, products, owners[low:high, start:end], owners[low:, start:])


class Symmetric:
    """A sparse symmetric matrix, from blocks of rows that each begin at the diagonal."""

    def __init__(self, blocks: Iterable[tuple[int, Matrix]]) -> None:
        self.above: list[tuple[int, Matrix]] = []
        diagonals = []
        for start, rows in blocks:
            diagonals.append(rows.diagonal())
            self.above.append((start, sparse.triu(rows, 1, format="csr")))
        self.diagonal: FloatArray = np.concatenate(diagonals)

    def off_diagonal_times(self, vectors: FloatArray) -> FloatArray:
        product = np.zeros(vectors.shape)
        for start, rows in self.above:
            own = slice(start, start + rows.shape[0])
            product[own] += rows @ vectors[start:]
            product[start:] += rows.T @ vectors[own]
        return product
