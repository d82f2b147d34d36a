"""A column's best test at a node whose rows all weigh 1, and the choice among the tests.

A test is its gain, its gain ratio, and the two values around its cut. The gain is NaN if the column
offers none. Sums of c log2 c over the classes are updated as each row changes sides, and the rows
that hold 0 are never visited. So a search costs the stored values, whatever the number of classes.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined
from mlexp.kernels.sorted_table import LEAST_GAP
from mlexp.kernels.tree.entries import row_of, value_of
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
    """Each class's place in `steps`."""
    cursors: IndexArray
    """Equal to `starts` between searches."""
    steps: FloatArray
    """How a class's c log2 c on both sides changes as its first, second, ... row crosses."""
    sides: FloatArray
    """The same sum over all rows, by the number on one side; infinite where no cut may lie."""
    saved: FloatArray
    """Working space: the information that each cut saves."""


@inlined
def least_side(known: float, n_classes: int, min_leaf: int) -> float:
    """The weight that each side of a cut needs."""
    least = 0.1 * known / n_classes
    if least - min_leaf < SLACK:
        return float(min_leaf)
    return float(MOST_LEAST) if least - MOST_LEAST > SLACK else least


@helper
def count_classes(tally: Tally, rows: IndexArray, n_before: int) -> int:
    """Count a node's classes in place of the last node's, and return how many it has."""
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
def tabulate(tally: Tally, n_present: int, size: int, least: float) -> None:
    whole, start = tally.xlogx, 0
    for i in range(n_present):
        kind = tally.present[i]
        total = tally.totals[kind]
        tally.starts[kind] = tally.cursors[kind] = start
        for k in range(total):
            tally.steps[start + k] = _step(whole, k) - _step(whole, total - 1 - k)
        start += total
    for left in range(size + 1):
        right = np.uint64(size - left)
        is_allowed = (left > least - SLACK) & (size - left > least - SLACK)
        tally.sides[left] = whole[left] + whole[right] - whole[size] if is_allowed else np.inf


@inlined
def _step(whole: FloatArray, count: int) -> float:
    return whole[np.uint64(count + 1)] - whole[np.uint64(count)]


@inlined
def _rewind(tally: Tally, n_present: int, entries: IndexArray, start: int, end: int) -> None:
    for i in range(n_present if n_present <= end - start else end - start):
        kind = tally.present[i] if n_present <= end - start else tally.y[row_of(entries, start + i)]
        tally.cursors[np.uint64(kind)] = tally.starts[np.uint64(kind)]


@inlined
def _sweep(
    tally: Tally, values: FloatArray, entries: IndexArray, at: int, count: int, slot: int, step: int
) -> tuple[int, float]:
    """Fill in `saved` from one end of a column to its zeros: the number of cuts, and the best."""
    terms, top, n_cuts, previous = 0.0, 0.0, 0, 0.0
    for moved in range(count + 1):
        value = value_of(values, entries, at) if moved < count else 0.0
        is_apart = previous + LEAST_GAP < value if step > 0 else value + LEAST_GAP < previous
        cost = tally.sides[moved]
        is_cut = is_apart & (cost < np.inf)
        tally.saved[np.uint64(slot)] = saved = (terms - cost) if is_cut else 0.0
        n_cuts, top = n_cuts + is_cut, saved if saved > top else top
        if moved < count:
            kind = np.uint64(tally.y[row_of(entries, at)])
            cursor = tally.cursors[kind]
            tally.cursors[kind] = cursor + 1
            terms += tally.steps[np.uint64(cursor)]
        previous, at, slot = value, at + step, slot + step
    return n_cuts, top


@inlined
def slot_value(values: FloatArray, entries: IndexArray, span: IndexArray, slot: int) -> float:
    """A column's slots are its negative values, its zeros as one, and its positive values."""
    at = span[0] + slot
    return 0.0 if at == span[1] else value_of(values, entries, at - (at > span[1]))


@helper
def numeric_test(
    tally: Tally,
    n_present: int,
    values: FloatArray,
    entries: IndexArray,
    span: IndexArray,
    size: int,
) -> Test:
    start, end = span[0], span[2]
    zeros = size - (end - start)
    if zeros == 0:  # one sweep will do, here and in every node below
        span[1] = end
    middle = span[1]
    n_cuts, top = _sweep(tally, values, entries, start, middle - start, 0, 1)
    _rewind(tally, n_present, entries, start, middle)
    if middle < end:
        more, other = _sweep(tally, values, entries, end - 1, end - middle, end - start + 1, -1)
        _rewind(tally, n_present, entries, middle, end)
        n_cuts, top = n_cuts + more, other if other > top else top
    if top * n_cuts <= tally.xlogx[n_cuts]:
        return NO_TEST
    # A later cut wins only by more than the slack. Where that is tiny, cuts far below the top
    # cannot bear on the winner, and passing over them saves mispredicted branches.
    slack, best = SLACK * size, 0
    bar = top - 0.25 if size < 4096 and top > 0.5 else slack
    for slot in range(end - start + 1):
        if tally.saved[slot] > bar:
            best, bar = slot, tally.saved[slot] + slack
    saved = tally.saved[best] - tally.xlogx[n_cuts] / n_cuts
    if best == 0 or saved / size < SLACK:
        return NO_TEST
    left = best if best <= middle - start else best - 1 + zeros
    below, above = (
        slot_value(values, entries, span, best - 1),
        slot_value(values, entries, span, best),
    )
    return saved / size, saved / -tally.sides[left], below, above


@helper
def nominal_test(
    tally: Tally,
    n_present: int,
    values: FloatArray,
    entries: IndexArray,
    span: IndexArray,
    size: int,
    min_leaf: int,
) -> Test:
    """A branch for each value."""
    whole, start, end = tally.xlogx, span[1], span[2]
    terms, zeros = 0.0, size - (end - start)
    split_info, large = whole[size] - whole[zeros], int(zeros >= min_leaf)
    for at in range(start, end):  # the stored values leave the branch of the zeros
        kind = np.uint64(tally.y[row_of(entries, at)])
        gone = tally.cursors[kind] - tally.starts[kind]
        terms -= _step(whole, tally.totals[kind] - 1 - gone)
        tally.cursors[kind] += 1
    at = start
    while start < end:
        while at < end and value_of(values, entries, at) == value_of(values, entries, start):
            kind = np.uint64(tally.y[row_of(entries, at)])
            tally.cursors[kind] = tally.starts[kind]
            at += 1
        for each in range(start, at):
            kind = np.uint64(tally.y[row_of(entries, each)])
            terms += _step(whole, tally.cursors[kind] - tally.starts[kind])
            tally.cursors[kind] += 1
        split_info, large = split_info - whole[at - start], large + (at - start >= min_leaf)
        start = at
    _rewind(tally, n_present, entries, span[1], end)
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
