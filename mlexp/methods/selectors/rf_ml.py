"""RF-ML: a good feature differs between near rows just when their labels do."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.row_differences import Differences, metric_param
from mlexp.methods.numerics.row_sample import max_rows_param, noted_sample
from mlexp.methods.parameters import Whole, param
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first


class RFML(Selector):
    """ReliefF for multi-label data.

    Over each row's `k` nearest rows, let df be a feature's difference as a share of its range, and
    dY the share of labels that differ. Ranks by the mean of df weighted by dY, less its mean
    weighted by 1 - dY.

    Each row is compared with all others, in blocks. Beyond `max_rows`, only a sample's neighbours
    are sought, among all rows, and it says so.
    """

    name = "rf_ml"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        (
            "Spolaôr, Newton",
            "Cherman, Everton Alvares",
            "Monard, Maria Carolina",
            "Lee, Huei Diana",
        ),
        2013,
        "ReliefF for multi-label feature selection",
        booktitle="Brazilian Conference on Intelligent Systems",
    )
    choices = ("The nearest rows are those of the least summed df (`metric`).",)
    data_concerns = frozenset({"distance"})

    k: int = param(10, Whole(), "how many nearest rows each row is compared with")
    metric: str = metric_param("manhattan")
    max_rows: int | None = max_rows_param("the most rows whose neighbours are sought")

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        k = min(self._value("k"), len(Y) - 1)
        if k < self._value("k"):
            note(f"rf_ml: k is {self._value('k')}, but a row has {k} others; all are used.")
        asked = noted_sample(self.name, len(Y), self._value("max_rows"))
        differences = Differences(X, levels, self._value("metric"), asked)
        sums, totals = np.zeros((X.shape[1], 2)), np.zeros(2)
        for neighbours in differences.nearest(k).T:
            dY = np.not_equal(Y[asked], Y[neighbours]).mean(axis=1)
            weights = np.column_stack([dY, 1 - dY])
            sums += differences.to(neighbours).T @ weights
            totals += weights.sum(axis=0)
        where_labels_differ, where_they_agree = divide_or_zero(sums, totals).T
        return best_first(where_labels_differ - where_they_agree)
