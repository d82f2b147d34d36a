"""Distances between sparse rows with nominal features, and the nearest row of each class."""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, kernel

ROUNDING = 1e-13
"""Distances closer than this, as a share of the terms that they sum, are tied."""

Compressed = tuple[IndexArray, IndexArray, FloatArray]
"""The starts, indices and values of a CSR or CSC matrix."""


@kernel
def correct_for_overlap(
    queries: Compressed,
    columns: Compressed,
    is_nominal: BoolArray,
    is_squared: bool,
    distances: FloatArray,
) -> None:
    """Turn `distances[query, row]` from the sum of their two norms into their distance.

    The two differ only by the features in which both are non-zero.
    """
    query_starts, features, query_values = queries
    column_starts, all_rows, all_values = columns
    for query in range(len(distances)):
        line = distances[query]
        for cell in range(query_starts[query], query_starts[query + 1]):
            feature, x = features[cell], query_values[cell]
            start, end = column_starts[feature], column_starts[feature + 1]
            rows, values = all_rows[start:end], all_values[start:end]
            if is_nominal[feature]:
                for i in range(len(rows)):
                    line[rows[i]] -= 2.0 if values[i] == x else 1.0
            elif is_squared:
                for i in range(len(rows)):
                    line[rows[i]] -= 2 * x * values[i]
            else:
                for i in range(len(rows)):
                    line[rows[i]] += abs(x - values[i]) - abs(x) - abs(values[i])


@helper
def _first_nearest(distances: FloatArray, norm: float, candidates: IndexArray) -> int:
    """The first of the nearest candidates, or -1 if none is at a finite distance."""
    least = np.inf
    for row in candidates:
        least = min(least, distances[row])
    if least < np.inf:
        for row in candidates:
            if distances[row] <= least + ROUNDING * (norm + abs(least)):
                return row
    return -1


@kernel
def find_hits_and_misses(
    row: int,
    distances: FloatArray,
    norm: float,
    Y: LabelArray,
    by_class: IndexArray,
    n_negative: IndexArray,
    hits: IndexArray,
    misses: IndexArray,
) -> None:
    """Fill in one row's column of `hits` and `misses`, from its distances to all rows.

    `by_class[label]` lists the label's negative rows and then its positive ones, each in order.
    """
    nearest = _first_nearest(distances, norm, np.arange(len(Y), dtype=np.int32))
    for label in range(len(by_class)):
        # The nearest row serves its own class, so only the other one is searched.
        split = n_negative[label]
        others = by_class[label, :split] if Y[nearest, label] else by_class[label, split:]
        opposite = _first_nearest(distances, norm, others)
        if opposite < 0:
            hits[label, row], misses[label, row] = row, row
        elif Y[nearest, label] == Y[row, label]:
            hits[label, row], misses[label, row] = nearest, opposite
        else:
            hits[label, row], misses[label, row] = opposite, nearest
