"""The label sets that a chain of models finds probable, and the decisions that follow from them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.errors import ConfigError
from mlexp.methods.base import Classifier
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.training import Queries
from mlexp.methods.inputs import stored_values
from mlexp.methods.numerics.design import BLOCK_CELLS
from mlexp.methods.parameters import OneOf, Whole, param
from mlexp.methods.ties import TIE, best_first, first_best

MOST_PATHS = 2**16
"""The most label sets that exact inference follows for one row."""


class Inference(Classifier):
    """The parameters of a method that follows many paths through a chain."""

    inference: str = param(
        "exact",
        OneOf("exact", "beam", "sample"),
        f"which label sets are followed; exact refuses a row with over {MOST_PATHS:,} possible",
    )
    width: int = param(10, Whole(1), "label sets that beam keeps after each label")
    n_samples: int = param(100, Whole(1), "label sets that sample draws")


class Paths(NamedTuple):
    """Partial label sets of some rows. Those of one row lie together, and the rows ascend."""

    rows: IndexArray
    sets: LabelArray
    logs: FloatArray
    """The log of each one's probability."""

    def take(self, chosen: IndexArray | slice) -> "Paths":
        return Paths(self.rows[chosen], self.sets[chosen], self.logs[chosen])


class Belief(NamedTuple):
    """One row's label sets."""

    sets: LabelArray
    logs: FloatArray
    weights: FloatArray
    """They sum to 1."""
    marginals: FloatArray

    def likeliest(self) -> BoolArray:
        decisions: BoolArray = self.sets[first_best(self.logs)] == 1
        return decisions

    def best_for_f1(self) -> BoolArray:
        """The decision of highest expected F1 (Dembczynski et al. 2011)."""
        decisions, labels = np.zeros(self.sets.shape[1], bool), np.flatnonzero(self.sets.any(0))
        sizes, size_of = np.unique(self.sets.sum(axis=1), return_inverse=True)
        by_size = (self.weights * (size_of == np.arange(len(sizes))[:, None])) @ self.sets[
            :, labels
        ]
        gains = 2 / (sizes + np.arange(1, len(labels) + 1)[:, None]) @ by_size
        totals = np.diagonal(np.cumsum(-np.sort(-gains, axis=1), axis=1))
        if count := first_best(np.append(self.weights[sizes[size_of] == 0].sum(), totals)):
            decisions[labels[best_first(gains[count - 1])[:count]]] = True
        return decisions


class Walk:
    """Follows a chain in bounded memory. Each way gives the rows' beliefs, in their order."""

    def __init__(self, models: LabelModels, order: IndexArray, X: Matrix) -> None:
        self._models, self._order, self._X = models, order, X
        row_cells = stored_values(X).size // X.shape[0] + len(order)
        self._at_once = max(1, BLOCK_CELLS // row_cells)

    def exact(self) -> Iterator[Belief]:
        return self._branch(_all_if_few)

    def beam(self, width: int) -> Iterator[Belief]:
        return self._branch(lambda paths: _likeliest(paths, width))

    def sample(self, draws: FloatArray) -> Iterator[Belief]:
        """`draws` is samples by labels, uniform in 0 to 1. All rows use the same."""
        n_rows, n_samples = self._X.shape[0], len(draws)
        step = max(1, self._at_once // n_samples)
        for start in range(0, n_rows, step):
            rows = np.arange(start, min(start + step, n_rows))
            paths = self._empty(np.repeat(rows, n_samples))
            marginals = np.zeros((len(rows), len(self._order)))
            for label in self._order:
                chances = self._chances(paths, label)
                marginals[:, label] = chances.reshape(len(rows), -1).mean(axis=1)
                paths.sets[:, label] = is_on = np.tile(draws[:, label], len(rows)) < chances
                paths.logs[:] += np.log(np.where(is_on, chances, 1 - chances))
            for (_, sets, logs), means in zip(_by_row(paths), marginals, strict=True):
                yield Belief(sets, logs, np.full(n_samples, 1 / n_samples), means)

    def _branch(self, keep: Callable[[Paths], Paths]) -> Iterator[Belief]:
        waiting = [(self._empty(np.arange(self._X.shape[0])), 0)]
        while waiting:
            paths, place = waiting.pop()
            if place == len(self._order):
                for _, sets, logs in _by_row(paths):
                    weights = softmax(logs)
                    yield Belief(sets, logs, weights, weights @ sets)
            elif len(paths.rows) > self._at_once and paths.rows[0] < paths.rows[-1]:
                cut = np.searchsorted(paths.rows, (paths.rows[0] + paths.rows[-1]) // 2 + 1)
                waiting += [(paths.take(half), place) for half in (np.s_[cut:], np.s_[:cut])]
            else:
                waiting.append((keep(self._extended(paths, self._order[place])), place + 1))

    def _extended(self, paths: Paths, label: int) -> Paths:
        """Each path with the label, and then without it, wherever that is possible."""
        chances = self._chances(paths, label)
        both = np.column_stack([chances, 1 - chances])
        parents, is_off = np.nonzero(both > 0)
        grown = paths.take(parents)
        grown.sets[:, label] = 1 - is_off
        grown.logs[:] += np.log(both[parents, is_off])
        return grown

    def _chances(self, paths: Paths, label: int) -> FloatArray:
        """The label's probability after each path."""
        chances = np.empty(len(paths.rows))
        for start in range(0, len(chances), self._at_once):
            part = slice(start, start + self._at_once)
            queries = Queries(self._X[paths.rows[part]], len(self._order))
            queries.decisions[:] = paths.sets[part]
            chances[part] = self._models.predict_label(label, queries).probabilities
        return np.clip(chances, 0, 1)

    def _empty(self, rows: IndexArray) -> Paths:
        return Paths(rows, np.zeros((len(rows), len(self._order)), np.int8), np.zeros(len(rows)))


def even_draws(n_samples: int, n_labels: int, rng: np.random.Generator) -> FloatArray:
    """Uniform numbers, one in each n-th of the range for each label. As all rows use them, a run
    of high or low ones would tilt every row alike."""
    strata = rng.permuted(np.tile(np.arange(n_samples)[:, None], n_labels), axis=0)
    draws: FloatArray = (strata + rng.random(strata.shape)) / n_samples
    return draws


def _all_if_few(paths: Paths) -> Paths:
    if np.bincount(paths.rows).max() > MOST_PATHS:
        raise ConfigError(
            f"Exact inference follows at most {MOST_PATHS:,} label sets for a row, and this chain "
            "gives more. Use `inference: beam` or `inference: sample`."
        )
    return paths


def _likeliest(paths: Paths, width: int) -> Paths:
    """Each row's likeliest paths; the earlier of equals."""
    order = np.lexsort((-np.round(paths.logs / TIE), paths.rows))
    places = np.arange(len(order)) - np.searchsorted(paths.rows, paths.rows)
    return paths.take(np.sort(order[places < width]))


def _by_row(paths: Paths) -> Iterator[Paths]:
    starts = np.flatnonzero(np.diff(paths.rows, prepend=-1))
    return map(paths.take, map(slice, starts, [*starts[1:], None]))
