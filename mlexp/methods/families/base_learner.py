"""The hook through which any base learner serves any family.

A family gets a `BaseLearner` for its training rows from `as_learner`, and fits one target after
another: a label, a pair of labels on some of the rows, or a set of classes. The default clones and
fits the classifier. One that can share work between targets defines `_as_learner(training)`.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from sklearn.base import clone

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.base.overrides import overrides
from mlexp.methods.external.foreign import ForeignClasses, ForeignClassifier
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.score_scales import CERTAIN, best_class, column_of
from mlexp.methods.parameters import Learner


class TargetModel(Protocol):
    def predict(self, queries: Queries) -> Prediction:
        """Flat for a 0/1 target. For classes, rows by classes, with one decided in each row.

        Scales may differ between models: see `score_scales`. With many classes, pass
        `queries.blocks` one at a time.
        """


class BaseLearner(Protocol):
    def fit_label(self, y: IndexArray, columns: IndexArray, rows: IndexArray | None) -> TargetModel:
        """A model of a 0/1 target, which has a value for every training row, on ascending columns.

        Only `rows` are learnt from, unless it is None. They may repeat, and may not be empty.
        """

    def fit_classes(self, y: IndexArray, n_classes: int) -> TargetModel:
        """A model of classes counted from 0, on all the rows. The labels are not inputs."""


class Classes(Protocol):
    """A fitted model of classes, all of which it has seen."""

    def _prediction(self, X: Matrix) -> Prediction: ...


def as_classifier(base: Any) -> Classifier:
    """What a `base` parameter stands for: C4.5 if None."""
    base = Learner().default() if base is None else base
    return base if isinstance(base, Classifier) else ForeignClassifier(estimator=base)


def as_whole_step(base: Any) -> Classifier:
    """An unfitted copy that sees all the labels at once, as it would if it were a step."""
    model: Classifier = clone(as_classifier(base))
    if isinstance(model, ForeignClassifier):
        model.jointly = True
    return model


def as_in_mulan(base: Any) -> Classifier:
    """The base of a method whose figures come from Mulan, whose J48 is that of Weka 3.9."""
    classifier = as_classifier(base)
    own = getattr(classifier, "_as_in_mulan", None)
    return own() if own else classifier


def as_learner(base: Any, training: Training) -> BaseLearner:
    classifier = as_classifier(base)
    own = getattr(classifier, "_as_learner", None)
    return own(training) if own else Cloning(classifier, training)


def has_own_decisions(base: Any) -> bool:
    """Whether a base may decide otherwise than by the usual threshold on its scores."""
    classifier = as_classifier(base)
    kind = type(classifier)
    if overrides(kind, "predict"):
        return True
    own = getattr(classifier, "_has_own_decisions", None)
    return bool(own()) if own else kind._predict is not Classifier._predict


@dataclass
class Cloning:
    """Fits a clone of any classifier to each target, or to classes one against the rest."""

    classifier: Classifier
    training: Training

    def fit_label(self, y: IndexArray, columns: IndexArray, rows: IndexArray | None) -> TargetModel:
        y = y if rows is None else y[rows]
        if len(columns) == 0 or y.min() == y.max():
            return Prior(float(y.mean()))
        data = self.training.joined.take(rows, columns).with_labels(y)
        return LabelModel(clone(self.classifier)._fit_on(data), columns)

    def fit_classes(self, y: IndexArray, n_classes: int) -> TargetModel:
        if y.min() == y.max():
            return ClassPrior(np.bincount(y, minlength=n_classes) / len(y))
        seen, y = np.unique(y, return_inverse=True)
        model = self._fit_seen(self.training.data.with_labels(y))
        return ClassModel(model, self.training.features, seen, n_classes)

    def _fit_seen(self, data: TrainingData) -> Classes:
        y, classifier = data.Y, self.classifier
        if y.max() == 1:
            return TwoClasses(clone(classifier)._fit_on(data))
        if isinstance(classifier, ForeignClassifier) and classifier._takes_classes():
            return ForeignClasses(classifier, data)
        Y = y[:, None] == np.arange(y.max() + 1)
        return OneAgainstRest(clone(classifier)._fit_on(data.with_labels(Y)))


@dataclass
class Prior:
    """The share of positives, where there is nothing to learn."""

    share: float

    def predict(self, queries: Queries) -> Prediction:
        return thresholded(np.full(len(queries.decisions), self.share))


@dataclass
class ClassPrior:
    shares: FloatArray

    def predict(self, queries: Queries) -> Prediction:
        return best_class(np.tile(self.shares, (len(queries.decisions), 1)))


@dataclass
class LabelModel:
    classifier: Classifier
    columns: IndexArray

    def predict(self, queries: Queries) -> Prediction:
        return column_of(self.classifier._prediction(queries.columns(self.columns)), 0)


@dataclass
class ClassModel:
    """Gives the classes that training lacked the lowest score."""

    model: Classes
    columns: IndexArray
    seen: IndexArray
    n_classes: int

    def predict(self, queries: Queries) -> Prediction:
        known = self.model._prediction(queries.columns(self.columns))
        shape = len(known.scores), self.n_classes
        scores = np.full(shape, 0.0 if known.midpoint is None else -CERTAIN)
        decisions = np.zeros(shape, dtype=bool)
        scores[:, self.seen], decisions[:, self.seen] = known.scores, known.decisions
        return Prediction(scores, decisions, known.midpoint)


@dataclass
class TwoClasses:
    classifier: Classifier

    def _prediction(self, X: Matrix) -> Prediction:
        scores, decisions, midpoint = self.classifier._prediction(X)
        mirrored = (1 if midpoint is None else 2 * midpoint) - scores
        return Prediction(
            np.hstack([mirrored, scores]), np.hstack([~decisions, decisions]), midpoint
        )


@dataclass
class OneAgainstRest:
    """A multi-label classifier with a label for each class. Probabilities are made to sum to 1."""

    classifier: Classifier

    def _prediction(self, X: Matrix) -> Prediction:
        scores, _, midpoint = self.classifier._prediction(X)
        if midpoint is None:
            scores = np.where(scores.any(axis=1, keepdims=True), scores, 1.0)
            scores /= scores.sum(axis=1, keepdims=True)
        return best_class(scores, midpoint)
