"""C4.5, as Weka's J48."""

from copy import copy
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import note
from mlexp.kernels.rows import as_rows
from mlexp.kernels.tree.fitting import Rules, TreeFit
from mlexp.kernels.tree.pruning_rules import Pruning
from mlexp.kernels.tree.routing import EXACT, SLACK, Tree
from mlexp.kernels.tree.scoring import Leaves, score, score_classes
from mlexp.methods.base import Classifier, Grade, TrainingData
from mlexp.methods.base.overrides import bypasses_override
from mlexp.methods.families.base_learner import BaseLearner, Cloning
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.score_scales import best_class
from mlexp.methods.parameters import Number, OneOf, Whole, param


class C45(Classifier):
    """The C4.5 decision tree, to the rules of Weka's J48.

    Splits on gain ratio, with a branch for each nominal value and fractional rows for missing
    values, then prunes with subtree raising. Given several labels it grows a tree for each.
    It cuts only between values more than 1e-5 apart, and warns of features too small for that.
    """

    name = "c45"
    family = "base learners"
    grade = Grade.VERIFIED
    citation = Citation(("Quinlan, J. Ross",), 1993, "C4.5: Programs for Machine Learning")

    confidence: float = param(0.25, Number(above=0, most=0.5), "lower values prune more")
    min_leaf: int = param(2, Whole(1), "a split needs two branches with at least this many rows")
    compare: str = param(
        "auto",
        OneOf("auto", "exact", "slack"),
        "how a value meets a threshold: exact, as in Weka 3.9, or with Weka 3.6's slack of 1e-6; "
        "auto is exact under the label-set and pairwise methods (`homer` only over `br`), and "
        "else slack",
        omit_default=True,
    )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        training = Training(TrainingData(X, Y, levels))
        learner = SharedSort(self._rules(), training)
        self.trees_ = [learner.fit_label(y, training.features, None).tree for y in Y.T]

    def _rules(self) -> Rules:
        confidence = self._value("confidence")
        pruning = Pruning(confidence, NormalDist().inv_cdf(1 - confidence))
        slack = EXACT if self._value("compare") == "exact" else SLACK
        return Rules(self._value("min_leaf"), slack, pruning)

    def _scores(self, X: Matrix) -> FloatArray:
        rows, no_labels = as_rows(X), np.empty((X.shape[0], 0), dtype=np.int8)
        slack = self._rules().slack
        return np.column_stack([score(each, slack, rows, no_labels) for each in self.trees_])

    def _as_in_mulan(self) -> "C45":
        tree = copy(self)
        tree.compare = "exact" if self._value("compare") == "auto" else self.compare
        return tree

    def _as_learner(self, training: Training) -> BaseLearner:
        is_plain = not bypasses_override(type(self), "_as_learner")
        return SharedSort(self._rules(), training) if is_plain else Cloning(self, training)


class SharedSort:
    """C4.5 as a base learner: one sort serves every target, and every subset of the rows."""

    def __init__(self, rules: Rules, training: Training) -> None:
        self._rules, self._places, self._features = rules, training.places, training.features
        self._table = (training.whole or training).table
        if self._table.has_blurred:
            note(
                "c45 cuts only between values more than 1e-5 apart, as Weka does, and some "
                "features' values are nearly all closer than that, so it can hardly use them. "
                "Rescale them: put standardize before this step, or with very many rows discretize."
            )

    def fit_label(self, y: IndexArray, columns: IndexArray, rows: IndexArray | None) -> "LabelTree":
        places, y = (self._places, y) if rows is None else (self._places[rows], y[rows])
        fit = TreeFit(self._table, places, y, 2, columns, self._rules)
        return LabelTree(fit.for_label(), self._rules.slack)

    def fit_classes(self, y: IndexArray, n_classes: int) -> "ClassTree":
        fit = TreeFit(self._table, self._places, y, n_classes, self._features, self._rules)
        return ClassTree(*fit.for_classes(), n_classes, self._rules.slack)


@dataclass
class LabelTree:
    tree: Tree
    slack: float = SLACK

    def predict(self, queries: Queries) -> Prediction:
        return thresholded(score(self.tree, self.slack, queries.rows, queries.decisions))


@dataclass
class ClassTree:
    tree: Tree
    leaves: Leaves
    n_classes: int
    slack: float

    def predict(self, queries: Queries) -> Prediction:
        rows, decisions = queries.rows, queries.decisions
        return best_class(
            score_classes(self.tree, self.leaves, self.n_classes, self.slack, rows, decisions)
        )
