"""The label-set family: each distinct set of some labels is a class of one base model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_expit, softmax

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError, note
from mlexp.methods.base import Classifier, DataShape
from mlexp.methods.families.base_learner import TargetModel, as_in_mulan, as_learner
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.arithmetic import rounded
from mlexp.methods.numerics.prediction_rows import stacked
from mlexp.methods.parameters import (
    Check,
    Either,
    Learner,
    Nothing,
    OneOf,
    Whole,
    param,
    seed_param,
)
from mlexp.methods.ties import TIE


def distinct_sets(Y: LabelArray) -> tuple[BoolArray, IndexArray]:
    """The label sets, ordered as bit strings with label 0 first, and each row's place in them."""
    packed = np.ascontiguousarray(np.packbits(Y, axis=1))
    keys = packed if packed.shape[1] == 1 else packed.view(f"V{packed.shape[1]}")
    _, first, classes = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    return Y[first].astype(bool), classes


@dataclass
class SetModel:
    """A base model whose classes are label sets."""

    model: TargetModel
    sets: BoolArray
    """Classes by labels."""
    seed: int | None
    """For the draw among tied sets; None takes the first."""

    def decide(self, queries: Queries) -> BoolArray:
        """Each row's most probable set."""
        blocks = queries.blocks(len(self.sets))
        return np.vstack([self.sets[self._winners(self.model.predict(b), b)] for b in blocks])

    def predict(self, queries: Queries, scores: str) -> Prediction:
        return stacked([self._predict_block(b, scores) for b in queries.blocks(len(self.sets))])

    def _predict_block(self, queries: Queries, scores: str) -> Prediction:
        by_class = self.model.predict(queries)
        winners, shares = self._winners(by_class, queries), _shares(by_class)
        decisions = self.sets[winners]
        if scores == "winner":
            share = np.take_along_axis(shares, winners[:, None], axis=1)
            by_label = np.where(decisions, share, 1 - share)
        else:
            # A tree leaves most classes at 0, and thousands of sets hold few labels each.
            by_label = (sparse.csr_matrix(shares) @ sparse.csr_matrix(self.sets)).toarray()
        return Prediction(np.clip(rounded(by_label), 0, 1), decisions)

    def _winners(self, by_class: Prediction, queries: Queries) -> IndexArray:
        is_top = by_class.scores >= by_class.scores.max(axis=1, keepdims=True) - TIE
        # A base with a `predict` of its own may decide for another class than its highest.
        obeys_scores = (is_top & by_class.decisions).any(axis=1, keepdims=True)
        rows, candidates = np.nonzero(np.where(obeys_scores, is_top, by_class.decisions))
        counts = np.bincount(rows)
        chosen = np.cumsum(counts) - counts
        if self.seed is not None and counts.max() > 1:
            chosen += (queries.draws(self.seed) * counts).astype(np.int64)
        winners: IndexArray = candidates[chosen]
        return winners


def _shares(by_class: Prediction) -> FloatArray:
    """Each class's probability. Decision values are squashed, then made to sum to 1."""
    if by_class.midpoint is None:
        return by_class.scores
    shares: FloatArray = softmax(log_expit(by_class.scores - by_class.midpoint), axis=1)
    return shares


class Powerset(Classifier):
    """Built from models of label sets."""

    family = "label sets"

    base: Any = param(None, Learner(), "the learner for many classes")
    ties: str = param(
        "random", OneOf("random", "first"), "which of several equally probable sets is predicted"
    )
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        rng = np.random.default_rng(self._value("random_state"))
        self._fit_sets(Training(self._data_of(X, Y, levels)), rng)

    def _fit_sets(self, training: Training, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _set_models(
        self, training: Training, targets: Iterable[LabelArray], rng: np.random.Generator
    ) -> list[SetModel]:
        """A model for each target, which is a 0/1 matrix of the training rows by some labels."""
        learner, models = as_learner(as_in_mulan(self.base), training), []
        for Y in targets:
            sets, classes = distinct_sets(Y)
            model = learner.fit_classes(classes, len(sets))
            # Drawn in any case, so that `ties` changes no other draw.
            seed = int(rng.integers(2**63))
            models.append(SetModel(model, sets, seed if self._value("ties") == "random" else None))
        return models


def scores_param() -> Any:
    return param(
        "marginal",
        OneOf("marginal", "winner"),
        "a label's score: the summed probability of the sets that hold it; or, as in Mulan, the "
        "winning set's probability p for its labels and 1 - p for the others",
    )


class LabelLists(Check):
    def parse(self, value: Any) -> list[list[int]]:
        subsets = [sorted(map(Whole(0).parse, items_of(subset))) for subset in items_of(value)]
        if any(len(set(subset)) < len(subset) for subset in subsets):
            raise ValueError(value)
        return subsets

    def __str__(self) -> str:
        return "lists of distinct label indices, counted from 0, such as [[0, 1], [2, 3]]"


def items_of(value: Any) -> list[Any]:
    """The items of a list that is not empty; or ValueError."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(value, list | tuple | range) or not value:
        raise ValueError(value)
    return list(value)


class OnSubsets(Powerset):
    """A model for each of several subsets of the labels. After `fit` they are in `labelsets_`."""

    k: int = param(3, Whole(1), "labels in a subset")
    labelsets: list[list[int]] | None = param(
        None, Either(LabelLists(), Nothing()), "the subsets outright, in place of random ones"
    )

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        highest = max(map(max, params["labelsets"] or [[0]]))
        if highest >= shape.labels:
            raise ConfigError(
                f"{cls.name}: labelsets holds label {highest}, but the data has {shape.labels}. "
                f"Count them from 0 to {shape.labels - 1}."
            )

    def _draw(self, n_labels: int, k: int, rng: np.random.Generator) -> list[list[int]]:
        """Random subsets, each in ascending order."""
        raise NotImplementedError

    def _fit_sets(self, training: Training, rng: np.random.Generator) -> None:
        given, k, n_labels = self._value("labelsets"), self._value("k"), training.n_labels
        self.check_data({"labelsets": given}, DataShape(len(training.Y), None, n_labels))
        if not given and k > n_labels:
            note(f"{self.name}: k is {k}, but there are {n_labels} labels. They form one subset.")
        self.labelsets_ = given or self._draw(n_labels, min(k, n_labels), rng)
        targets = (training.Y[:, labels] for labels in self.labelsets_)
        self._models = self._set_models(training, targets, rng)
