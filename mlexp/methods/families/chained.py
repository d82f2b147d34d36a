"""How a chain of steps is fitted and applied; and a chain as one classifier."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.core.spec import CHAIN
from mlexp.methods.base import Classifier, Method, TrainingData
from mlexp.methods.base.texts import reading
from mlexp.methods.families.base_learner import has_own_decisions
from mlexp.methods.inputs import as_matrix
from mlexp.methods.resampler import Resampler


def fit_chain(steps: Sequence[Any], data: TrainingData) -> None:
    """Fit each step on what the one before gives. A step may be a plain scikit-learn estimator."""
    for step in steps[:-1]:
        if isinstance(step, Method):
            data = passed_on(step._fit_on(data), data)
        else:
            data = data.with_features(step.fit_transform(data.X, data.Y), None)
    if isinstance(last := steps[-1], Method):
        last._fit_on(data)
    else:
        last.fit(data.X, data.Y)


def passed_on(step: Any, data: TrainingData) -> TrainingData:
    """What the step after a fitted transformer learns from."""
    if isinstance(step, Resampler):
        return data if data.Y is None else step._resampled(data)
    with reading(data.texts):
        return data.with_features(step.transform(data.X), step.levels_out_, step._columns_out())


def predict_chain(steps: Sequence[Any], X: Matrix) -> Prediction:
    for step in steps[:-1]:
        X = as_matrix(step.transform(X))
    prediction: Prediction = steps[-1]._prediction(X)
    return prediction


class Chained(Classifier):
    """Fits copies of `steps` in turn, as `steps_`. The last is a classifier."""

    name = CHAIN
    uses_known = takes_sparse_labels = True

    steps: Any = ()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.steps_ = [clone(step) for step in self.steps]
        fit_chain(self.steps_, self._data_of(X, Y, levels))

    def _predict(self, X: Matrix) -> Prediction:
        return predict_chain(self.steps_, X)

    def _midpoint(self) -> float | None:
        last: Classifier = getattr(self, "steps_", self.steps)[-1]
        return last._midpoint()

    def _has_own_decisions(self) -> bool:
        return has_own_decisions(self.steps[-1])
