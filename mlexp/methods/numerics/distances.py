"""Squared Euclidean distances between rows, by matrix products in bounded memory."""

from collections.abc import Iterator

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.numerics.design import (
    blocks,
    products,
    shifted,
    summed_products,
    typical_values,
)


class Distances:
    """To the rows that it is given. They err by about 1e-16 of the two rows' `squares`."""

    def __init__(self, rows: Matrix) -> None:
        self._shift = typical_values(rows)
        self._rows = shifted(rows, self._shift)
        self.squares = summed_products(self._rows, self._rows, 1)

    def among_rows(self) -> FloatArray:
        columns = self._rows.T
        distances = self._from_products(products(columns, columns), self.squares)
        np.fill_diagonal(distances, 0)
        return distances

    def of(self, queries: Matrix) -> Iterator[FloatArray]:
        """Queries by rows, a block of queries at a time."""
        for part in blocks(queries.shape[0], len(self.squares)):
            block = shifted(queries[part], self._shift)
            squares = summed_products(block, block, 1)
            yield self._from_products(products(block.T, self._rows.T), squares)

    def _from_products(self, inner: FloatArray, squares: FloatArray) -> FloatArray:
        inner *= -2
        inner += squares[:, None]
        inner += self.squares
        np.maximum(inner, 0, out=inner)
        return inner
