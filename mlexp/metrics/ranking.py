"""Metrics of the order of the labels within each row."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, Matrix
from mlexp.metrics.evaluation import Evaluation, mean, ratio
from mlexp.metrics.registry import metric

loss = partial(metric, higher_is_better=False, of="scores", routine=True)
gain = partial(metric, higher_is_better=True, of="scores")


class Ranks(NamedTuple):
    """Per row, under each rule for tied scores, as `kernels.ranking` defines them."""

    hit_index: FloatArray
    hit_worst: FloatArray
    hit_best: FloatArray
    hit_mean: FloatArray
    depth_index: FloatArray
    depth_worst: FloatArray
    depth_mean: FloatArray
    swaps_index: FloatArray
    swaps_worst: FloatArray
    swaps_mean: FloatArray
    precision_index: FloatArray
    precision_worst: FloatArray
    precision_mean: FloatArray
    relevant: FloatArray
    pairs: FloatArray
    """How many (relevant, irrelevant) pairs the row has."""

    @property
    def mixed(self) -> BoolArray:
        return self.pairs > 0


@loss("one_error", "One-error", follows={}, depth=1)
def one_error(case: Evaluation, convention: str) -> float:
    if convention == "meka":
        return mean(1.0 - case.truth[np.arange(len(case.truth)), case.scores.argmax(axis=1)])
    ranks = case.shared(_ranks)
    if convention == "zhang":
        return mean(1 - ranks.hit_best[ranks.mixed])
    hits = {"fair": ranks.hit_mean, "mulan": ranks.hit_index, "sklearn": ranks.hit_worst}
    return mean(1 - hits[convention])


@loss("coverage", "Coverage", follows={"meka": "mulan"}, is_share=False)
def coverage(case: Evaluation, convention: str) -> float:
    return mean(_steps_down(case, convention))


@loss("coverage_normalised", "Normalised coverage", follows={"meka": "mulan"})
def coverage_normalised(case: Evaluation, convention: str) -> float:
    if case.known is None:
        return coverage(case, convention) / case.truth.shape[1]
    return mean(_steps_down(case, convention) / case.labels_by_row)


@loss("ranking_loss", "Ranking loss", follows={"meka": "mulan"})
def ranking_loss(case: Evaluation, convention: str) -> float:
    ranks = case.shared(_ranks)
    swaps = {"fair": ranks.swaps_mean, "mulan": ranks.swaps_index}.get(
        convention, ranks.swaps_worst
    )
    shares = ratio(swaps, ranks.pairs, 0)
    return mean(shares[ranks.mixed] if convention == "zhang" else shares)


@gain("average_precision", "Average precision", follows={"meka": "sklearn"}, routine=True)
def average_precision(case: Evaluation, convention: str) -> float:
    ranks = case.shared(_ranks)
    if convention == "sklearn":
        return mean(ratio(ranks.precision_worst, ranks.relevant, 1))
    counted = ranks.mixed if convention == "zhang" else ranks.relevant > 0
    sums = ranks.precision_mean if convention == "fair" else ranks.precision_index
    return mean(ratio(sums, ranks.relevant, 1)[counted])


@gain("precision_at_K", "Precision@K", follows={"zhang": "mulan"})
def precision_at(case: Evaluation, convention: str, k: int) -> float:
    hits = case.shared(_truth_by_rank, convention)[:, :k].sum(axis=1)
    return mean(hits / np.minimum(k, case.labels_by_row))


@gain("ndcg_at_K", "nDCG@K", follows={"zhang": "mulan"})
def ndcg_at(case: Evaluation, convention: str, k: int) -> float:
    gains = case.shared(_truth_by_rank, "fair" if convention == "sklearn" else convention)[:, :k]
    worth = discounts(min(k, case.relevant.shape[1]))
    best = np.append(0, worth.cumsum())[np.minimum(case.relevant_by_row, len(worth))]
    return mean(ratio(gains @ worth[: gains.shape[1]], best, 0))


@gain("recall_at_K", "Recall@K", follows={"zhang": "mulan"})
def recall_at(case: Evaluation, convention: str, k: int) -> float:
    hits = case.shared(_truth_by_rank, convention)[:, :k].sum(axis=1)
    return mean(ratio(hits, case.relevant_by_row, 0))


def discounts(k: int) -> FloatArray:
    return np.asarray(1 / np.log2(np.arange(k) + 2))


def _steps_down(case: Evaluation, convention: str) -> FloatArray:
    ranks = case.shared(_ranks)
    if convention == "sklearn":
        return ranks.depth_worst
    steps = (ranks.depth_mean if convention == "fair" else ranks.depth_index) - 1
    return steps if convention == "zhang" else np.maximum(steps, 0)


def _ranks(case: Evaluation) -> Ranks:
    from mlexp.kernels.ranking import rank_sums

    sums = rank_sums(case.truth, case.scores)
    relevant = case.relevant_by_row if case.is_cut else sums[-1]
    return Ranks._make([*sums[:-1], relevant, relevant * (case.labels_by_row - relevant)])


def _truth_by_rank(case: Evaluation, convention: str) -> FloatArray:
    return by_rank(case, convention, case.truth)


def by_rank(case: Evaluation, convention: str, gains: Matrix) -> FloatArray:
    """Each row's gains, best score first. Ties fall as in the convention's one-error."""
    index = case.labels
    on_a_tie = gains if convention == "sklearn" else -index if convention == "mulan" else index
    order = np.lexsort((on_a_tie, -case.scores))
    gains = np.take_along_axis(gains, order, axis=1).astype(np.float64)
    if convention != "fair":
        return gains
    return _averaged_over_ties(gains, np.take_along_axis(case.scores, order, axis=1))


def _averaged_over_ties(gains: FloatArray, falling_scores: FloatArray) -> FloatArray:
    starts = np.ones(gains.shape, dtype=bool)
    starts[:, 1:] = falling_scores[:, 1:] != falling_scores[:, :-1]
    tie = starts.ravel().cumsum() - 1
    means: FloatArray = np.bincount(tie, gains.ravel()) / np.bincount(tie)
    return means[tie].reshape(gains.shape)
