"""Metrics that compare scores between rows, or read them as probabilities."""

import math
from functools import partial

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.metrics.evaluation import Evaluation, mean
from mlexp.metrics.registry import as_mulan, metric

gain = partial(metric, higher_is_better=True, of="scores")

LEAST_PROBABILITY = {"mulan": 1e-8, "sklearn": 2.0**-52}


@gain("macro_auc", "Macro AUC", routine=True)
def macro_auc(case: Evaluation, convention: str) -> float:
    return _mean_where_defined(roc_areas(case))


@gain("micro_auc", "Micro AUC")
def micro_auc(case: Evaluation, convention: str) -> float:
    return _roc_area(*case.cells())


@gain("macro_auprc", "Macro AUPRC", follows=as_mulan("fair", "zhang", "sklearn"))
def macro_auprc(case: Evaluation, convention: str) -> float:
    areas = _label_precisions(case, "sklearn")
    if convention == "meka":
        return _mean_where_defined(areas)
    return mean(np.nan_to_num(areas)[case.rows_by_label > 0])


@gain("mean_average_precision", "Mean average precision", follows=as_mulan("zhang", "meka"))
def mean_average_precision(case: Evaluation, convention: str) -> float:
    if convention == "sklearn":
        return macro_auprc(case, convention)
    return _mean_where_defined(_label_precisions(case, convention))


@metric(
    "log_loss",
    "Log loss",
    higher_is_better=False,
    of="scores",
    follows=as_mulan("fair", "zhang"),
    is_share=False,
    needs="scores within 0 to 1",
)
def log_loss(case: Evaluation, convention: str) -> float:
    truth, scores = case.cells()
    if scores.min() < 0 or scores.max() > 1:
        return math.nan
    of_the_truth = np.where(truth, scores, 1 - scores)
    if convention == "meka":
        return float(-np.log(np.maximum(of_the_truth, 1 / len(case.truth))).mean())
    least = LEAST_PROBABILITY[convention]
    losses = -np.log(np.clip(of_the_truth, least, 1 - least))
    return float(losses.sum() / (len(case.truth) if convention == "mulan" else len(losses)))


def roc_areas(case: Evaluation) -> FloatArray:
    """Per label; NaN for one with a single class."""
    if case.known is None:
        return _areas(case.truth, case.scores)
    return np.array([_roc_area(*case.cells(label)) for label in range(case.truth.shape[1])])


def _roc_area(truth: LabelArray, scores: FloatArray) -> float:
    return float(_areas(truth.reshape(-1, 1), scores.reshape(-1, 1))[0])


def _areas(truth: LabelArray, scores: FloatArray) -> FloatArray:
    from mlexp.kernels.ranking import areas_under_curve

    ascending = scores.T.copy()
    ascending.sort(axis=1)
    return areas_under_curve(truth, scores, ascending)


def _label_precisions(case: Evaluation, convention: str) -> FloatArray:
    """Per label, the mean precision at its positive rows; NaN if it has none."""
    precisions = np.full(case.truth.shape[1], np.nan)
    for label in np.flatnonzero(case.truth.any(axis=0)).tolist():
        precisions[label] = _mean_precision(*case.cells(label), convention)
    return precisions


def _mean_precision(truth: LabelArray, scores: FloatArray, convention: str) -> float:
    """Tied cells enter together (sklearn), in their order (mulan), or in every order (fair)."""
    order = np.argsort(-scores, kind="stable")
    keys, truth, places = -scores[order], truth[order], np.arange(len(truth))
    start, end = (np.searchsorted(keys, keys, side) for side in ("left", "right"))
    if convention == "mulan":
        start, end = places, places + 1
    found = np.append(0, truth.cumsum())
    tied, tied_right = end - start, found[end] - found[start]
    right = found[start] + 1 + (places - start) * (tied_right - 1) / np.maximum(tied - 1, 1)
    precisions = found[end] / end if convention == "sklearn" else right / (places + 1)
    return float(precisions @ (tied_right / tied) / found[-1])


def _mean_where_defined(values: FloatArray) -> float:
    return mean(values[~np.isnan(values)])
