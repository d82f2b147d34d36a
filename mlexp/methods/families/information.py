"""What the selectors' formulas are built from: the greedy search, and the families that count."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.methods.numerics.binning import Binner, bins_param, strategy_param
from mlexp.methods.numerics.information import Counts
from mlexp.methods.selector import Selector
from mlexp.methods.ties import first_best


@dataclass
class Picked:
    """The features picked so far, as each candidate sees them."""

    redundancy: FloatArray
    """Per candidate, the sum of its redundancy with each of them."""
    count: int = 0

    @property
    def mean_redundancy(self) -> FloatArray:
        return self.redundancy / max(1, self.count)


def greedy(
    score: Callable[[Picked], FloatArray],
    redundancy: Callable[[int, IndexArray], FloatArray],
    n_features: int,
    count: int,
) -> IndexArray:
    """Pick the best remaining feature `count` times.

    `redundancy(feature, remaining)` gives each remaining feature's redundancy with a new pick.
    """
    picked = Picked(np.zeros(n_features))
    order, remaining = np.empty(count, np.int64), np.arange(n_features)
    for step in range(count):
        if step:
            picked.redundancy[remaining] += redundancy(int(order[step - 1]), remaining)
            picked.count += 1
        best = first_best(score(picked)[remaining])
        order[step], remaining = remaining[best], np.delete(remaining, best)
    return order


class CountingSelector(Selector):
    """Scores features as `discretize` would code them, and passes on the original columns."""

    bins: int = bins_param()
    strategy: str = strategy_param()

    def _order(self, counts: Counts, count: int) -> IndexArray:
        """As `_rank`."""
        raise NotImplementedError

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        binner = Binner(X, levels, self._value("bins"), self._value("strategy"))
        return self._order(Counts(binner.offsets(X), Y), count)


class GreedySelector(CountingSelector):
    """Adds the remaining feature of the highest score, again and again."""

    def _score(self, counts: Counts, picked: Picked) -> FloatArray:
        raise NotImplementedError

    def _redundancy(self, counts: Counts, feature: int) -> FloatArray:
        """What one picked feature adds to `Picked.redundancy`."""
        return counts.information(feature)

    def _order(self, counts: Counts, count: int) -> IndexArray:
        return greedy(
            partial(self._score, counts),
            lambda feature, remaining: self._redundancy(counts, feature)[remaining],
            counts.n_features,
            count,
        )
