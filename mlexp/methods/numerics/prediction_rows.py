"""Joins the predictions for parts of the rows."""

from collections.abc import Sequence

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.prediction import Prediction, joined
from mlexp.methods.numerics.score_scales import on_one_scale


def stacked(predictions: Sequence[Prediction]) -> Prediction:
    """The rows of each prediction in turn."""
    return joined(on_one_scale(predictions))


def in_row_order(parts: Sequence[IndexArray], predictions: Sequence[Prediction]) -> Prediction:
    """All the rows, from a prediction for each part of them."""
    return stacked(predictions).rows(np.argsort(np.concatenate(parts)))
