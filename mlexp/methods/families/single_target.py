"""Learners of one target with any number of classes. As a step, each fits a model per label."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.base.overrides import bypasses_override
from mlexp.methods.families.base_learner import BaseLearner, ClassModel, Cloning, Prior, TargetModel
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.score_scales import best_class


class Encoding(Protocol):
    width: int

    def __call__(self, X: Matrix) -> Matrix: ...


class Model(Protocol):
    def predict_proba(self, rows: Matrix) -> FloatArray:
        """Encoded rows by classes."""


class SingleTarget(Classifier):
    """Given several labels it fits a model for each, all on one encoding of the features."""

    family = "base learners"
    _smooths: ClassVar[bool] = False
    """Whether it learns even from one class, or from no feature."""

    def _encoding(self, X: Matrix, levels: IndexArray) -> Encoding:
        raise NotImplementedError

    def _learn(self, encoding: Any, rows: Matrix, y: IndexArray, n_classes: int) -> Model:
        """Unless it `_smooths`, every class occurs in y and `rows` has a column."""
        raise NotImplementedError

    def _model(self, encoding: Encoding, rows: Matrix, y: IndexArray, n_classes: int) -> Model:
        if self._smooths or (encoding.width and y.min() < y.max()):
            return self._learn(encoding, rows, y.astype(np.int64), n_classes)
        return Shares(np.bincount(y, minlength=n_classes) / len(y))

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._encode = self._encoding(X, levels)
        known, unknown = self._fit_data.known, self._fit_data.unknown
        if not self.uses_known:
            known = None if unknown is None else ~unknown
        self.models_ = self._label_models(self._encode(X), Y, known)

    def _takes_unknown(self) -> bool:
        return True

    def _label_models(self, rows: Matrix, Y: LabelArray, known: BoolArray | None) -> list[Model]:
        if known is None:
            return [self._model(self._encode, rows, y, 2) for y in Y.T]
        return [
            self._model(self._encode, rows[own], y[own], 2) if own.any() else Shares(np.eye(2)[0])
            for y, own in zip(Y.T, known.T, strict=True)
        ]

    def _scores(self, X: Matrix) -> FloatArray:
        rows = self._encode(X)
        return np.column_stack([model.predict_proba(rows)[:, 1] for model in self.models_])

    def _as_learner(self, training: Training) -> BaseLearner:
        kind = Cloning if bypasses_override(type(self), "_as_learner") else Direct
        return kind(self, training)


@dataclass
class Shares:
    """The classes' shares of the rows, where there is nothing to learn."""

    shares: FloatArray

    def predict_proba(self, rows: Matrix) -> FloatArray:
        return np.tile(self.shares, (rows.shape[0], 1))


@dataclass
class Direct:
    """A `SingleTarget` as a base learner. It takes many classes as they are."""

    settings: SingleTarget
    training: Training

    def fit_label(self, y: IndexArray, columns: IndexArray, rows: IndexArray | None) -> TargetModel:
        y = y if rows is None else y[rows]
        if not len(columns):
            return Prior(float(y.mean()))
        if rows is None and len(columns) == len(self.training.levels):
            encoding, X = self._whole
        else:
            encoding, X = self._encoded(self.training.joined.take(rows, columns))
        return OneLabel(encoding, self.settings._model(encoding, X, y, 2), columns)

    def fit_classes(self, y: IndexArray, n_classes: int) -> TargetModel:
        encoding, X = self._whole
        seen, y = np.unique(y, return_inverse=True)
        model = ManyClasses(encoding, self.settings._model(encoding, X, y, len(seen)))
        return ClassModel(model, self.training.features, seen, n_classes)

    @cached_property
    def _whole(self) -> tuple[Encoding, Matrix]:
        return self._encoded(self.training.joined)

    def _encoded(self, data: TrainingData) -> tuple[Encoding, Matrix]:
        encoding = self.settings._encoding(data.X, data.levels)
        return encoding, encoding(data.X)


@dataclass
class OneLabel:
    encoding: Encoding
    model: Model
    columns: IndexArray

    def predict(self, queries: Queries) -> Prediction:
        rows = self.encoding(queries.columns(self.columns))
        return thresholded(self.model.predict_proba(rows)[:, 1])


@dataclass
class ManyClasses:
    encoding: Encoding
    model: Model

    def _prediction(self, X: Matrix) -> Prediction:
        return best_class(self.model.predict_proba(self.encoding(X)))
