"""Any features on one scale."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.methods.base import Grade, Transformer
from mlexp.methods.numerics.even_scale import MOST_DEVIATIONS, EvenScale


class Rescale(Transformer):
    """Scales measurements, categories and words as suits each, as `auto` does for its members.

    Numbers become standard scores, and sparse counts TF-IDF. Each of the two parts has a mean
    squared length of 1. Categories and missing values become indicators, and constant features are
    dropped. Numbers end up centred, so a linear method after it needs an intercept.
    """

    name = "rescale"
    role = "preprocessing"
    grade = Grade.DEFINED
    cheap = True
    uses_labels = False
    choices = (f"A standard score is clipped at {MOST_DEVIATIONS}.",)

    @property
    def levels_out_(self) -> IndexArray:
        return np.zeros(self._width, np.int64)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._scale = EvenScale(X, levels)
        self._width = self._scale(X[:1]).shape[1]

    def _transform(self, X: Matrix) -> Matrix:
        return self._scale(X)

    def _columns_out(self) -> None:
        """Its columns come in an order of their own."""
