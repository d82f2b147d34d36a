"""The rows that base models learn from, and the rows that they score.

Columns are numbered over the features followed by the labels. A label's column holds its true
value in training, and an earlier model's decision in testing.
"""

from collections.abc import Iterable
from copy import copy
from functools import cached_property

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.kernels.gains import information_gains
from mlexp.kernels.rows import Rows, as_rows, to_sparse
from mlexp.kernels.sorted_table import SortedTable, sort_table
from mlexp.methods.base import TrainingData
from mlexp.methods.inputs import take_columns
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.design import blocks


class Training:
    """Training rows. `inputs` gives the labels' columns, if any model is to use them."""

    def __init__(self, data: TrainingData, inputs: LabelArray | None = None) -> None:
        self.data, self.X, self.Y, self.n_features = data, data.X, data.Y, data.X.shape[1]
        self.features = np.arange(self.n_features)
        self.matrix = data.X if inputs is None else beside(data.X, inputs)
        self.levels = np.append(data.levels, np.full(self.matrix.shape[1] - self.n_features, 2))
        self.whole: Training | None = None
        """The training that these rows were taken from, whose sort serves them too."""
        self.places = np.arange(len(data.Y))
        """Each row's place there."""

    @property
    def n_labels(self) -> int:
        return int(self.Y.shape[1])

    @cached_property
    def table(self) -> SortedTable:
        return sort_table(self.matrix, self.levels)

    def subset(self, rows: IndexArray) -> "Training":
        """Some of the rows, which may repeat, without the labels' columns. It shares the sort."""
        part = Training(self.data.take(rows))
        part.whole, part.places = self.whole or self, self.places[rows]
        return part

    def relabelled(self, Y: LabelArray) -> "Training":
        """The same columns and sort, with other labels to learn."""
        other = copy(self)
        other.data, other.Y, other.whole = self.data.with_labels(Y), Y, self.whole or self
        return other

    @cached_property
    def joined(self) -> TrainingData:
        """The data with the labels' columns among its features, and no target yet."""
        data = self.data.with_features(self.matrix, self.levels, self.features)
        return data.with_labels(None)

    def feature_gains(self, label: int) -> FloatArray:
        """Each feature's information gain about a label."""
        return information_gains(self.table, self.Y[:, label], 0, self.n_features)

    def label_gains(self, label: int) -> FloatArray:
        """The mutual information of each label's column with a label."""
        return information_gains(self.table, self.Y[:, label], self.n_features, len(self.levels))


class Queries:
    """Rows to score."""

    def __init__(self, X: Matrix, n_labels: int = 0) -> None:
        self.X = X
        self.decisions = np.zeros((X.shape[0], n_labels), dtype=np.int8)

    @cached_property
    def rows(self) -> Rows:
        return as_rows(self.X)

    def columns(self, chosen: IndexArray) -> Matrix:
        """Some ascending columns of the features and the decisions."""
        width = self.X.shape[1]
        X = take_columns(self.X, chosen[chosen < width])
        return beside(X, self.decisions[:, chosen[chosen >= width] - width])

    def draws(self, seed: int) -> FloatArray:
        """A random number below 1 for each row, from its features: any batch gives the same."""
        return (_scrambled(self._keys ^ np.uint64(seed)) >> np.uint64(11)) / 2**53

    @cached_property
    def _keys(self) -> IndexArray:
        X = to_sparse(self.X)
        # Only the leading digits count, so that noise from rounding changes no draw.
        digits = np.rint(np.frexp(np.nan_to_num(X.data))[0] * 2**20).astype(np.int64)
        cells = _scrambled((X.indices.astype(np.int64) * 2**22 + digits).view(np.uint64))
        return np.diff(np.append(np.uint64(0), np.cumsum(cells))[X.indptr])

    def blocks(self, n_classes: int) -> Iterable["Queries"]:
        """The rows in order, few enough at a time that a score for each class takes 32 MB."""
        parts = blocks(len(self.decisions), n_classes)
        return [self] if len(parts) == 1 else (Queries(self.X[part]) for part in parts)


def _scrambled(keys: IndexArray) -> IndexArray:
    """The mixing step of the SplitMix64 generator."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return keys ^ keys >> np.uint64(31)
