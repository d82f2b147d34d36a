"""RCut: the same number of labels for every row."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError, note
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.classifiers.pcut import PCut
from mlexp.methods.families.thresholding import Validated
from mlexp.methods.numerics.cut_measures import MEASURES, MeasureName, label_ranks
from mlexp.methods.numerics.label_counts import labels_by_row
from mlexp.methods.parameters import Either, Nothing, Whole, param


class RCut(Validated):
    """Predicts the same number of best labels for every row.

    That is `n_labels`, or the number that is best by `measure` on the blocks, or else the training
    rows' mean number, rounded, which may be 0. Of labels with equal scores the later comes first.
    A fitted model has `n_labels_`.
    """

    name = "rcut"
    grade = Grade.VERIFIED
    citation = PCut.citation

    n_labels: int | None = param(None, Either(Whole(0), Nothing()), "fixes the number of labels")
    measure: str | None = param(
        None, Either(MeasureName(), Nothing()), "the metric that chooses the number"
    )

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        if params["n_labels"] is not None and params["measure"] is not None:
            raise ConfigError("rcut: n_labels and measure both set the number. Remove one.")

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.check_data(self.get_params(deep=False), DataShape(len(Y), None, Y.shape[1]))
        count, name, n_labels = self._value("n_labels"), self._value("measure"), Y.shape[1]
        if name is not None:
            measure, totals = MEASURES[name], np.zeros(n_labels + 1)
            for prediction, truth, known in self._blocks(X, Y, levels):
                entries = label_ranks(prediction.scores) + 1
                totals += measure.along(entries, n_labels + 1, truth, known)
            count = measure.best(totals)
        elif count is None:
            count = math.floor(labels_by_row(Y, self._fit_data.known).mean() + 0.5)
        elif count > n_labels:
            note(f"rcut: n_labels is {count}, but there are {n_labels}; all are predicted.")
        self.n_labels_: int = min(count, n_labels)

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        return label_ranks(prediction.scores) < self.n_labels_
