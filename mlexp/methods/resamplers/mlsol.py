"""MLSOL: synthetic rows where a label's minority value is locally outnumbered."""

import numpy as np

from mlexp.core.arrays import stack
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.design import summed_products
from mlexp.methods.numerics.graphs import links, nearest
from mlexp.methods.numerics.new_rows import UnitRanges, between
from mlexp.methods.parameters import SHARE_SLACK, Number, Whole, param, seed_param
from mlexp.methods.resampler import Resampled, Resampler

SAFE, BORDERLINE, RARE = 0, 1, 2
BOUNDS = (0.3, 0.7, 1)
REACH = np.array([0.5, 0.75, 1, -1])
"""How far towards the other row a safe, borderline, rare or outlying minority value carries."""


class MLSOL(Resampler):
    """Multi-label synthetic oversampling based on local label imbalance.

    Rows whose minority labels have many opposite neighbours are drawn more often, and each makes a
    new row towards a neighbour. Where the two differ on a label, the nearer one mostly decides.
    """

    name = "mlsol"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Liu, Bin", "Tsoumakas, Grigorios"),
        2019,
        "Synthetic oversampling of multi-label data based on local label distribution",
        booktitle="European Conference on Machine Learning and Knowledge Discovery in Databases",
    )
    choices = ("As in the authors' code, only a safe neighbour makes a rare cell borderline.",)

    k: int = param(5, Whole(1), "number of neighbours")
    share: float = param(0.1, Number(least=0), "the rows to add, as a share of the rows")
    random_state: int | None = seed_param()

    def _resample(self, data: TrainingData) -> Resampled:
        X, Y, rng = data.X, data.Y, np.random.default_rng(self._value("random_state"))
        points = (as_points := UnitRanges(X, data.levels))(X)
        near, minority = nearest(points, self._value("k")), 2 * Y.sum(axis=0) <= len(Y)
        is_minor = minority == Y
        opposed = is_minor * (links(near) @ ~is_minor) / max(1, near.shape[1])
        counted = np.where(opposed < 1, opposed, 0)
        weights = divide_or_zero(counted, counted.sum(axis=0)).sum(axis=1)
        count = int(self._value("share") * len(Y) + SHARE_SLACK)
        if not (count and weights.any()):
            return Resampled(X, Y, np.arange(len(Y)))
        kinds = np.searchsorted(BOUNDS, opposed, side="right")
        kinds[(kinds == RARE) & (links(near) @ (is_minor & (kinds == SAFE)) > 0)] = BORDERLINE
        seeds = rng.choice(len(Y), count, p=weights / weights.sum())
        others = near[seeds, rng.integers(near.shape[1], size=count)]
        new = between(X[seeds], X[others], data.levels, rng)
        gaps = (as_points(new) - points[rows] for rows in (seeds, others))
        a, b = (np.sqrt(summed_products(gap, gap, 1))[:, None] for gap in gaps)
        way = np.where(a + b > 0, divide_or_zero(a, a + b), 0.5)
        carries = is_minor[seeds] & (is_minor[others] | (way <= REACH[kinds[seeds]]))
        carries |= is_minor[others] & (1 - way <= REACH[kinds[others]])
        labels = (carries == minority).astype(np.int8)
        return Resampled(stack([X, new]), stack([Y, labels]), np.append(np.arange(len(Y)), seeds))
