"""The rows that base models learn from, and the rows that they score.

Columns are numbered over the features followed by the labels. A label's column holds its true
value in training, and an earlier model's decision in testing.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.kernels.gains import information_gains
from mlexp.kernels.rows import Rows, as_rows
from mlexp.kernels.sorted_table import SortedTable, sort_table
from mlexp.methods.facts import NO_FACTS, Facts
from mlexp.methods.inputs import take_columns

BLOCK_CELLS = 2**22


class Training:
    """Training rows. `inputs` gives the labels' columns, if any model is to use them."""

    def __init__(
        self,
        X: Matrix,
        Y: LabelArray,
        levels: IndexArray,
        inputs: LabelArray | None = None,
        facts: Facts = NO_FACTS,
    ) -> None:
        self.X, self.Y, self.n_features = X, Y, X.shape[1]
        self.feature_levels, self.facts = levels, facts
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
        return Training(
            self.X[rows], self.Y[rows], self.feature_levels, facts=self.facts.of_rows(rows)
        )

    def target_facts(self, columns: IndexArray, rows: IndexArray | None) -> Facts:
        """What a base model is told about some columns and rows. Its target is always known."""
        groups, _, words = self.facts if rows is None else self.facts.of_rows(rows)
        if words is not None:
            words = np.pad(words, (0, len(self.levels) - len(words)))[columns]
        return Facts(groups=groups, words=words)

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

    def columns(self, chosen: IndexArray) -> Matrix:
        """Some ascending columns of the features and the decisions."""
        width = self.X.shape[1]
        X = take_columns(self.X, chosen[chosen < width])
        return _joined(X, self.decisions[:, chosen[chosen >= width] - width])

    def blocks(self, n_classes: int) -> Iterator["Queries"]:
        """The rows in order, few enough at a time that a score for each class takes 32 MB."""
        step = max(1, BLOCK_CELLS // n_classes)
        for start in range(0, len(self.decisions), step):
            block = Queries(self.X[start : start + step], self.decisions.shape[1])
            block.decisions[:] = self.decisions[start : start + step]
            yield block


def _joined(X: Matrix, labels: LabelArray) -> Matrix:
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(labels)], format="csr", dtype=np.float64)
    return np.hstack([X, labels])
