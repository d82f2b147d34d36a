"""The family of methods that shift and scale each numeric feature."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.errors import DataError
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base import Transformer
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.design import shifted
from mlexp.methods.numerics.matrices import divide_columns

MOST_FILLED_CELLS = 100_000_000
"""How many zeros of a sparse matrix a shift may fill in: 800 MB as an array."""


class KnownValues:
    """Each column's values that are not missing. Sparse and dense data give the same figures."""

    def __init__(self, X: Matrix) -> None:
        n_rows, self._width = X.shape
        X = to_sparse(X)
        known = ~np.isnan(X.data)
        self._values, self._columns = X.data[known], X.indices[known]
        self._zeros = n_rows - np.bincount(X.indices, minlength=self._width)
        self.count = self._zeros + np.bincount(self._columns, minlength=self._width)
        self.lowest, self.highest = self._extreme(np.fmin), self._extreme(np.fmax)

    def means(self) -> FloatArray:
        means = np.bincount(self._columns, self._values, self._width) / np.maximum(self.count, 1)
        # Rounding must not move the mean of a constant column off its value.
        return np.clip(means, self.lowest, self.highest)

    def deviations(self, ddof: int) -> FloatArray:
        means, ranges = self.means(), self.highest - self.lowest
        # Measured in ranges, the squares neither overflow nor vanish.
        unit = np.where(ranges > 0, ranges, np.inf)
        gaps = (self._values - means[self._columns]) / unit[self._columns]
        squares = self._zeros * (means / unit) ** 2
        squares += np.bincount(self._columns, gaps**2, self._width)
        return ranges * np.sqrt(squares / np.maximum(self.count - ddof, 1))

    def _extreme(self, choose: np.ufunc) -> FloatArray:
        extreme = np.where(self._zeros > 0, 0.0, np.nan)
        choose.at(extreme, self._columns, self._values)
        return np.nan_to_num(extreme)


class Scaler(Transformer):
    """Maps x to (x - `shift_`) / `scale_`. Nominal features and missing values pass unchanged."""

    role = "preprocessing"
    uses_labels = False

    @property
    def levels_out_(self) -> IndexArray:
        return self._levels

    def _shift_and_scale(self, known: KnownValues) -> tuple[FloatArray, FloatArray]:
        raise NotImplementedError

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        shift, scale = self._shift_and_scale(KnownValues(X))
        self.shift_ = np.where(levels == 0, shift, 0.0)
        self.scale_ = np.where((levels == 0) & (scale > 0), scale, 1.0)

    def _transform(self, X: Matrix) -> Matrix:
        if sparse.issparse(X):
            n_shifted = int(np.count_nonzero(self.shift_))
            self._refuse_to_fill(X, n_shifted)
            if 2 * n_shifted <= X.shape[1]:
                return divide_columns(shifted(X, self.shift_), self.scale_).sorted_indices()
        result = to_dense(X) - self.shift_
        result /= self.scale_
        return result

    def _refuse_to_fill(self, X: Matrix, n_shifted: int) -> None:
        filled = X.shape[0] * n_shifted - np.count_nonzero(self.shift_[X.indices])
        if filled > max(MOST_FILLED_CELLS, X.nnz):
            raise DataError(
                f"{self.name} moves zero in {n_shifted:,} features, which would fill this "
                f"sparse data with {8 * filled / 1e9:.1f} GB of values. Put a selector or a "
                "projection first, or scale without a shift: {use: standardize, center: none}."
            )
