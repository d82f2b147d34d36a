"""One base model for each label, on that label's own choice of columns.

Columns are numbered over the features followed by the labels. A label's column holds its true
value in training, and an earlier model's decision in testing.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import DECISION_THRESHOLD
from mlexp.kernels.gains import information_gains
from mlexp.kernels.rows import Rows, as_rows
from mlexp.kernels.sorted_table import SortedTable, sort_table
from mlexp.kernels.tree import routing
from mlexp.methods.base import Classifier
from mlexp.methods.classifiers.c45 import C45
from mlexp.methods.inputs import take_columns


class Training:
    """Training rows. `inputs` gives the labels' columns, if any model is to use them."""

    def __init__(
        self, X: Matrix, Y: LabelArray, levels: IndexArray, inputs: LabelArray | None = None
    ) -> None:
        self.X, self.Y, self.n_features = X, Y, X.shape[1]
        self.feature_levels = levels
        self.matrix = X if inputs is None else _joined(X, inputs)
        self.levels = np.append(levels, np.full(self.matrix.shape[1] - len(levels), 2))

    @property
    def n_labels(self) -> int:
        return int(self.Y.shape[1])

    @cached_property
    def table(self) -> SortedTable:
        return sort_table(self.matrix, self.levels)

    def subset(self, rows: IndexArray) -> "Training":
        """Some of the rows, without the labels' columns."""
        return Training(self.X[rows], self.Y[rows], self.feature_levels)

    def feature_gains(self, label: int) -> FloatArray:
        """Each feature's information gain about a label."""
        return information_gains(self.table, self.Y[:, label].copy(), 0, self.n_features)

    def label_gains(self, label: int) -> FloatArray:
        """The mutual information of each label's column with a label."""
        return information_gains(
            self.table, self.Y[:, label].copy(), self.n_features, len(self.levels)
        )


class Queries:
    """Rows to score."""

    def __init__(self, X: Matrix, n_labels: int) -> None:
        self.X = X
        self.decisions = np.zeros((X.shape[0], n_labels), dtype=np.int8)

    @cached_property
    def rows(self) -> Rows:
        return as_rows(self.X)


class LabelModels:
    """Fits `base` (C4.5 if None) for each label in `columns`, on its ascending columns."""

    def __init__(self, base: Any, training: Training, columns: Mapping[int, IndexArray]) -> None:
        self.columns, self._n_labels = columns, training.n_labels
        learner = as_classifier(base)
        self._models: dict[int, Any] = {}
        for label, chosen in columns.items():
            y = training.Y[:, label]
            if type(learner) is C45:
                self._models[label] = learner._grow(training.table, y, chosen)
            elif len(chosen) == 0 or y.min() == y.max():
                self._models[label] = float(y.mean())
            else:
                X = take_columns(training.matrix, chosen)
                self._models[label] = clone(learner).fit(X, y, training.levels[chosen])

    def scores(self, X: Matrix) -> FloatArray:
        """Every label's score, from models that use no other label."""
        queries = Queries(X, self._n_labels)
        return np.column_stack([self.score(label, queries) for label in range(self._n_labels)])

    def chained_scores(self, X: Matrix, order: Iterable[int]) -> FloatArray:
        """Every label's score, each model seeing the decisions of those before it."""
        queries = Queries(X, self._n_labels)
        scores = np.empty(queries.decisions.shape)
        for label in order:
            scores[:, label] = self.score(label, queries)
            queries.decisions[:, label] = scores[:, label] >= DECISION_THRESHOLD
        return scores

    def score(self, label: int, queries: Queries) -> FloatArray:
        model = self._models[label]
        if isinstance(model, routing.Tree):
            return routing.score(model, queries.rows, queries.decisions)
        if isinstance(model, float):
            return np.full(len(queries.decisions), model)
        chosen, width = self.columns[label], queries.X.shape[1]
        X = take_columns(queries.X, chosen[chosen < width])
        scores: FloatArray = model.predict_proba(
            _joined(X, queries.decisions[:, chosen[chosen >= width] - width])
        )[:, 0]
        return scores


def as_classifier(base: Any) -> Classifier:
    if base is None:
        return C45()
    if isinstance(base, Classifier):
        return base
    from mlexp.methods.external.foreign import ForeignClassifier

    return ForeignClassifier(estimator=base)


def _joined(X: Matrix, labels: LabelArray) -> Matrix:
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(labels)], format="csr", dtype=np.float64)
    return np.hstack([X, labels])
