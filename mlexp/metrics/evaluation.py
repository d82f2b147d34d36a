"""What a metric is computed from."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray
from mlexp.core.prediction import Prediction

Result = TypeVar("Result")


class Evaluation:
    """The true labels of some rows, and a prediction for them.

    A cell that is not `known` counts in no metric. Here it is irrelevant, undecided and ranked
    last, and a row of such cells is left out.
    """

    def __init__(
        self, truth: LabelArray, prediction: Prediction, known: BoolArray | None = None
    ) -> None:
        self.given = truth, prediction, known
        self.truth: LabelArray = np.ascontiguousarray(truth, np.int8)
        self.scores: FloatArray = np.ascontiguousarray(prediction.scores, np.float64)
        self.decisions: BoolArray = np.asarray(prediction.decisions, bool)
        shape = self.truth.shape
        if len(shape) != 2 or not shape == self.scores.shape == self.decisions.shape:
            raise ValueError(f"the scores have shape {self.scores.shape}, but the labels {shape}")
        if np.isnan(self.scores).any():
            raise ValueError("a score is NaN")
        self.known: BoolArray | None = None
        self.labels_by_row = np.full(shape[0], shape[1])
        """How many labels are known in each row."""
        if known is not None and not known.all():
            self._leave_out_unknown(known)
        self._results: dict[tuple[Any, ...], Any] = {}

    def _leave_out_unknown(self, known: BoolArray) -> None:
        rows = known.any(axis=1)
        self.known = known = known[rows]
        self.truth = self.truth[rows] * known
        self.decisions = self.decisions[rows] & known
        lowest = np.finfo(np.float64).min
        self.scores = np.where(known, np.maximum(self.scores[rows], lowest), -np.inf)
        self.labels_by_row = known.sum(axis=1)

    @property
    def rows_by_label(self) -> IndexArray:
        """In how many rows each label is known."""
        n_rows, n_labels = self.truth.shape
        return np.full(n_labels, n_rows) if self.known is None else self.known.sum(axis=0)

    def cells(self, label: int | None = None) -> tuple[LabelArray, FloatArray]:
        """The truth and the scores of the known cells, flat: all of them, or one label's."""
        where = np.s_[:, :] if label is None else np.s_[:, label]
        truth, scores = self.truth[where], self.scores[where]
        if self.known is None:
            return truth.ravel(), scores.ravel()
        return truth[self.known[where]], scores[self.known[where]]

    def shared(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """`work(self, *arguments)`, computed once for all the metrics that need it."""
        key = work, *arguments
        if key not in self._results:
            self._results[key] = work(self, *arguments)
        result: Result = self._results[key]
        return result


def ratio(top: Any, bottom: Any, if_empty: float) -> FloatArray:
    quotient: FloatArray = np.full(len(top), float(if_empty))
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def mean(values: FloatArray | BoolArray) -> float:
    """NaN if there is nothing to average."""
    return float(values.mean()) if len(values) else float("nan")
