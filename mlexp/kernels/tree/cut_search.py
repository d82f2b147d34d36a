"""The best cut of a numeric column, at a node whose rows all weigh 1.

The search sweeps from each end of the column to its zeros. With few classes it first bounds what
any cut within a block of entries can save, and then passes over most blocks.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined
from mlexp.kernels.sorted_table import LEAST_GAP
from mlexp.kernels.tree.entries import CLASS_BITS, is_cut, row_of, slot_row
from mlexp.kernels.tree.routing import SLACK
from mlexp.kernels.tree.split_search import NO_TEST, Tally, Test, rewind

SMALL_BLOCK, LARGE_BLOCK = 16, 32
FEW_CLASSES = CLASS_BITS + 1


class Sweep(NamedTuple):
    """Working space."""

    saved: FloatArray
    """What each cut that was looked at saves, or 0 if it is not allowed. The two sweeps fill it
    from its two ends."""
    slots: IndexArray
    """The slot after that cut."""
    cursors: IndexArray
    """Where each class stands at the start of each block, `FEW_CLASSES` to a block."""
    terms: FloatArray
    """The sum of their terms there."""
    bounds: FloatArray


@inlined
def _count_cuts(values: FloatArray, entries: IndexArray, first: int, end: int) -> int:
    """Between each of these entries and the one before it."""
    count = doubts = 0
    for i in range(end - first):
        key, other = entries[np.uint64(first + i - 1)] >> 32, entries[np.uint64(first + i)] >> 32
        count, doubts = count + (key != other), doubts | key & other & 1
    if doubts:
        count, previous = 0, np.inf
        for at in range(first - 1, end):
            value = values[np.uint64(entries[np.uint64(at)] >> 33)]
            count, previous = count + (previous + LEAST_GAP < value), value
    return count


@inlined
def _bound_block(
    tally: Tally, n_present: int, sweep: Sweep, block: int, width: int, counts: int
) -> None:
    """`counts` has a byte for each class. The terms and the sides are both convex. So the sides lie
    above a tangent, and against that each class does best with all its rows across, or none."""
    half = np.uint64(block * width + (width >> 1))
    slope = tally.sides[half + np.uint64(1)] - tally.sides[half]
    bound, terms = slope * (width >> 1) - tally.sides[half], 0.0
    for i in range(n_present):
        count = counts >> 8 * tally.present[i] & 255
        cursor = sweep.cursors[np.uint64(block * FEW_CLASSES + i)]
        sweep.cursors[np.uint64((block + 1) * FEW_CLASSES + i)] = cursor + count
        before, after = tally.terms[np.uint64(cursor)], tally.terms[np.uint64(cursor + count)]
        across = after - slope * count
        bound, terms = bound + (across if across > before else before), terms + after
    sweep.bounds[np.uint64(block)], sweep.terms[np.uint64(block + 1)] = bound, terms


@helper
def numeric_test(
    tally: Tally,
    n_present: int,
    sweep: Sweep,
    values: FloatArray,
    entries: IndexArray,
    span: IndexArray,
    zero_key: int,
    size: int,
    least: int,
) -> Test:
    start, end, most = span[0], span[2], size - least
    zeros = size - (end - start)
    if zeros == 0:  # one sweep will do, here and in every node below
        span[1] = end
    middle, n_cuts = span[1], 0
    for part in range(2):
        stored, inner = span[part + 1] - span[part], middle - 1 + part
        n_inside = (stored if stored <= most else most + 1) - least
        first = end - least - n_inside + 1 if part else start + least
        n_cuts += _count_cuts(values, entries, first, first + n_inside)
        if least <= stored <= most:
            n_cuts += is_cut(values, entries[np.uint64(inner)] >> 32, zero_key)
    if n_cuts == 0:
        return NO_TEST

    # A later cut wins only by more than the slack. So cuts far below the top, or below the charge
    # for the number of cuts, cannot bear on the winner, unless the slack is as large as a row.
    slack, charge = SLACK * size, tally.xlogx[np.uint64(n_cuts)] / n_cuts
    top, margin = charge, 0.05 + 100 * slack if size < 100_000 else np.inf
    n_forward, backward = 0, end - start
    for part in range(2 if middle < end else 1):
        stored, step = span[part + 1] - span[part], 1 - 2 * part
        origin, first_slot, seen = (
            (end - 1, end - start + 1, backward - 1) if part else (start, 0, 0)
        )
        reach = stored if stored < most else most
        width = LARGE_BLOCK if reach > 600 else SMALL_BLOCK
        n_blocks = (reach - 1) // width if len(tally.totals) <= FEW_CLASSES and reach > 40 else 0
        for i in range(n_present if n_blocks else 0):
            sweep.cursors[i] = tally.starts[tally.present[i]]
        for block in range(n_blocks):
            moved, counts = (block + 1) * width, 0
            lowest = np.uint64(origin - moved + 1 if part else origin + moved - width)
            for i in range(width):
                counts += 1 << 8 * (entries[lowest + np.uint64(i)] & CLASS_BITS)
            _bound_block(tally, n_present, sweep, block, width, counts)
            at = origin + step * moved
            key, other = entries[np.uint64(at - step)] >> 32, entries[np.uint64(at)] >> 32
            saved = sweep.terms[np.uint64(block + 1)] - tally.sides[np.uint64(moved)]
            is_sure = (key != other) & (key & other & 1 == 0) & (moved >= least)
            saved = saved if is_sure else 0.0
            top = saved if saved > top else top
        for block in range(n_blocks + 1):
            if block < n_blocks and sweep.bounds[block] < top - margin:
                continue
            for i in range(n_present if n_blocks else 0):
                cursor = sweep.cursors[np.uint64(block * FEW_CLASSES + i)]
                tally.cursors[np.uint64(tally.present[i])] = cursor
            moved, last = block * width, (block + 1) * width if block < n_blocks else reach
            terms, at = sweep.terms[block], origin + step * moved
            entry = entries[np.uint64(at)] if moved < last else 0
            while moved < last:  # each turn moves an entry across, and judges the cut after it
                kind, key = np.uint64(tally.y[row_of(entry)]), entry >> 32
                cursor = tally.cursors[kind]
                tally.cursors[kind] = cursor + 1
                terms += tally.terms[np.uint64(cursor + 1)] - tally.terms[np.uint64(cursor)]
                moved, at = moved + 1, at + step
                entry = entries[np.uint64(at)] if moved < stored else zero_key << 32
                saved = terms - tally.sides[np.uint64(moved)]
                saved = saved if is_cut(values, key, entry >> 32) & (moved >= least) else 0.0
                sweep.saved[np.uint64(seen)] = saved
                sweep.slots[np.uint64(seen)] = first_slot + step * moved
                seen, top = seen + step, saved if saved > top else top
        n_forward, backward = (n_forward, seen + 1) if part else (seen, backward)
        rewind(tally, n_present, entries, span[part], span[part + 1])
    if top == charge:
        return NO_TEST

    best, saved, bar = 0, 0.0, top - margin if top - margin > slack else slack
    for i in range(n_forward + end - start - backward):
        seen = i if i < n_forward else i - n_forward + backward
        if sweep.saved[np.uint64(seen)] > bar:
            best, saved = sweep.slots[np.uint64(seen)], sweep.saved[np.uint64(seen)]
            bar = saved + slack
    saved -= charge
    if saved / size < SLACK:
        return NO_TEST
    left = best if best <= middle - start else best - 1 + zeros
    below, above = slot_row(entries, span, best - 1), slot_row(entries, span, best)
    return saved / size, saved / -tally.sides[left], below, above
