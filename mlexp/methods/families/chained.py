"""A chain of steps as one classifier, to serve as a member or a base."""

from typing import Any

import numpy as np
from sklearn.base import clone

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.core.spec import CHAIN
from mlexp.methods.base import Classifier
from mlexp.methods.families.base_learner import has_own_decisions
from mlexp.methods.inputs import as_matrix
from mlexp.methods.selector import Selector


class Chained(Classifier):
    """Fits copies of `steps` in turn, as `steps_`. The last is a classifier."""

    name = CHAIN
    uses_known = True

    steps: Any = ()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data = self._data_of(X, Y, levels)
        self.steps_ = [clone(step) for step in self.steps]
        for step in self.steps_[:-1]:
            X = as_matrix(step._fit_on(data).transform(data.X))
            origin = of_kept_columns(step, np.arange(data.X.shape[1]))
            data = data.with_features(X, step.levels_out_, origin)
        self.steps_[-1]._fit_on(data)

    def _predict(self, X: Matrix) -> Prediction:
        for step in self.steps_[:-1]:
            X = as_matrix(step.transform(X))
        prediction: Prediction = self.steps_[-1]._prediction(X)
        return prediction

    def _midpoint(self) -> float | None:
        last: Classifier = getattr(self, "steps_", self.steps)[-1]
        return last._midpoint()

    def _has_own_decisions(self) -> bool:
        return has_own_decisions(self.steps[-1])


def of_kept_columns(step: Any, values: np.ndarray) -> np.ndarray | None:
    """Of a value for each input column, those that follow its output. None after a projection."""
    if isinstance(step, Selector):
        return values.take(np.sort(step.selected_))
    if hasattr(step, "columns_kept_"):
        return values.take(step.columns_kept_)
    return values if step.role == "preprocessing" and len(step.levels_out_) == len(values) else None
