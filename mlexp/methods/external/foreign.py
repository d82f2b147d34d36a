"""Any scikit-learn classifier, as a step or as a base learner."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import clone

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.errors import DataError, note
from mlexp.methods.base import Classifier
from mlexp.methods.external.calling import Features, as_numbers, guarded, tags_of, wants_one_target

SCORERS = ("predict_proba", "decision_function", "predict")
ROUNDING = 1e-6


class ForeignClassifier(Classifier):
    """Gives scores, rows by labels, from whatever an estimator offers.

    A label with one class in training scores that class if the estimator cannot be given it.
    """

    name = "foreign"

    estimator: Any = None
    jointly: bool = False
    """Fit one model to all labels if the estimator can. A base learner gets one label at a time."""
    title: str = ""
    random_state: int | None = None

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._title = self.title or type(self.estimator).__name__
        self._features = Features(self.estimator, self._title, X, levels)
        self._first_row = Y[0].astype(np.float64)
        self._varies = Y.min(axis=0) < Y.max(axis=0)
        X = self._features(X)
        with guarded(self._title, self.random_state):
            self.models_ = (self.jointly and self._fit_jointly(X, Y)) or [
                self._fit_model(X, Y, label) for label in np.flatnonzero(self._varies)[:, None]
            ]

    def _fit_jointly(self, X: Matrix, Y: LabelArray) -> list[tuple[IndexArray, Any]]:
        """The one model for all labels; nothing if each label needs its own."""
        for labels in (np.arange(Y.shape[1]), np.flatnonzero(self._varies)):
            if len(labels) < 2:
                break
            try:
                return [self._fit_model(X, Y, labels)]
            except ValueError as error:
                if wants_one_target(error):
                    note(f"{self._title} takes one label at a time, so it is fitted once for each.")
                    break
                if self._varies[labels].all():
                    raise
        return []

    def _fit_model(self, X: Matrix, Y: LabelArray, labels: IndexArray) -> tuple[IndexArray, Any]:
        model = clone(self.estimator, safe=False)
        is_flat = len(labels) == 1 and tags_of(model).target_tags.single_output
        model.fit(X.copy(), Y[:, labels[0] if is_flat else labels].astype(np.int64))
        return labels, model

    def _scores(self, X: Matrix) -> FloatArray:
        scores = np.tile(self._first_row, (X.shape[0], 1))
        X = self._features(X)
        with guarded(self._title, self.random_state):
            for labels, model in self.models_:
                scores[:, labels] = self._model_scores(model, X.copy(), labels)
        # One rare label may well score 0 on every row, with a model that grades others.
        is_telling = scores.shape[1] > 1 or scores.min() < scores.max()
        if self.models_ and is_telling and np.isin(scores, (0, 1)).all():
            note_decisions_only(self._title)
        return scores

    def _model_scores(self, model: Any, X: Matrix, labels: IndexArray) -> FloatArray:
        scorer = next((name for name in SCORERS if hasattr(model, name)), "predict")
        title = f"{self._title}: {scorer}"
        values = self._by_label(getattr(model, scorer)(X), X.shape[0], labels, title)
        if values.shape != (X.shape[0], len(labels)):
            raise DataError(
                f"{title} returned shape {values.shape}, "
                f"not {X.shape[0]} rows by {len(labels)} labels."
            )
        if np.isnan(values).any():
            raise DataError(f"{title} returned NaN.")
        if scorer == "decision_function":
            return expit(values)
        if scorer == "predict" and tags_of(model).estimator_type == "regressor":
            # Clipping would tie all that lie beyond 0 or 1. This keeps the order, and 0.5.
            return expit(values - 0.5)
        if scorer == "predict" and np.isin(values, (0, 1)).all():
            note_decisions_only(self._title)
        if values.min() < -ROUNDING or values.max() > 1 + ROUNDING:
            raise DataError(
                f"{title} returned values from {values.min():g} to {values.max():g}, "
                "not between 0 and 1. Name the method decision_function if 0 is its threshold."
            )
        return np.clip(values, 0, 1)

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


def note_decisions_only(title: str) -> None:
    note(
        f"{title} gives only 0/1 decisions, not graded scores. Ranking metrics (one-error, "
        "coverage, ranking loss, average precision, AUC) then rest on ties, and understate it."
    )
