"""MFSLM: mRMR with weighted labels fills a pool, and relevance alone picks from it."""

import math
from collections.abc import Callable

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import GreedySelector, Picked
from mlexp.methods.numerics.arithmetic import as_weights, divide_or_zero
from mlexp.methods.numerics.information import Counts
from mlexp.methods.parameters import SHARE_SLACK, Number, OneOf, param
from mlexp.methods.ties import TIE, best_first

AVERAGES: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "arithmetic": lambda a, b: (a + b) / 2,
    "geometric": lambda a, b: np.sqrt(a * b),
    "min": np.minimum,
    "max": np.maximum,
}


class MFSLM(GreedySelector):
    """Multi-label feature selection using label weights and mRMR.

    NMI is normalised mutual information. A label's weight W(l) is its share of the NMI between
    labels, and a feature's relevance is the sum of W(l) NMI(f,l). Stage 1 greedily picks `pool`
    times `n_features` by relevance less redundancy; stage 2 keeps the most relevant of those. So
    the subsets of different sizes are not nested, and once the pool holds every feature this is a
    ranking by relevance. After `fit`, see `label_weights_` and `relevance_`.
    """

    name = "mfslm"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Sun, Lin", "Xu, Feng", "Wang, Zhen", "Xu, Jiucheng"),
        title="Multilabel feature selection using label weight and mRMR",
    )
    choices = (
        "NMI divides by the arithmetic mean of the two entropies, and is 0 if that is 0 "
        "(`average`).",
        "A label's weight sums its NMI with the other labels, not with itself (`weights`).",
        "Stage 1 is greedy, as mRMR is. The paper's Algorithm 1 can also be read as scoring each "
        "feature once, against all the others, and sorting (`stage_one`).",
        "Redundancy is the mean NMI with the features already picked (`redundancy`).",
        "The pool is twice the size asked for, the least that the paper allows (`pool`).",
    )

    pool: float = param(2, Number(least=1), "stage 1 picks this many times n_features")
    weights: str = param(
        "others",
        OneOf("others", "all", "uniform"),
        "weigh a label by its NMI with the other labels, with all labels, or not at all",
    )
    average: str = param("arithmetic", OneOf(*AVERAGES), "how NMI averages the two entropies")
    redundancy: str = param("mean", OneOf("mean", "sum"), "of the NMI with the picked features")
    stage_one: str = param(
        "greedy",
        OneOf("greedy", "sorted"),
        "pick one feature at a time, or sort once by relevance less redundancy with all others",
        omit_default=True,
    )

    def _order(self, counts: Counts, count: int) -> IndexArray:
        self.label_weights_ = self._label_weights(counts.labels)
        self.relevance_ = self._label_nmi(counts) @ self.label_weights_
        if self._value("stage_one") == "greedy":
            return super()._order(counts, self._pool_size(count))
        others = Picked(np.zeros(counts.n_features), counts.n_features - 1)
        for feature in range(counts.n_features):
            nmi = self._redundancy(counts, feature)
            nmi[feature] = 0
            others.redundancy += nmi
        return best_first(self._score(counts, others))

    def _score(self, counts: Counts, picked: Picked) -> FloatArray:
        is_mean = self._value("redundancy") == "mean"
        return self.relevance_ - (picked.mean_redundancy if is_mean else picked.redundancy)

    def _redundancy(self, counts: Counts, feature: int) -> FloatArray:
        return self._nmi(counts.information(feature), counts.entropy, counts.entropy[[feature]])

    def _subset(self, order: IndexArray, count: int) -> IndexArray:
        pool = np.sort(order[: self._pool_size(count)])
        return pool[best_first(self.relevance_[pool])[:count]]

    def _pool_size(self, count: int) -> int:
        return math.ceil(min(self.n_features_in_, self._value("pool") * count) - SHARE_SLACK)

    def _label_weights(self, labels: Counts) -> FloatArray:
        if self._value("weights") == "uniform":
            return as_weights(np.ones(labels.n_labels))
        nmi = self._label_nmi(labels)
        if self._value("weights") == "others":
            np.fill_diagonal(nmi, 0)
        # Between independent labels there is only rounding error, which must not set the weights.
        return as_weights(np.where(nmi > TIE, nmi, 0).sum(axis=1))

    def _label_nmi(self, counts: Counts) -> FloatArray:
        return self._nmi(counts.label_information, counts.entropy[:, None], counts.labels.entropy)

    def _nmi(self, information: FloatArray, one: FloatArray, other: FloatArray) -> FloatArray:
        return divide_or_zero(information, AVERAGES[self._value("average")](one, other))
