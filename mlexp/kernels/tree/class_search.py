"""A column's best test for a target of many classes.

Sums of c log2 c over the classes are updated as each row changes sides, and the rows that hold 0
are never visited. So a search costs the column's stored values, whatever the number of classes.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import inlined
from mlexp.kernels.rows import Rows
from mlexp.kernels.sorted_table import MISSING_RUN
from mlexp.kernels.tree.routing import SLACK
from mlexp.kernels.tree.split_search import (
    ROW_BITS,
    gain_ratio,
    is_cut,
    least_side,
    numeric_test,
    value_of,
    xlogx,
)


class Tally(NamedTuple):
    """A node's rows and classes, and working space. The zeros' row weighs 0."""

    y: IndexArray
    row_weights: FloatArray
    totals: FloatArray
    """Each class's weight."""
    rest: FloatArray
    """Equal to `totals` between searches."""
    side: FloatArray
    """All 0 between searches."""
    cuts: FloatArray
    """For the cut before each entry: the weight on its left, and both sides' sum of c log2 c."""
    whole: FloatArray


@inlined
def _row(entry: int) -> int:
    return (entry & ROW_BITS) >> 1


@inlined
def _add(counts: FloatArray, kind: int, weight: float, whole: FloatArray) -> float:
    """Add weight to a class, and return the change in the sum of c log2 c."""
    before = counts[np.uint64(kind)]
    counts[np.uint64(kind)] = before + weight
    return xlogx(before + weight, whole) - xlogx(before, whole)


@inlined
def _restore(tally: Tally, entries: IndexArray, first: int, last: int) -> None:
    for i in range(first, last):
        kind = np.uint64(tally.y[_row(entries[i])])
        tally.rest[kind], tally.side[kind] = tally.totals[kind], 0.0


@inlined
def _drop_missing(
    tally: Tally, entries: IndexArray, weight: float, terms: float
) -> tuple[int, float, float]:
    """Take the missing values out of `rest`: where they start, and the weight and terms left."""
    end = len(entries)
    while entries[end - 1] >> 32 == MISSING_RUN:
        end -= 1
        row = _row(entries[end])
        weight -= tally.row_weights[row]
        terms += _add(tally.rest, tally.y[row], -tally.row_weights[row], tally.whole)
    return end, weight, terms


@inlined
def nominal_class_test(
    tally: Tally, entries: IndexArray, weight: float, terms: float, min_leaf: int
) -> tuple[float, float]:
    """The gain and the ratio of a branch for each value; NaN if that is no candidate."""
    whole = tally.whole
    end, known, terms = _drop_missing(tally, entries, weight, terms)
    before, zeros, branch_terms, large = xlogx(known, whole) - terms, known, 0.0, 0
    at = 1  # the zeros' entry comes first
    while at < end:
        first, branch = at, 0.0
        while at < end and entries[at] >> 32 == entries[first] >> 32:
            row = _row(entries[at])
            kind, share = tally.y[row], tally.row_weights[row]
            terms += _add(tally.side, kind, share, whole) + _add(tally.rest, kind, -share, whole)
            branch += share
            at += 1
        for i in range(first, at):
            tally.side[np.uint64(tally.y[_row(entries[i])])] = 0.0
        zeros -= branch
        branch_terms += xlogx(branch, whole)
        large += branch > min_leaf - SLACK
    _restore(tally, entries, 1, len(entries))
    if large + (zeros > min_leaf - SLACK) < 2:
        return np.nan, np.nan
    branch_terms += xlogx(zeros, whole)
    saved = before - (branch_terms - terms)
    gain = saved / weight if abs(saved) >= SLACK else 0.0
    return gain, gain_ratio(gain, weight, branch_terms + xlogx(weight - known, whole), whole)


@inlined
def _sweep(
    tally: Tally, entries: IndexArray, at: int, step: int, known: float, terms: float
) -> int:
    """Fill in `cuts` from one end of the known values up to the zeros, and return their place."""
    whole, start, moved = tally.whole, at, 0.0
    while _row(entries[at]) != len(whole) - 1:
        row = _row(entries[at])
        kind, share = tally.y[row], tally.row_weights[row]
        others = tally.rest[np.uint64(kind)] - tally.side[np.uint64(kind)]
        terms += xlogx(others - share, whole) - xlogx(others, whole)
        terms += _add(tally.side, kind, share, whole)
        moved += share
        cut = at + 1 if step > 0 else at
        tally.cuts[cut, 0], tally.cuts[cut, 1] = moved if step > 0 else known - moved, terms
        at += step
    for i in range(min(start, at), max(start, at) + 1):
        tally.side[np.uint64(tally.y[_row(entries[i])])] = 0.0
    return at


@inlined
def numeric_class_test(
    data: Rows,
    column: int,
    tally: Tally,
    entries: IndexArray,
    size: int,
    weight: float,
    terms: float,
    min_leaf: int,
) -> tuple[float, float, float]:
    """The gain, the ratio and the midpoint of the best cut; NaN if that is no candidate."""
    whole = tally.whole
    end, known, terms = _drop_missing(tally, entries, weight, terms)
    for start, step in ((0, 1), (end - 1, -1)):
        zero_at = _sweep(tally, entries, start, step, known, terms)
    _restore(tally, entries, end, len(entries))
    least = least_side(0.1 * known / len(tally.totals), min_leaf)
    if 2 * least - (size - len(entries) + end) > SLACK:
        return np.nan, np.nan, np.nan
    best = before = xlogx(known, whole) - terms
    best_left, n_cuts, previous, below, above = 0.0, 0, -1, 0, 0
    for i in range(end):
        if i == zero_at and len(entries) > size:  # no row here holds 0
            continue
        left, entry = tally.cuts[i, 0], entries[i]
        is_allowed = previous >= 0 and min(left, known - left) > least - SLACK
        if is_allowed and is_cut(data, column, previous, entry):
            n_cuts += 1
            after = xlogx(left, whole) + xlogx(known - left, whole) - tally.cuts[i, 1]
            if after < best - SLACK * weight:
                best, best_left, below, above = after, left, previous, entry
        previous = entry
    gain, ratio = numeric_test(before - best, n_cuts, best_left, known, weight, whole)
    return gain, ratio, (value_of(data, column, below) + value_of(data, column, above)) / 2
