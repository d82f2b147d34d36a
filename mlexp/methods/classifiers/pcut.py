"""PCut: a threshold that makes the predictions as densely labelled as the training rows."""

import math

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction
from mlexp.methods.base import Grade
from mlexp.methods.families.thresholding import Validated
from mlexp.methods.numerics.label_counts import label_shares, labels_by_row
from mlexp.methods.numerics.score_scales import CERTAIN
from mlexp.methods.parameters import Flag, param

LEAST_PROBABILITY = 1e-5


class PCut(Validated):
    """Cuts the scores so that the rows get as many labels as the training rows.

    This is MEKA's PCut1, or with `per_label` its PCutL. There the cut depends on the scores of all
    the rows in a call. With `fixed`, which `mlexp train` always sets, it is found once on held-out
    training rows. Tied scores can put far more labels over it.
    """

    name = "pcut"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Yang, Yiming",),
        2001,
        "A study of thresholding strategies for text categorization",
        booktitle="ACM SIGIR Conference on Research and Development in Information Retrieval",
    )
    choices = (
        "A single score is cut at 0.5.",
        "A label that is due to one row is cut between its top two scores. MEKA halves only one.",
        "Scores that are not probabilities are cut as they are, without MEKA's floor of 1e-5.",
    )

    per_label: bool = param(False, Flag(), "a threshold for each label, from its own frequency")
    fixed: bool = param(False, Flag(), "learn the cut, so that no row's labels depend on another")

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.shares_ = label_shares(Y, self._fit_data.known)
        self.cardinality_ = float(labels_by_row(Y, self._fit_data.known).mean())
        if self._value("fixed"):
            self.thresholds_ = self._cuts(self._held_out(self._data_of(X, Y, levels))[0])

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        cuts = self.thresholds_ if self._value("fixed") else self._cuts(prediction)
        decisions: BoolArray = prediction.scores >= cuts
        return decisions

    def _cuts(self, prediction: Prediction) -> FloatArray:
        scores, _, midpoint = prediction
        if not self._value("per_label"):
            return np.array([_cut(scores, self.cardinality_, midpoint)])
        columns = zip(scores.T, self.shares_, strict=True)
        return np.array([_cut(column[:, None], share, midpoint) for column, share in columns])


def _cut(scores: FloatArray, labels_per_row: float, midpoint: float | None) -> float:
    values, (n_rows, n_labels) = np.sort(scores, axis=None), scores.shape
    if len(values) == 1:
        return DECISION_THRESHOLD if midpoint is None else midpoint
    floor, ceiling = (LEAST_PROBABILITY, 1.0) if midpoint is None else (-CERTAIN / 2, CERTAIN)
    place = len(values) - math.floor(labels_per_row * n_rows + 0.5)
    if place < len(values) - 1:
        above = place + 1 if n_labels == 1 else max(place + 1, n_rows - 1)
        return float(max((values[place] + values[above]) / 2, floor))
    between_top_two = float(values[-2] + values[-1]) / 2
    if n_labels > 1:
        return max(between_top_two, floor)
    return ceiling if place == len(values) else between_top_two
