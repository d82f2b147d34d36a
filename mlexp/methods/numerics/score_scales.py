"""Puts the predictions of several models on one scale, without squashing any."""

from collections.abc import Sequence

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.prediction import Prediction

CERTAIN = 1e30
"""The raw score of a probability of 1: finite, and above any that a model gives."""


def on_scale(prediction: Prediction, midpoint: float | None) -> Prediction:
    """The same probabilities and decisions as raw scores around `midpoint`, if there is one."""
    if midpoint is None or midpoint == prediction.midpoint:
        return prediction
    if prediction.midpoint is None:
        from scipy.special import logit

        margins = np.clip(logit(prediction.scores), -CERTAIN, CERTAIN)
    else:
        margins = prediction.scores - prediction.midpoint
    return Prediction(margins + midpoint, prediction.decisions, midpoint)


def on_one_scale(predictions: Sequence[Prediction]) -> list[Prediction]:
    """As probabilities if all are; otherwise on the first raw scale among them."""
    midpoint = next((p.midpoint for p in predictions if p.midpoint is not None), None)
    return [on_scale(prediction, midpoint) for prediction in predictions]


def side_by_side(predictions: Sequence[Prediction]) -> Prediction:
    """Rows by labels, from the predictions for one or more labels each."""
    scores, decisions, midpoints = zip(*on_one_scale(predictions), strict=True)
    return Prediction(np.column_stack(scores), np.column_stack(decisions), midpoints[0])


def column_of(prediction: Prediction, label: int) -> Prediction:
    scores, decisions, midpoint = prediction
    return Prediction(scores[:, label], decisions[:, label], midpoint)


def best_class(scores: FloatArray, midpoint: float | None = None) -> Prediction:
    """Decide for each row's highest score: the first of equals."""
    return Prediction(
        scores, scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1]), midpoint
    )
