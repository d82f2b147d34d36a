"""Metrics that compare scores between rows, or read them as probabilities."""

import math
from functools import partial

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.metrics.evaluation import Evaluation, mean
from mlexp.metrics.registry import metric

gain = partial(metric, higher_is_better=True, of="scores")

LEAST_PROBABILITY = {"mulan": 1e-8, "sklearn": 2.0**-52}


@gain("macro_auc", "Macro AUC", routine=True)
def macro_auc(case: Evaluation, convention: str) -> float:
    return _mean_where_defined(roc_areas(case.truth, case.scores))


@gain("micro_auc", "Micro AUC")
def micro_auc(case: Evaluation, convention: str) -> float:
    return float(roc_areas(case.truth.reshape(-1, 1), case.scores.reshape(-1, 1))[0])


@gain("macro_auprc", "Macro AUPRC", follows={"zhang": "mulan", "sklearn": "mulan"})
def macro_auprc(case: Evaluation, convention: str) -> float:
    areas = _label_precisions(case, ties_together=True)
    return _mean_where_defined(areas if convention == "meka" else np.nan_to_num(areas))


@gain(
    "mean_average_precision", "Mean average precision", follows={"zhang": "mulan", "meka": "mulan"}
)
def mean_average_precision(case: Evaluation, convention: str) -> float:
    if convention == "sklearn":
        return macro_auprc(case, convention)
    return _mean_where_defined(_label_precisions(case, ties_together=False))


@metric(
    "log_loss",
    "Log loss",
    higher_is_better=False,
    of="scores",
    follows={"zhang": "mulan"},
    is_share=False,
)
def log_loss(case: Evaluation, convention: str) -> float:
    scores = case.scores
    if scores.min() < 0 or scores.max() > 1:
        return math.nan
    of_the_truth = np.where(case.truth, scores, 1 - scores)
    if convention == "meka":
        return float(-np.log(np.maximum(of_the_truth, 1 / len(scores))).mean())
    least = LEAST_PROBABILITY[convention]
    losses = -np.log(np.clip(of_the_truth, least, 1 - least))
    return float((losses.sum(axis=1) if convention == "mulan" else losses).mean())


def roc_areas(truth: LabelArray, scores: FloatArray) -> FloatArray:
    """Per label; NaN for one with a single class."""
    from mlexp.kernels.ranking import areas_under_curve

    ascending = scores.T.copy()
    ascending.sort(axis=1)
    return areas_under_curve(truth, scores, ascending)


def _label_precisions(case: Evaluation, *, ties_together: bool) -> FloatArray:
    """Per label, the mean precision at its positive rows; NaN if it has none.

    Tied rows either enter together, or the earlier one first.
    """
    precisions = np.full(case.truth.shape[1], np.nan)
    for label in np.flatnonzero(case.truth.any(axis=0)):
        keys = -case.scores[:, label]
        order = np.argsort(keys, kind="stable")
        keys, truth = keys[order], case.truth[order, label]
        last = np.flatnonzero(truth)
        if ties_together:
            last = np.searchsorted(keys, keys[last], side="right") - 1
        precisions[label] = (truth.cumsum()[last] / (last + 1)).mean()
    return precisions


def _mean_where_defined(values: FloatArray) -> float:
    return mean(values[~np.isnan(values)])
