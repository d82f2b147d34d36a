"""LWMF: Relief for each label, with the labels weighted by their margins."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.numerics.arithmetic import as_weights
from mlexp.methods.numerics.row_differences import Differences, metric_param
from mlexp.methods.numerics.row_sample import max_rows_param, noted_sample
from mlexp.methods.parameters import OneOf, param
from mlexp.methods.selector import Selector
from mlexp.methods.ties import TIE, best_first


class LWMF(Selector):
    """Multi-label feature selection based on label weighting.

    For a label, a row's hit is the nearest row that agrees on it, and its miss the nearest that
    does not. Its margin is the distance to the miss less that to the hit.

    Each row is compared with all others, in blocks. Beyond `max_rows`, only a sample's neighbours
    are sought, among all rows, and it says so.
    """

    name = "lwmf"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Lin, Menglei", "Liu, Jinghua", "Wang, Chenxi", "Lin, Yaojin"),
        2017,
        "Multi-label feature selection algorithm based on label weighting",
        journal="Computer Science",
    )
    choices = (
        "Distances are Euclidean, on min-max scaled features (`metric`).",
        "A label's weight is the sum of its positive margins (`weights`).",
        "A feature scores the weighted sum of its absolute difference to the miss, less that to "
        "the hit.",
        "A row that lacks a hit or a miss is left out for that label.",
    )
    data_concerns = frozenset({"distance"})

    metric: str = metric_param("euclidean")
    weights: str = param(
        "margin", OneOf("margin", "uniform"), "weigh a label by its margins, or not at all"
    )
    max_rows: int | None = max_rows_param("the most rows whose neighbours are sought")

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        asked = noted_sample(self.name, len(Y), self._value("max_rows"))
        differences = Differences(X, levels, self._value("metric"), asked)
        margins, gains = np.zeros(Y.shape[1]), np.zeros((X.shape[1], Y.shape[1]))
        for label, (hits, misses) in enumerate(zip(*differences.hits_and_misses(Y), strict=True)):
            to_hit, to_miss = differences.to(hits), differences.to(misses)
            margin = differences.lengths(to_miss) - differences.lengths(to_hit)
            margins[label] = margin[margin > TIE].sum()
            gains[:, label] = (to_miss - to_hit).T @ np.ones(len(asked)) / len(asked)
        is_uniform = self._value("weights") == "uniform"
        return best_first(gains @ as_weights(np.ones(len(margins)) if is_uniform else margins))
