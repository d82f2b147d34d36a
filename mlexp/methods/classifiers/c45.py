"""C4.5, as Weka's J48."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.kernels.rows import as_rows
from mlexp.kernels.sorted_table import SortedTable, sort_table, take_rows
from mlexp.kernels.tree.class_growing import grow_classes
from mlexp.kernels.tree.class_pruning import prune_classes_fractional, prune_classes_whole
from mlexp.kernels.tree.class_scores import Leaves, count_leaves, score_classes
from mlexp.kernels.tree.growing import grow
from mlexp.kernels.tree.pruning import Pruning, prune_fractional, prune_whole
from mlexp.kernels.tree.routing import SLACK, Tree, score
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.families.base_learner import BaseLearner, Cloning, TargetModel, best_class
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.overrides import bypasses_override
from mlexp.methods.parameters import Number, Whole, param

MANY_VALUES = 0.3
"""A nominal feature with this many values per row stays out of the average gain."""


class C45(Classifier):
    """The C4.5 decision tree, to the rules of Weka's J48.

    Splits on gain ratio, with a branch for each nominal value and fractional rows for missing
    values, then prunes with subtree raising. Given several labels it grows a tree for each.
    """

    name = "c45"
    aliases = ("j48",)
    family = "base learners"
    grade = Grade.VERIFIED
    citation = Citation(("Quinlan, J. Ross",), 1993, "C4.5: Programs for Machine Learning")

    confidence: float = param(0.25, Number(above=0, most=0.5), "lower values prune more")
    min_leaf: int = param(2, Whole(1), "a split needs two branches with at least this many rows")

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        table, columns = sort_table(X, levels), np.arange(len(levels))
        self.trees_ = [self._grow(table, y, columns) for y in Y.T]

    def _grow(self, table: SortedTable, y: IndexArray, columns: IndexArray) -> Tree:
        """The pruned tree for one label, on some columns of a table that all labels share."""
        y, columns = np.array(y, dtype=np.int8), np.array(columns, dtype=np.int64)
        grown = grow(table, y, columns, _averaged(table, columns), self._value("min_leaf"))
        prune = prune_fractional if table.has_missing else prune_whole
        return prune(table, y, grown, self._pruning()).copy()

    def _grow_classes(
        self, table: SortedTable, y: IndexArray, columns: IndexArray, n_classes: int
    ) -> "ClassTree":
        y, columns = np.array(y, dtype=np.int64), np.array(columns, dtype=np.int64)
        if y.min() < 0 or y.max() >= n_classes:  # the kernels check no bounds
            raise ValueError(f"Classes must be counted from 0 to {n_classes - 1}.")
        averaged = _averaged(table, columns)
        grown = grow_classes(table, y, n_classes, columns, averaged, self._value("min_leaf"))
        prune = prune_classes_fractional if table.has_missing else prune_classes_whole
        tree = prune(table, y, n_classes, grown, self._pruning()).copy()
        return ClassTree(tree, count_leaves(table, y, n_classes, tree), n_classes)

    def _pruning(self) -> Pruning:
        confidence = self._value("confidence")
        return Pruning(confidence, NormalDist().inv_cdf(1 - confidence))

    def _scores(self, X: Matrix) -> FloatArray:
        rows, no_labels = as_rows(X), np.empty((X.shape[0], 0), dtype=np.int8)
        return np.column_stack([score(each, rows, no_labels) for each in self.trees_])

    def _as_learner(self) -> BaseLearner:
        return Cloning(self) if bypasses_override(type(self), "_as_learner") else SharedSort(self)


@dataclass
class SharedSort:
    """C4.5 as a base learner: one sort serves every target, and every subset of the rows."""

    settings: C45

    def prepare(self, training: Training) -> SortedTable:
        return training.table

    def fit_target(
        self,
        prepared: SortedTable,
        y: IndexArray,
        columns: IndexArray,
        rows: IndexArray | None = None,
        n_classes: int | None = None,
    ) -> TargetModel:
        table, y = (prepared, y) if rows is None else (take_rows(prepared, rows), y[rows])
        if n_classes is not None:
            return self.settings._grow_classes(table, y, columns, n_classes)
        return LabelTree(self.settings._grow(table, y, columns))


@dataclass
class LabelTree:
    tree: Tree

    def predict(self, queries: Queries) -> Prediction:
        return thresholded(score(self.tree, queries.rows, queries.decisions))


@dataclass
class ClassTree:
    tree: Tree
    leaves: Leaves
    n_classes: int

    def predict(self, queries: Queries) -> Prediction:
        return best_class(
            score_classes(self.tree, self.leaves, self.n_classes, queries.rows, queries.decisions)
        )


def _averaged(table: SortedTable, columns: IndexArray) -> BoolArray:
    averaged: BoolArray = MANY_VALUES * (len(table.xlogx) - 1) - table.levels[columns] > SLACK
    return averaged | (not averaged.any())
