"""Classifiers that scale the features for themselves, and may score their own training rows."""

from typing import ClassVar

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.encoding import Encoder
from mlexp.methods.numerics.even_scale import EvenScale
from mlexp.methods.parameters import Flag, param, seed_param


class SelfScaling(Classifier):
    """The hooks get rows with no missing or nominal values, stored as their values suggest."""

    scores_itself: ClassVar[bool] = False
    """Whether `_learn` returns each row's scores by a model that has not seen it, nor its group."""

    scale: bool = param(True, Flag(), "standard scores for numbers, and TF-IDF for sparse counts")
    random_state: int | None = seed_param()

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> FloatArray | None:
        raise NotImplementedError

    def _probabilities(self, rows: Matrix) -> FloatArray:
        raise NotImplementedError

    def _scales(self) -> bool:
        return bool(self._value("scale"))

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._encode = (EvenScale if self._scales() else Encoder)(X, levels)
        rows = self._encode(X)
        data = self._data_of(X, Y, levels).with_features(rows, np.zeros(rows.shape[1], np.int64))
        scores = self._learn(data, np.random.default_rng(self._value("random_state")))
        if scores is not None and hasattr(self, "_held_out"):
            self._held_out.append(scores)

    def _fit_scoring(self, data: TrainingData) -> FloatArray:
        """Fit, and return those scores. The fitted model does not keep them."""
        self._held_out: list[FloatArray] = []
        self._fit_on(data)
        return np.asarray(self.__dict__.pop("_held_out")[0], dtype=np.float64)

    def _scores(self, X: Matrix) -> FloatArray:
        return np.asarray(self._probabilities(self._encode(X)), dtype=np.float64)
