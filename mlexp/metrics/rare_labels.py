"""Metrics at K that weigh rare labels more, by inverse propensity (Jain, Prabhu and Varma 2016)."""

import math
from functools import partial

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.labels import as_sparse
from mlexp.core.prediction import best_of, unpacked_rows
from mlexp.metrics.evaluation import Evaluation, ratio
from mlexp.metrics.ranking import by_rank, discounts
from mlexp.metrics.registry import metric

A, B = 0.55, 1.5

gain = partial(
    metric,
    higher_is_better=True,
    of="scores",
    follows={"zhang": "mulan"},
    needs="the labels' counts in the training rows",
)


@gain("psp_at_K", "PSP@K")
def psp_at(case: Evaluation, convention: str, k: int) -> float:
    return _share_of_best(case, convention, k, is_discounted=False)


@gain("psndcg_at_K", "PSnDCG@K")
def psndcg_at(case: Evaluation, convention: str, k: int) -> float:
    return _share_of_best(case, convention, k, is_discounted=True)


def _share_of_best(case: Evaluation, convention: str, k: int, *, is_discounted: bool) -> float:
    """A ratio of sums over the rows, not a mean of ratios."""
    if case.training is None or not case.relevant_by_row.any():
        return math.nan
    k = min(k, case.relevant.shape[1])
    weighted = as_sparse(case.relevant).astype(np.float64)
    weighted.data = _weights(case)[weighted.indices]
    best = np.maximum(-np.sort(-unpacked_rows(best_of(weighted, k))[1]), 0)
    worth, scale = np.ones(k), np.ones(len(best))
    if is_discounted:
        worth = discounts(k)
        scale = ratio(scale, np.append(0, worth.cumsum())[np.minimum(case.relevant_by_row, k)], 0)
    reached = case.shared(_weights_by_rank, convention)[:, :k]
    found, most = (scale @ gains @ worth[: gains.shape[1]] for gains in (reached, best))
    return float(found / most)


def _weights(case: Evaluation) -> FloatArray:
    assert case.training is not None
    rows, positives = case.training
    weights: FloatArray = 1 + max(0, math.log(rows) - 1) * ((B + 1) / (positives + B)) ** A
    return weights


def _weights_by_rank(case: Evaluation, convention: str) -> FloatArray:
    return by_rank(case, convention, case.truth * _weights(case)[case.labels])
