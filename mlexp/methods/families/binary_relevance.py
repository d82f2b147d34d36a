"""The binary-relevance family. Its members differ in how they choose features and partners."""

from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import DECISION_THRESHOLD
from mlexp.methods.base import Classifier
from mlexp.methods.families.label_models import LabelModels, Queries, Training
from mlexp.methods.parameters import Learner, param


class WithBase(Classifier):
    """Built from single-label models."""

    base: Any = param(None, Learner(), "the learner for one label")


class Relevance(WithBase):
    """One model for each label. After `fit`, `features_` holds each label's features."""

    def _features(self, training: Training, label: int) -> IndexArray:
        """In ascending order."""
        return np.arange(training.n_features)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._fit_first_level(Training(X, Y, levels))

    def _fit_first_level(self, training: Training) -> None:
        self.features_ = [self._features(training, label) for label in range(training.n_labels)]
        self._first = LabelModels(self.base, training, dict(enumerate(self.features_)))

    def _scores(self, X: Matrix) -> FloatArray:
        return self._first.scores(X)


class Stacking(Relevance):
    """Fits each label again, on its features and its partners; one with none keeps its model.

    After `fit`, `partners_` holds each label's partners.
    """

    def _partners(self, training: Training) -> list[IndexArray]:
        """For each label, the other labels that it may use, in ascending order."""
        raise NotImplementedError

    def _second_training(self, training: Training) -> Training:
        return training

    def _combine(self, first: FloatArray, second: FloatArray) -> FloatArray:
        return second

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        training = Training(X, Y, levels, inputs=Y)
        self._fit_first_level(training)
        self.partners_ = self._partners(training)
        columns = {
            label: np.append(self.features_[label], training.n_features + partners)
            for label, partners in enumerate(self.partners_)
            if len(partners)
        }
        self._second = LabelModels(self.base, self._second_training(training), columns)

    def _scores(self, X: Matrix) -> FloatArray:
        first = self._first.scores(X)
        queries, second = Queries(X, first.shape[1]), first.copy()
        queries.decisions[:] = first >= DECISION_THRESHOLD
        for label in self._second.columns:
            second[:, label] = self._second.score(label, queries)
        return self._combine(first, second)


def partners_where(is_partner: Any) -> list[IndexArray]:
    """From a mask of labels by labels, each label's partners; it is never its own."""
    return [np.setdiff1d(np.flatnonzero(row), label) for label, row in enumerate(is_partner)]
