"""Discretisation into bins of equal frequency or equal width."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.errors import DataError
from mlexp.methods.base import Grade, Transformer
from mlexp.methods.inputs import as_matrix
from mlexp.methods.numerics.binning import Binner, bins_param, strategy_param
from mlexp.methods.numerics.design import shifted

MOST_FILLED_CELLS = 50_000_000


class Discretize(Transformer):
    """Replaces each numeric value with the number of its bin, counted from 0.

    A value's bin is the number of cuts strictly below it. With `frequency`, the cuts are the
    distinct values among the floor(j n / bins + 0.5)-th smallest, and a cut at a feature's maximum
    moves down to the next distinct value; on sparse text, that is "non-zero or not". With `width`,
    they part the training range evenly. Bins stay numeric. Nominal features keep their codes.
    Missing values are filled first. After `fit`, `cuts_` holds each feature's cuts.
    """

    name = "discretize"
    role = "preprocessing"
    grade = Grade.DEFINED
    uses_labels = False

    bins: int = bins_param()
    strategy: str = strategy_param()

    @property
    def levels_out_(self) -> IndexArray:
        return self._levels

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._binner = Binner(X, levels, self._value("bins"), self._value("strategy"))
        self.cuts_ = [cuts[np.isfinite(cuts)] for cuts in self._binner.cuts.T]

    def _transform(self, X: Matrix) -> Matrix:
        offsets, zero_bins = self._binner.offsets(X), self._binner.zero_bins
        if not sparse.issparse(X):
            return offsets.toarray() + zero_bins
        n_rows, n_filled = X.shape[0], np.count_nonzero(zero_bins)
        if n_rows * n_filled > max(MOST_FILLED_CELLS, 4 * X.nnz):
            raise DataError(
                f"discretize: in {n_filled} features 0 is not in the lowest bin, so these "
                f"{n_rows} sparse rows would turn dense. Put a selector before it; those that "
                "count discretise for themselves."
            )
        return as_matrix(shifted(offsets, -zero_bins.astype(float)))
