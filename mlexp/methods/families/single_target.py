"""Learners of one target with any number of classes. As a step, each fits a model per label."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Classifier
from mlexp.methods.base.overrides import bypasses_override
from mlexp.methods.families.base_learner import (
    BaseLearner,
    ClassModel,
    Cloning,
    TargetModel,
)
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.inputs import take_columns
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
        rows = self._encode(X)
        self.models_ = [self._model(self._encode, rows, y, 2) for y in Y.T]

    def _scores(self, X: Matrix) -> FloatArray:
        rows = self._encode(X)
        return np.column_stack([model.predict_proba(rows)[:, 1] for model in self.models_])

    def _as_learner(self) -> BaseLearner:
        return Cloning(self) if bypasses_override(type(self), "_as_learner") else Direct(self)


@dataclass
class Shares:
    """The classes' shares of the rows, where there is nothing to learn."""

    shares: FloatArray

    def predict_proba(self, rows: Matrix) -> FloatArray:
        return np.tile(self.shares, (rows.shape[0], 1))


@dataclass
class Encodings:
    """Encodes parts of the training rows, and the whole of them only once."""

    settings: SingleTarget
    training: Training

    def of(self, columns: IndexArray, rows: IndexArray | None) -> tuple[Encoding, Matrix]:
        X, levels = self.training.matrix, self.training.levels
        if rows is None and len(columns) == len(levels):
            return self._whole
        return self._encoded(take_columns(X if rows is None else X[rows], columns), levels[columns])

    @cached_property
    def _whole(self) -> tuple[Encoding, Matrix]:
        return self._encoded(self.training.matrix, self.training.levels)

    def _encoded(self, X: Matrix, levels: IndexArray) -> tuple[Encoding, Matrix]:
        encoding = self.settings._encoding(X, levels)
        return encoding, encoding(X)


@dataclass
class Direct:
    """A `SingleTarget` as a base learner. It takes many classes as they are."""

    settings: SingleTarget

    def prepare(self, training: Training) -> Encodings:
        return Encodings(self.settings, training)

    def fit_target(
        self,
        prepared: Encodings,
        y: IndexArray,
        columns: IndexArray,
        rows: IndexArray | None = None,
        n_classes: int | None = None,
    ) -> TargetModel:
        if not len(columns):
            return Cloning(self.settings).fit_target(prepared.training, y, columns, rows, n_classes)
        y = y if rows is None else y[rows]
        encoding, X = prepared.of(columns, rows)
        if n_classes is None:
            return OneLabel(encoding, self.settings._model(encoding, X, y, 2), columns)
        seen, y = np.unique(y, return_inverse=True)
        model = self.settings._model(encoding, X, y, len(seen))
        return ClassModel(ManyClasses(encoding, model), columns, seen, n_classes)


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
