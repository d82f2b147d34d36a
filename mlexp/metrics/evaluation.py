"""What a metric is computed from."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, LabelArray
from mlexp.core.prediction import Prediction

Result = TypeVar("Result")


class Evaluation:
    """The true labels of some rows, and a prediction for them."""

    def __init__(self, truth: LabelArray, prediction: Prediction) -> None:
        self.prediction = prediction
        self.truth: LabelArray = np.ascontiguousarray(truth, np.int8)
        self.scores: FloatArray = np.ascontiguousarray(prediction.scores, np.float64)
        self.decisions: BoolArray = np.asarray(prediction.decisions, bool)
        if (
            self.truth.ndim != 2
            or not self.truth.shape == self.scores.shape == self.decisions.shape
        ):
            raise ValueError(
                f"the scores have shape {self.scores.shape}, but the labels {self.truth.shape}"
            )
        if np.isnan(self.scores).any():
            raise ValueError("a score is NaN")
        self._results: dict[tuple[Any, ...], Any] = {}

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
