"""The family of feature selectors."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.errors import note
from mlexp.methods.base import TrainingData, Transformer
from mlexp.methods.base.outputs import Names
from mlexp.methods.inputs import take_columns
from mlexp.methods.parameters import Size, count_of, param


class Selector(Transformer):
    """Keeps `n_features` columns, unchanged and in their original order.

    After `fit`, `selected_` holds their indices, best first.
    """

    role = "selector"
    family = "filters"
    path_parameter = "n_features"

    n_features: int | float | str = param("20%", Size(), "how many features to keep")

    def get_support(self, indices: bool = False) -> BoolArray | IndexArray:
        """The kept columns, as a mask or as ascending indices."""
        self._check_fitted()
        mask = np.isin(np.arange(self.n_features_in_), self.selected_)
        return np.flatnonzero(mask) if indices else mask

    @property
    def levels_out_(self) -> IndexArray:
        return self._levels[np.sort(self.selected_)]

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        """Do the work for every size up to `count`, and return an order for `_subset`."""
        raise NotImplementedError

    def _subset(self, order: IndexArray, count: int) -> IndexArray:
        """The features kept at one size, best first. Override it if subsets are not nested."""
        return order[:count]

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        count = self._count(self.n_features)
        self.selected_ = self._subset(self._rank(X, Y, levels, count), count)

    def _fit_path(self, data: TrainingData, values: Sequence[Any]) -> Iterator[Self]:
        data = self._learnable(data)
        arrays = self._begin_fit(data.X, data.Y, data.levels)
        counts = [self._count(value) for value in values]
        with self._holding(data):
            order = self._rank(*arrays, max(counts))
        for value, count in zip(values, counts, strict=True):
            fitted = copy.copy(self)
            fitted.n_features, fitted.selected_ = value, self._subset(order, count)
            yield fitted

    def _transform(self, X: Matrix) -> Matrix:
        return take_columns(X, np.sort(self.selected_))

    def _names_out(self, names: Names) -> Names:
        return names[self._columns_out()]

    def _columns_out(self) -> IndexArray:
        return np.sort(self.selected_)

    def _count(self, size: float | str) -> int:
        count, available = count_of(size, self.n_features_in_), self.n_features_in_
        if count > available:
            note(f"{self.name}: n_features is {count}, but there are {available}; all are kept.")
        return min(count, available)
