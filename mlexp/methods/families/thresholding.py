"""Wrappers that keep a classifier's scores, and make decisions from them by a rule of their own."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import note
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.families.base_learner import as_whole_step
from mlexp.methods.families.held_out import held_out, shared_fit, shared_prediction
from mlexp.methods.numerics.holdout import Folds, even_folds
from mlexp.methods.parameters import Flag, Learner, param, seed_param


class Thresholding(Classifier):
    """Fits `base` on all the training rows, as `base_`. In a run, all thresholds share that fit."""

    family = "thresholds"
    version = 2
    uses_known = True

    base: Any = param(None, Learner("br"), "the multi-label classifier that gives the scores")

    _is_seen = cast(Any, True)
    """For each label, whether it is ever positive in training. No other is predicted."""

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return "thresholds", params["base"].digest

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        """Learn the rule, after `base_` is fitted."""

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        raise NotImplementedError

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.base_ = shared_fit(self._new_base(), self._data_of(X, Y, levels))
        self._is_seen = Y.any(axis=0)
        self._learn(X, Y, levels)

    @property
    def objective_(self) -> Any:
        return self.base_.objective_

    def _predict(self, X: Matrix) -> Prediction:
        prediction = shared_prediction(self.base_, X)
        return prediction._replace(decisions=self._decide(prediction, X) & self._is_seen)

    def _midpoint(self) -> float | None:
        return (self.base_ if hasattr(self, "base_") else self._new_base())._midpoint()

    def _new_base(self) -> Classifier:
        return as_whole_step(Learner("br").default() if self.base is None else self.base)


class Block(NamedTuple):
    """Some training rows, scored by a model that has not seen them."""

    prediction: Prediction
    truth: BoolArray
    known: BoolArray


class Validated(Thresholding):
    """Learns its rule from blocks of the training rows, each scored by a fit on the others."""

    folds: int = param(3, Folds(), "number of blocks; 0 scores the training rows by the full model")
    shuffle: bool = param(True, Flag(), "draw the blocks at random; Mulan takes the rows in order")
    random_state: int | None = seed_param()

    def _blocks(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> list[Block]:
        """The blocks in which some label is known."""
        data = self._data_of(X, Y, levels)
        prediction, folds = self._held_out(data)
        known = np.ones(Y.shape, dtype=bool) if data.known is None else data.known
        return [
            Block(prediction.rows(rows), Y[rows] == 1, known[rows])
            for rows in folds
            if known[rows].any()
        ]

    def _held_out(self, data: TrainingData) -> tuple[Prediction, list[IndexArray]]:
        """Every row's scores, and the blocks. With no block to hold out, the full model's own."""
        rng = np.random.default_rng(self._value("random_state")) if self._value("shuffle") else None
        folds = even_folds(data, count := self._value("folds"), rng)
        if len(folds) < count:
            made = f"{len(folds)} blocks" if len(folds) > 1 else "no block to hold out"
            note(f"{self.name}: folds is {count}, but the training rows or groups give {made}.")
        if len(folds) == 1:
            return shared_prediction(self.base_, data.X), [np.arange(len(data.Y))]
        return held_out(self._new_base(), self.base_, data, folds), folds
