"""The one way in which a method holds out some of its own training rows, and scores them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.prediction import Prediction
from mlexp.methods.base import TrainingData
from mlexp.methods.numerics.prediction_rows import in_row_order
from mlexp.methods.parameters import Check, Whole


class Folds(Check):
    """A number of folds, or 0 for no hold-out."""

    def parse(self, value: Any) -> int:
        if (folds := Whole(0).parse(value)) == 1:
            raise ValueError(value)
        return folds

    def __str__(self) -> str:
        return "0, or a whole number of at least 2"


def out_of_fold(
    folds: list[IndexArray],
    predict: Callable[[IndexArray, IndexArray], Prediction],
    n_rows: int = 0,
) -> Prediction:
    """The folds' rows in order, from `predict(rest, rows)`, which learns from `rest`."""
    every = np.arange(n_rows or sum(map(len, folds)))
    return in_row_order(folds, [predict(np.setdiff1d(every, rows), rows) for rows in folds])


def even_folds(data: TrainingData, count: int, rng: np.random.Generator | None) -> list[IndexArray]:
    """At most `count` folds of whole groups, and at least one. Without `rng` they are in order."""
    n_rows = data.Y.shape[0]
    count = max(1, min(count, n_rows))
    if rng is None:
        return cut_parts(np.arange(n_rows), count, data.groups)
    return random_parts(n_rows, count, rng, data.groups)


def random_parts(
    n_rows: int, parts: int | list[int], rng: np.random.Generator, groups: IndexArray | None = None
) -> list[IndexArray]:
    """The shuffled rows, as a number of even folds or cut at a list of positions."""
    return cut_parts(
        rng.permutation(n_rows) if groups is None else _by_group(groups, rng), parts, groups
    )


def stratified_parts(
    y: IndexArray, folds: int, rng: np.random.Generator, groups: IndexArray | None = None
) -> list[IndexArray]:
    """Shuffled folds with even shares of a 0/1 target's positives. None is empty.

    Rows, or whole groups, are dealt out in turn, those with the most positives first.
    """
    units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    positives = np.bincount(units, y)
    order = rng.permutation(len(positives))
    order = order[np.argsort(-positives[order], kind="stable")]
    fold_of = np.argsort(order)[units] % folds
    return [np.flatnonzero(fold_of == fold) for fold in range(min(folds, len(order)))]


def cut_parts(
    order: IndexArray, parts: int | list[int], groups: IndexArray | None = None
) -> list[IndexArray]:
    """Consecutive stretches of the rows in `order`, the longer ones first.

    With groups, a group's rows follow its first, and each cut moves to the nearest boundary between
    groups. No part is then empty, so there can be fewer parts than were asked for.
    """
    plain = np.array_split(order, parts)
    if groups is None:
        return plain
    _, first, group = np.unique(groups[order], return_index=True, return_inverse=True)
    order = order[np.argsort(first[group], kind="stable")]
    boundaries = np.flatnonzero(np.diff(groups[order])) + 1
    if not len(boundaries):
        return [order]
    wanted = np.cumsum([len(part) for part in plain[:-1]])
    nearest = np.abs(boundaries - wanted[:, None]).argmin(axis=1)
    return np.split(order, boundaries[np.unique(nearest)])


def _by_group(groups: IndexArray, rng: np.random.Generator) -> IndexArray:
    """Shuffling the rows instead would put the large groups first."""
    return np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")
