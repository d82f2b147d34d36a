"""The classes of a node whose rows all weigh 1, its nominal tests, and the choice among tests.

A test is its gain, its gain ratio, and the two rows around its cut. The gain is NaN if the column
offers none. Sums of c log2 c over the classes are updated as each row changes sides, and the rows
that hold 0 are never visited. So a search costs the stored values, whatever the number of classes.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined
from mlexp.kernels.tree.entries import row_of
from mlexp.kernels.tree.routing import SLACK

Test = tuple[float, float, float, float]
NO_TEST = (np.nan, 0.0, 0.0, 0.0)
MOST_LEAST = 25
"""No side of a cut has to weigh more."""


class Tally(NamedTuple):
    """A node's classes, and tables made from them."""

    y: IndexArray
    xlogx: FloatArray
    totals: IndexArray
    """Each class's rows."""
    present: IndexArray
    """It starts with the classes that have any."""
    starts: IndexArray
    """Each class's place in `terms`."""
    cursors: IndexArray
    """Equal to `starts` between searches."""
    terms: FloatArray
    """What a cut changes in a class's c log2 c, by the number of its rows on one side."""
    sides: FloatArray
    """The same for all the rows. A cut saves the sum of the terms, less this."""


@inlined
def least_side(known: float, n_classes: int, min_leaf: int) -> float:
    """The weight that each side of a cut needs."""
    least = 0.1 * known / n_classes
    if least - min_leaf < SLACK:
        return float(min_leaf)
    return float(MOST_LEAST) if least - MOST_LEAST > SLACK else least


@inlined
def least_rows(size: int, n_classes: int, min_leaf: int) -> int:
    return int(least_side(float(size), n_classes, min_leaf) - SLACK) + 1


@helper
def count_classes(tally: Tally, rows: IndexArray, n_before: int) -> int:
    """Count a node's classes in place of the last node's, and return how many are listed."""
    if len(tally.totals) == 2:
        ones = 0
        for i in range(len(rows)):
            ones += tally.y[np.uint64(rows[i])]
        tally.totals[0], tally.totals[1], tally.present[1] = len(rows) - ones, ones, 1
        return 2
    for i in range(n_before):
        tally.totals[tally.present[i]] = 0
    n_present = 0
    for i in range(len(rows)):
        kind = np.uint64(tally.y[np.uint64(rows[i])])
        if tally.totals[kind] == 0:
            tally.present[n_present] = kind
            n_present += 1
        tally.totals[kind] += 1
    return n_present


@helper
def tabulate(tally: Tally, n_present: int, size: int) -> None:
    start = 0
    for i in range(n_present):
        kind = tally.present[i]
        tally.starts[kind] = tally.cursors[kind] = start
        _both_sides(tally.xlogx, tally.totals[kind], tally.terms, start)
        start += tally.totals[kind] + 1
    _both_sides(tally.xlogx, size, tally.sides, 0)


@helper
def _both_sides(whole: FloatArray, total: int, table: FloatArray, start: int) -> None:
    left, all_on_one = 0, whole[total]
    while left <= total:
        both = whole[np.uint64(left)] + whole[np.uint64(total - left)]
        table[np.uint64(start + left)], left = both - all_on_one, left + 1


@inlined
def _step(whole: FloatArray, count: int) -> float:
    return whole[np.uint64(count + 1)] - whole[np.uint64(count)]


@inlined
def rewind(tally: Tally, n_present: int, entries: IndexArray, start: int, end: int) -> None:
    """Reset the cursors after a pass over some entries: class by class, if that is shorter."""
    for i in range(n_present if n_present <= end - start else end - start):
        kind = tally.present[i] if n_present <= end - start else tally.y[row_of(entries[start + i])]
        tally.cursors[np.uint64(kind)] = tally.starts[np.uint64(kind)]


@helper
def nominal_test(
    tally: Tally, n_present: int, entries: IndexArray, span: IndexArray, size: int, min_leaf: int
) -> Test:
    """A branch for each value."""
    whole, start, end = tally.xlogx, span[1], span[2]
    terms, zeros = 0.0, size - (end - start)
    split_info, large = whole[size] - whole[zeros], int(zeros >= min_leaf)
    for at in range(start, end):  # the stored values leave the branch of the zeros
        kind = np.uint64(tally.y[row_of(entries[np.uint64(at)])])
        gone = tally.cursors[kind] - tally.starts[kind]
        terms -= _step(whole, tally.totals[kind] - 1 - gone)
        tally.cursors[kind] += 1
    at = start
    while start < end:
        while at < end and entries[np.uint64(at)] >> 32 == entries[np.uint64(start)] >> 32:
            kind = np.uint64(tally.y[row_of(entries[np.uint64(at)])])
            tally.cursors[kind] = tally.starts[kind]
            at += 1
        for each in range(start, at):
            kind = np.uint64(tally.y[row_of(entries[np.uint64(each)])])
            terms += _step(whole, tally.cursors[kind] - tally.starts[kind])
            tally.cursors[kind] += 1
        split_info, large = split_info - whole[at - start], large + (at - start >= min_leaf)
        start = at
    rewind(tally, n_present, entries, span[1], end)
    if large < 2:
        return NO_TEST
    saved = terms + split_info if terms + split_info >= SLACK else 0.0
    return saved / size, saved / split_info, 0.0, 0.0


@inlined
def record(tests: FloatArray, n_tests: int, column: int, test: Test) -> int:
    """Add a test to the node's candidates, if it is one, and return their number."""
    at = np.uint64(n_tests)
    tests[at, 0], tests[at, 1], tests[at, 2], tests[at, 3] = test
    tests[at, 4] = column
    return n_tests + (test[0] == test[0])


@helper
def choose(tests: FloatArray, n_tests: int, averaged: BoolArray) -> int:
    """The first best ratio among tests of at least about the average gain; -1 if there is none."""
    total, count = 0.0, 0
    for i in range(n_tests):
        if averaged[np.uint64(tests[i, 4])]:
            total += tests[i, 0]
            count += 1
    chosen, best = -1, 0.0
    for i in range(n_tests if count else 0):
        if tests[i, 1] - best > SLACK and tests[i, 0] >= total / count - 1e-3:
            chosen, best = i, tests[i, 1]
    return chosen
