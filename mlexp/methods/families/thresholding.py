"""Wrappers that keep a classifier's scores, and make decisions from them by a rule of their own."""

import pickle
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import joblib
import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import note
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.base.shared_work import Result, once
from mlexp.methods.families.base_learner import as_whole_step
from mlexp.methods.numerics.holdout import Folds, cut_parts, random_parts
from mlexp.methods.numerics.score_scales import on_scale
from mlexp.methods.parameters import Flag, Learner, param, seed_param
from mlexp.user_code import module_state


class Thresholding(Classifier):
    """Fits `base` on all the training rows, as `base_`. In a run, all thresholds share that fit."""

    family = "thresholds"
    uses_known = True

    base: Any = param(None, Learner("br"), "the multi-label classifier that gives the scores")

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return "thresholds", params["base"].digest

    def _learn(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        """Learn the rule, after `base_` is fitted."""

    def _decide(self, prediction: Prediction, X: Matrix) -> BoolArray:
        raise NotImplementedError

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        base, data = self._new_base(), self._data_of(X, Y, levels)
        self.base_: Classifier = _shared(
            ("base", _fingerprint(base, levels, data.facts)), [X, Y], lambda: base._fit_on(data)
        )
        self._learn(X, Y, levels)

    @property
    def objective_(self) -> Any:
        return self.base_.objective_

    def _predict(self, X: Matrix) -> Prediction:
        prediction = self._base_prediction(X)
        return prediction._replace(decisions=self._decide(prediction, X))

    def _midpoint(self) -> float | None:
        return (self.base_ if hasattr(self, "base_") else self._new_base())._midpoint()

    def _base_prediction(self, X: Matrix) -> Prediction:
        return _shared("prediction", [self.base_, X], lambda: self.base_._prediction(X))

    def _new_base(self) -> Classifier:
        return as_whole_step(Learner("br").default() if self.base is None else self.base)


class Block(NamedTuple):
    """Some training rows, scored by a model that has not seen them."""

    rows: IndexArray
    prediction: Prediction
    truth: BoolArray
    known: BoolArray


class Validated(Thresholding):
    """Learns its rule from blocks of the training rows, each scored by a fit on the others."""

    folds: int = param(3, Folds(), "number of blocks; 0 scores the training rows by the full model")
    shuffle: bool = param(
        False, Flag(), "draw the blocks at random; needed if the rows are sorted by label"
    )
    random_state: int | None = seed_param()

    def _blocks(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> list[Block]:
        """The blocks in which some label is known."""
        data = self._data_of(X, Y, levels)
        parts, known = self._parts(len(Y), data.groups), data.known
        if len(parts) == 1:
            parts, predictions = [np.arange(len(Y))], [self._base_prediction(X)]
        else:
            predictions = _shared(
                ("blocks", _fingerprint(parts)),
                [self.base_],
                lambda: [self._held_out(data, rows) for rows in parts],
            )
        known = np.ones(Y.shape, dtype=bool) if known is None else known
        return [
            Block(rows, on_scale(prediction, self._midpoint()), Y[rows] == 1, known[rows])
            for rows, prediction in zip(parts, predictions, strict=True)
            if known[rows].any()
        ]

    def _parts(self, n_rows: int, groups: IndexArray | None) -> list[IndexArray]:
        folds = self._value("folds")
        count = max(1, min(folds, n_rows))
        if self._value("shuffle"):
            rng = np.random.default_rng(self._value("random_state"))
            parts = random_parts(n_rows, count, rng, groups)
        else:
            parts = cut_parts(np.arange(n_rows), count, groups)
        if len(parts) < folds:
            made = f"{len(parts)} blocks" if len(parts) > 1 else "no block to hold out"
            note(f"{self.name}: folds is {folds}, but the training rows or groups give {made}.")
        return parts

    def _held_out(self, data: TrainingData, rows: IndexArray) -> Prediction:
        rest = np.setdiff1d(np.arange(len(data.Y)), rows)
        return self._new_base()._fit_on(data.take(rest))._prediction(data.X[rows])


def _shared(name: Hashable, inputs: list[Any], compute: Callable[[], Result]) -> Result:
    """A user's base may draw from the global generators. Later draws must not show who ran it."""
    with module_state.rewound():
        return once(name, inputs, compute)


def _fingerprint(*values: Any) -> str:
    """Equal for equal values. What cannot be pickled equals nothing, and so is never shared."""
    try:
        return str(joblib.hash(values))
    except (pickle.PicklingError, TypeError, AttributeError):
        return str(np.random.SeedSequence().entropy)
