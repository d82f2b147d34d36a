"""Any scikit-learn classifier, as a step or as a base learner."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction, thresholded
from mlexp.errors import DataError
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.external.answers import (
    checked_scores,
    is_regressor,
    label_prediction,
    midpoint_of,
    note_decisions_only,
    predicts_apart,
    scorer_of,
)
from mlexp.methods.external.calling import (
    Features,
    as_numbers,
    guarded,
    keep_objective,
    named_parameters,
    tags_of,
    takes_missing,
    wants_one_target,
)
from mlexp.methods.external.supplied import fit_outside
from mlexp.methods.numerics.score_scales import best_class, on_scale

TRIAL_ROWS = 50


class ForeignClassifier(Classifier):
    """Gives scores and decisions, rows by labels, from whatever an estimator offers.

    A label with one class in training scores that class, unless the estimator takes it and gives
    it a probability.
    """

    name = "foreign"
    version = 2

    estimator: Any = None
    jointly: bool = False
    """Fit one model to all labels if the estimator can. A base learner gets one label at a time."""
    title: str = ""
    random_state: int | None = None
    fill_missing: bool | None = None
    """None fills them unless the estimator declares that it takes them."""

    def _takes_unknown(self) -> bool:
        return "known" in named_parameters(self.estimator.fit)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._title, self._features = _title_and_features(self, X, levels)
        self._first_row = Y[0].astype(np.float64)
        self._varies = Y.min(axis=0) < Y.max(axis=0)
        X = self._features(X)
        with guarded(self._title, self.random_state):
            self.models_ = (self.jointly and self._fit_jointly(X, Y)) or [
                self._fit_model(X, Y, label) for label in np.flatnonzero(self._varies)[:, None]
            ]
        keep_objective(self, *(model for _, model in self.models_))

    def _fit_jointly(self, X: Matrix, Y: LabelArray) -> list[tuple[IndexArray, Any]]:
        """The one model for all labels; nothing if each label needs its own."""
        for labels in (np.arange(Y.shape[1]), np.flatnonzero(self._varies)):
            if len(labels) < 2:
                break
            try:
                _, model = self._fit_model(X, Y, labels)
                if predicts_apart(model) and not self._varies[labels].all():
                    # scikit-learn's wrappers may fit a label with one class, and fail to score it.
                    getattr(model, scorer_of(model))(X[:TRIAL_ROWS].copy())
                return [(labels, model)]
            except Exception as error:
                if wants_one_target(self.estimator, error):
                    break
                if self._varies[labels].all() or not isinstance(error, ValueError | AttributeError):
                    raise
        return []

    def _fit_model(self, X: Matrix, Y: LabelArray, labels: IndexArray) -> tuple[IndexArray, Any]:
        model = clone(self.estimator, safe=False)
        is_flat = len(labels) == 1 and tags_of(model).target_tags.single_output
        columns, data = labels[0] if is_flat else labels, self._fit_data
        if data.known is not None:
            data = replace(data, known=data.known[:, columns])
        fit_outside(model, X.copy(), Y[:, columns].astype(np.int64), data, self._title)
        return labels, model

    def _midpoint(self) -> float | None:
        models = [model for _, model in getattr(self, "models_", ())] or [self.estimator]
        return next((m for m in map(midpoint_of, models) if m is not None), None)

    def _has_own_decisions(self) -> bool:
        return predicts_apart(self.estimator)

    def _takes_classes(self) -> bool:
        tags = tags_of(self.estimator).classifier_tags
        return not is_regressor(self.estimator) and (tags is None or tags.multi_class)

    def _predict(self, X: Matrix) -> Prediction:
        only_class = thresholded(np.tile(self._first_row, (X.shape[0], 1)))
        scores, decisions, midpoint = on_scale(only_class, self._midpoint())
        X = self._features(X)
        with guarded(self._title, self.random_state):
            for labels, model in self.models_:
                part = on_scale(self._model_prediction(model, X, labels), midpoint)
                # For a label with one class, scikit-learn's wrappers pass off the class itself
                # as a decision value, and 0 would then outrank every negative one.
                kept = self._varies[labels] | (midpoint is None)
                scores[:, labels[kept]] = part.scores[:, kept]
                kept |= predicts_apart(model)
                decisions[:, labels[kept]] = part.decisions[:, kept]
        # One rare label may well score 0 on every row, with a model that grades others.
        is_telling = scores.shape[1] > 1 or scores.min() < scores.max()
        if self.models_ and is_telling and np.isin(scores, (0, 1)).all():
            note_decisions_only(self._title)
        return Prediction(scores, decisions, midpoint)

    def _model_prediction(self, model: Any, X: Matrix, labels: IndexArray) -> Prediction:
        def read(result: Any, title: str) -> FloatArray:
            values = self._by_label(result, X.shape[0], labels, title)
            return _checked(values, X.shape[0], len(labels), "labels", title)

        return label_prediction(model, X, self._title, read)

    def _by_label(self, result: Any, n_rows: int, labels: IndexArray, title: str) -> FloatArray:
        """One column for each label, from each of the shapes that scikit-learn returns."""
        if isinstance(result, list) and len(result) == len(labels) and np.ndim(result[0]) == 2:
            parts = [as_numbers(part, title) for part in result]
            if any(part.shape not in ((n_rows, 1), (n_rows, 2)) for part in parts):
                raise DataError(f"{title} returned a list whose arrays are not {n_rows} rows by 2.")
            # A lone column is the probability of the only class seen, whichever that is.
            is_lone = [part.shape[1] == 1 for part in parts] & ~self._varies[labels]
            positive = np.column_stack([part[:, -1] for part in parts])
            return np.where(is_lone, self._first_row[labels], positive)
        values = as_numbers(result, title)
        if len(labels) == 1 and values.shape in ((n_rows,), (n_rows, 2)):
            return values.reshape(n_rows, -1)[:, -1:]
        return values


class ForeignClasses:
    """An outside estimator, fitted to the classes 0, 1, 2 and so on."""

    def __init__(self, wrapper: ForeignClassifier, data: TrainingData) -> None:
        X, y = data.X, data.Y
        self._title, self._features = _title_and_features(wrapper, X, data.levels)
        self._seed, self._classes = wrapper.random_state, np.arange(y.max() + 1)
        self.model = clone(wrapper.estimator, safe=False)
        with guarded(self._title, self._seed):
            fit_outside(self.model, self._features(X), y.astype(np.int64), data, self._title)

    def _prediction(self, X: Matrix) -> Prediction:
        X, scorer, midpoint = self._features(X), scorer_of(self.model), midpoint_of(self.model)
        with guarded(self._title, self._seed):
            if scorer == "predict":
                note_decisions_only(self._title)
                decisions = self._decisions(X)
                return Prediction(decisions.astype(np.float64), decisions)
            title = f"{self._title}: {scorer}"
            values = as_numbers(getattr(self.model, scorer)(X.copy()), title)
            values = _checked(values, X.shape[0], len(self._classes), "classes", title)
            best = best_class(checked_scores(values, midpoint, title), midpoint)
            if predicts_apart(self.model):
                with suppress(NotImplementedError):
                    return best._replace(decisions=self._decisions(X))
            return best

    def _decisions(self, X: Matrix) -> BoolArray:
        title = f"{self._title}: predict"
        said = as_numbers(self.model.predict(X), title).ravel()
        if len(said) != X.shape[0] or not np.isin(said, self._classes).all():
            raise DataError(
                f"{title} must return one class from 0 to {self._classes[-1]} for each row, "
                "as this method fits its base to more than two classes."
            )
        decisions: BoolArray = said[:, None] == self._classes
        return decisions


def _title_and_features(
    wrapper: ForeignClassifier, X: Matrix, levels: IndexArray
) -> tuple[str, Features]:
    estimator, fill = wrapper.estimator, wrapper.fill_missing
    title = wrapper.title or type(estimator).__name__
    if fill is None and takes_missing(estimator, X):
        fill = False
    return title, Features(estimator, title, X, levels, fill)


def _checked(values: FloatArray, n_rows: int, width: int, noun: str, title: str) -> FloatArray:
    if values.shape != (n_rows, width):
        raise DataError(
            f"{title} returned shape {values.shape}, not {n_rows} rows by {width} {noun}."
        )
    if np.isnan(values).any():
        raise DataError(f"{title} returned NaN.")
    return values
