"""Reads the scores and decisions of a fitted outside estimator, and refuses nonsense."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, Matrix
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction, thresholded
from mlexp.errors import DataError, note
from mlexp.methods.external.calling import tags_of
from mlexp.methods.numerics.score_scales import CERTAIN

SCORERS = ("predict_proba", "decision_function", "predict")
ROUNDING = 1e-6

Reader = Callable[[Any, str], FloatArray]
"""From what a method returned, and its title, to an array of the right shape."""


def scorer_of(model: Any) -> str:
    return next((name for name in SCORERS if hasattr(model, name)), "predict")


def is_regressor(model: Any) -> bool:
    return bool(tags_of(model).estimator_type == "regressor")


def midpoint_of(model: Any) -> float | None:
    scorer = scorer_of(model)
    if scorer == "decision_function":
        return 0.0
    return DECISION_THRESHOLD if scorer == "predict" and is_regressor(model) else None


def predicts_apart(model: Any) -> bool:
    """Whether it has a `predict` besides the method that gives its scores."""
    return hasattr(model, "predict") and scorer_of(model) != "predict" and not is_regressor(model)


def label_prediction(model: Any, X: Matrix, name: str, read: Reader) -> Prediction:
    """Scores from the first of `SCORERS` that it has, and decisions from its `predict`."""
    scorer, midpoint = scorer_of(model), midpoint_of(model)
    title = f"{name}: {scorer}"
    values = read(getattr(model, scorer)(X.copy()), title)
    if scorer == "predict" and midpoint is None and np.isin(values, (-1, 0, 1)).all():
        note_decisions_only(name)
        values = np.maximum(values, 0)
    usual = thresholded(checked_scores(values, midpoint, title), midpoint)
    own = _own_decisions(model, X, name, read, values) if predicts_apart(model) else None
    return usual if own is None else usual._replace(decisions=own)


def checked_scores(values: FloatArray, midpoint: float | None, title: str) -> FloatArray:
    if midpoint is not None:
        return np.nan_to_num(values, posinf=CERTAIN, neginf=-CERTAIN)
    if values.min() < -ROUNDING or values.max() > 1 + ROUNDING:
        raise DataError(
            f"{title} returned values from {values.min():g} to {values.max():g}, "
            "not between 0 and 1. Name the method decision_function if 0 is its threshold."
        )
    return np.clip(values, 0, 1)


def _own_decisions(
    model: Any, X: Matrix, name: str, read: Reader, scores: FloatArray
) -> BoolArray | None:
    """None if `predict` is a stub, or gives scores."""
    try:
        result = model.predict(X.copy())
    except NotImplementedError:
        return None
    values = read(result, f"{name}: predict")
    is_decision = np.isin(values, (-1, 0, 1))
    if is_decision.all():
        return values > 0
    if np.array_equal(values, scores) or (values != np.round(values)).any():
        note(
            f"{name}: predict returns scores, not 0/1 decisions, so the decisions come from "
            f"{scorer_of(model)} at its usual threshold."
        )
        return None
    raise DataError(
        f"{name}: predict returned {values[~is_decision][0]:g}, which is no decision. "
        "Return 0/1, -1/+1 or booleans, rows by labels."
    )


def note_decisions_only(title: str) -> None:
    note(
        f"{title} gives only 0/1 decisions, not graded scores. Ranking metrics (one-error, "
        "coverage, ranking loss, average precision, AUC) then rest on ties, and understate it."
    )
