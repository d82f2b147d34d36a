"""What a metric is computed from."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Labels, Matrix
from mlexp.core.labels import as_dense, as_sparse, is_sparse, label_counts
from mlexp.core.prediction import Prediction, cells_at, unpacked_rows

Result = TypeVar("Result")


class Training(NamedTuple):
    """How many rows a method learnt from, and how many of them have each label."""

    rows: int
    positives: IndexArray

    @classmethod
    def of(cls, Y: Labels) -> "Training":
        return cls(Y.shape[0], label_counts(Y))


class Evaluation:
    """The true labels of some rows, and a prediction for them.

    A cell that is not `known` counts in no metric. Here it is irrelevant, undecided and ranked
    last, and a row of such cells is left out.

    `truth`, `scores` and `labels` are arrays with a column for each score that a row keeps.
    `relevant` and `decisions` cover all the labels, and are sparse if the prediction `is_cut`.
    """

    def __init__(
        self,
        truth: Labels,
        prediction: Prediction,
        known: BoolArray | None = None,
        training: Training | None = None,
        parents: Matrix | None = None,
    ) -> None:
        self.training, self.parents, self.is_cut = training, parents, is_sparse(prediction.scores)
        shape = np.shape(truth)
        if len(shape) != 2 or not shape == np.shape(prediction[0]) == np.shape(prediction[1]):
            raise ValueError(f"the scores have shape {prediction[0].shape}, but the labels {shape}")
        self.labels, scores = unpacked_rows(prediction.scores)
        self.scores: FloatArray = np.ascontiguousarray(scores, np.float64)
        if self.is_cut:
            self.relevant, self.decisions = as_sparse(truth), as_sparse(prediction.decisions)
            self.truth: LabelArray = cells_at(self.relevant, self.labels) * (scores > -np.inf)
        else:
            self.relevant = self.truth = np.ascontiguousarray(as_dense(truth), np.int8)
            self.decisions = np.asarray(prediction.decisions, bool)
        self.given = self.relevant, prediction, known
        if np.isnan(self.scores).any():
            raise ValueError("a score is NaN")
        self.known: BoolArray | None = None
        self.labels_by_row = np.full(shape[0], shape[1])
        """How many labels are known in each row."""
        if known is not None and not known.all():
            self._leave_out_unknown(known)
        self._results: dict[tuple[Any, ...], Any] = {}

    def _leave_out_unknown(self, known: BoolArray) -> None:
        assert not self.is_cut
        rows = known.any(axis=1)
        self.known = known = known[rows]
        self.relevant = self.truth = self.truth[rows] * known
        self.decisions, self.labels = self.decisions[rows] & known, self.labels[: len(known)]
        lowest = np.finfo(np.float64).min
        self.scores = np.where(known, np.maximum(self.scores[rows], lowest), -np.inf)
        self.labels_by_row = known.sum(axis=1)

    @property
    def relevant_by_row(self) -> IndexArray:
        return label_counts(self.relevant.T)

    @property
    def rows_by_label(self) -> IndexArray:
        """In how many rows each label is known."""
        n_rows, n_labels = self.relevant.shape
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
