"""Non-negative least squares over the centred linear kernels of very many sparse features."""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, Matrix
from mlexp.errors import note
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.design import shifted
from mlexp.methods.numerics.feature_pairs import Block, Symmetric, pair_blocks
from mlexp.methods.numerics.matrices import row_of_cells, with_values
from mlexp.methods.ties import TIE

RESIDUAL = 1e-12
MOST_STEPS = 5000


class WideKernelMix:
    """As `mfs_ka.KernelMix`. `columns` is CSR, with feature f's from `first[f]` on.

    <xx', yy'> = (x.y - n mean(x) mean(y))^2, which is of rank one where x and y share no row.
    """

    def __init__(self, columns: Matrix, first: IndexArray) -> None:
        self._n_rows, width = columns.shape
        means = np.bincount(columns.indices, columns.data, width) / self._n_rows
        # Well-filled columns are centred at once, as their means would cancel digits.
        is_filled = 2 * np.bincount(columns.indices, minlength=width) >= self._n_rows
        columns = shifted(columns, means * is_filled)
        self._means = means * ~is_filled
        self._apart = self._n_rows * np.add.reduceat(self._means**2, first[:-1])
        blocks = pair_blocks("mfs_ka", columns, first)
        self._overlaps = Symmetric((block.start, self._from_overlap(block)) for block in blocks)
        self.norms = np.sqrt(np.maximum(self._overlaps.diagonal + self._apart**2, 0))
        self._scales = divide_or_zero(~self._repeats(), self.norms)
        self._weights = np.zeros(len(self.norms))

    def nearest(self, target: FloatArray) -> FloatArray:
        """Projected gradient steps with Nesterov's momentum, which is dropped when it misleads."""
        # No cosine is negative, so their row sums bound the curvature.
        steps = divide_or_zero(self._scales > 0, self._cosines_times(np.ones(len(target))))
        ahead, run = self._weights, 0  # it starts from the last solution
        for _ in range(MOST_STEPS):
            new = np.maximum(ahead + steps * (target - self._cosines_times(ahead)), 0)
            move, self._weights = new - self._weights, new
            if (np.abs(new - ahead) <= RESIDUAL * steps).all():
                return new
            run = run + 1 if divide_or_zero(new - ahead, steps) @ move > 0 else 0
            ahead = new + run / (run + 3) * move
        note(f"mfs_ka: the weights are approximate, as {MOST_STEPS:,} steps did not settle them.")
        return self._weights

    def _cosines_times(self, weights: FloatArray) -> FloatArray:
        scaled = self._scales * weights
        product = self._overlaps.off_diagonal_times(scaled) + self._overlaps.diagonal * scaled
        return self._scales * (product + self._apart * (self._apart @ scaled))

    def _from_overlap(self, block: Block) -> Matrix:
        cells, means = block.products, self._means[block.first_column :]
        expected = self._n_rows * means[row_of_cells(cells)] * means[cells.indices]
        return block.by_feature(with_values(cells, cells.data * (cells.data - 2 * expected)))

    def _repeats(self) -> BoolArray:
        """Of equal kernels the first takes the weight. They always share a row."""
        is_repeat = np.zeros(len(self.norms), dtype=bool)
        for start, cells in self._overlaps.above:
            one, other = start + row_of_cells(cells), start + cells.indices
            products = cells.data + self._apart[one] * self._apart[other]
            is_repeat[other[products > (1 - TIE) * self.norms[one] * self.norms[other]]] = True
        return is_repeat
