"""The binary-relevance family. Its members differ in how they choose features and partners."""

from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Classifier
from mlexp.methods.families.base_learner import as_classifier, has_own_decisions
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.score_scales import column_of, on_scale, side_by_side
from mlexp.methods.parameters import Learner, param


class WithBase(Classifier):
    """Built from single-label models, whose scale of scores and whose decisions it keeps."""

    base: Any = param(None, Learner(), "the learner for one label")

    def _from_base(self, X: Matrix) -> Prediction:
        """What the base models make of the rows."""
        raise NotImplementedError

    def _scores(self, X: Matrix) -> FloatArray:
        return self._from_base(X).probabilities

    def _has_own_scores(self) -> bool:
        """Whether a subclass gives probabilities of its own, in place of the base's scores."""
        return type(self)._scores is not WithBase._scores

    def _has_own_decisions(self) -> bool:
        if type(self)._predict is not WithBase._predict:
            return True
        return not self._has_own_scores() and has_own_decisions(self.base)

    def _midpoint(self) -> float | None:
        return None if self._has_own_scores() else as_classifier(self.base)._midpoint()

    def _predict(self, X: Matrix) -> Prediction:
        if self._has_own_scores():
            return super()._predict(X)
        return on_scale(self._from_base(X), self._midpoint())


class Relevance(WithBase):
    """One model for each label. After `fit`, `features_` holds each label's features."""

    family = "binary relevance"

    def _features(self, training: Training, label: int) -> IndexArray:
        """In ascending order."""
        return training.features

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._fit_first_level(Training(self._data_of(X, Y, levels)))

    def _fit_first_level(self, training: Training) -> None:
        self.features_ = [self._features(training, label) for label in range(training.n_labels)]
        known = training.data.known if self.uses_known else None
        self._first = LabelModels(self.base, training, dict(enumerate(self.features_)), known)

    def _from_base(self, X: Matrix) -> Prediction:
        return self._first.predict(X)


class Stacking(Relevance):
    """Fits each label again, on its features and its partners; one with none keeps its model.

    After `fit`, `partners_` holds each label's partners.
    """

    family = "chains and stacks"

    def _partners(self, training: Training) -> list[IndexArray]:
        """For each label, the other labels that it may use, in ascending order."""
        raise NotImplementedError

    def _second_training(self, training: Training) -> Training:
        return training

    def _merge(self, first: Prediction, second: Prediction) -> Prediction:
        """The answer, from those of the two levels."""
        return second

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        training = Training(self._data_of(X, Y, levels), inputs=Y)
        self._fit_first_level(training)
        self.partners_ = self._partners(training)
        columns = {
            label: np.append(self.features_[label], training.n_features + partners)
            for label, partners in enumerate(self.partners_)
            if len(partners)
        }
        self._second = LabelModels(self.base, self._second_training(training), columns)

    def _from_base(self, X: Matrix) -> Prediction:
        first, queries = self._first.predict(X), Queries(X, self._n_labels)
        queries.decisions[:] = first.decisions
        second = [column_of(first, label) for label in range(self._n_labels)]
        for label in self._second.columns:
            second[label] = self._second.predict_label(label, queries)
        return self._merge(first, side_by_side(second))


def partners_where(is_partner: Any) -> list[IndexArray]:
    """From a mask of labels by labels, each label's partners; it is never its own."""
    return [np.setdiff1d(np.flatnonzero(row), label) for label, row in enumerate(is_partner)]
