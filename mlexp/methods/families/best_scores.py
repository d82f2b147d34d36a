"""Calibrates a classifier that gives each row's best scores alone, and tunes its decisions."""

import numpy as np
from scipy.special import expit, logit

from mlexp.core.arrays import FloatArray, Labels, Matrix
from mlexp.core.labels import label_counts
from mlexp.core.prediction import DECISION_THRESHOLD
from mlexp.methods.numerics.blending import LEAST, fit_logistic
from mlexp.methods.numerics.cut_measures import MEASURES
from mlexp.methods.numerics.decision_cuts import cut_for_precision
from mlexp.methods.numerics.matrices import row_of_cells, with_values


class BestScores:
    """Learns from held-out rows. A probability rises with its score, so a row keeps its order."""

    def __init__(
        self, scores: Matrix, truth: Labels, measure: str, precision: float | None
    ) -> None:
        rows = row_of_cells(scores)
        is_right = np.asarray(truth[rows, scores.indices]).ravel() == 1 if len(rows) else rows > 0
        self._weights = fit_logistic(_inputs(scores), is_right)
        values = self(scores).data
        self.cut = DECISION_THRESHOLD
        if precision is not None:
            self.cut = cut_for_precision(precision, values, is_right)
        elif measure != "hamming_loss" and is_right.any():
            average = MEASURES[measure].average
            units = {"example": rows, "macro": scores.indices, "micro": 0 * rows}[average]
            relevant = label_counts(truth if average == "macro" else truth.T)
            relevant = relevant.sum(keepdims=True) if average == "micro" else relevant

            def merit(cut: float) -> float:
                chosen = np.flatnonzero(values >= cut)
                right, predicted = (
                    np.bincount(units[chosen], w, len(relevant)) for w in (is_right[chosen], None)
                )
                figures = MEASURES[measure].of_counts(right, predicted, relevant, 1)
                return float(figures[(predicted + relevant > 0) | (average != "macro")].mean())

            self.cut = float(max(np.arange(99, 0, -1) / 100 * min(1, 2 * values.max()), key=merit))

    def __call__(self, scores: Matrix) -> Matrix:
        terms = (w * values for w, values in zip(self._weights, _inputs(scores), strict=False))
        return with_values(scores, expit(sum(terms) + self._weights[-1]))


def _inputs(scores: Matrix) -> list[FloatArray]:
    """Each score's log odds, and the logarithm of its row's sum."""
    rows, values = row_of_cells(scores), np.clip(scores.data, LEAST, 1)
    return [logit(0.999 * values), np.log(np.bincount(rows, values)[rows])]
