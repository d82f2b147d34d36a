"""Joins the predictions for parts of the rows, and takes them apart."""

from collections.abc import Sequence

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.prediction import Prediction
from mlexp.methods.numerics.score_scales import on_one_scale


def stacked(predictions: Sequence[Prediction]) -> Prediction:
    """The rows of each prediction in turn."""
    scores, decisions, midpoints = zip(*on_one_scale(predictions), strict=True)
    return Prediction(np.concatenate(scores), np.concatenate(decisions), midpoints[0])


def in_row_order(parts: Sequence[IndexArray], predictions: Sequence[Prediction]) -> Prediction:
    """All the rows, from a prediction for each part of them."""
    return rows_of(stacked(predictions), np.argsort(np.concatenate(parts)))


def rows_of(prediction: Prediction, rows: IndexArray) -> Prediction:
    scores, decisions, midpoint = prediction
    return Prediction(scores[rows], decisions[rows], midpoint)
