"""A column's best test, for rows of any weight and columns with missing values."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined
from mlexp.kernels.tree.entries import is_cut, row_of, slot_row
from mlexp.kernels.tree.routing import SLACK
from mlexp.kernels.tree.samples import Sample
from mlexp.kernels.tree.split_search import NO_TEST, Test, least_side


class Scales(NamedTuple):
    """Part of the `Target`, a node's weights by row and by class, and working space."""

    y: IndexArray
    xlogx: FloatArray
    n_classes: int
    min_leaf: int
    row_weights: FloatArray
    totals: FloatArray
    rest: FloatArray
    """Equal to `totals` between searches."""
    side: FloatArray
    """All 0 between searches."""
    cuts: FloatArray
    """For the cut before each slot: the weight on its left, and both sides' sum of c log2 c."""


@inlined
def _xlogx(x: float, whole: FloatArray) -> float:
    if x < SLACK:
        return 0.0
    return whole[int(x)] if x == int(x) else x * np.log2(x)


@inlined
def _add(counts: FloatArray, kind: int, weight: float, whole: FloatArray) -> float:
    """Add weight to a class, and return the change in the sum of c log2 c."""
    before = counts[np.uint64(kind)]
    counts[np.uint64(kind)] = before + weight
    return _xlogx(before + weight, whole) - _xlogx(before, whole)


@inlined
def _ratio(gain: float, weight: float, branch_terms: float, whole: FloatArray) -> float:
    split_info = _xlogx(weight, whole) - branch_terms
    return gain / (split_info / weight) if split_info >= SLACK else 0.0


@helper
def load(scales: Scales, sample: Sample) -> float:
    """Weigh a node's classes, and return their sum of c log2 c. Other classes are left stale."""
    for i in range(len(sample.rows)):
        scales.totals[scales.y[sample.rows[i]]] = 0.0
    terms = 0.0
    for i in range(len(sample.rows)):
        kind, scales.row_weights[sample.rows[i]] = scales.y[sample.rows[i]], sample.weights[i]
        terms += _add(scales.totals, kind, sample.weights[i], scales.xlogx)
        scales.rest[kind] = scales.totals[kind]
    return terms


@inlined
def _restore(scales: Scales, entries: IndexArray, start: int, end: int) -> None:
    for at in range(start, end):
        kind = np.uint64(scales.y[row_of(entries[np.uint64(at)])])
        scales.rest[kind], scales.side[kind] = scales.totals[kind], 0.0


@inlined
def _clear_side(scales: Scales, entries: IndexArray, start: int, end: int) -> None:
    for at in range(start, end):
        scales.side[np.uint64(scales.y[row_of(entries[np.uint64(at)])])] = 0.0


@inlined
def _drop_missing(
    scales: Scales, entries: IndexArray, span: IndexArray, weight: float, terms: float
) -> tuple[float, float]:
    """Take the missing values out of `rest`, and return the weight and the terms that are left."""
    for at in range(span[2], span[3]):
        row = row_of(entries[np.uint64(at)])
        weight -= scales.row_weights[row]
        terms += _add(scales.rest, scales.y[row], -scales.row_weights[row], scales.xlogx)
    return weight, terms


@helper
def weighted_nominal_test(
    scales: Scales, entries: IndexArray, span: IndexArray, weight: float, terms: float
) -> Test:
    whole, min_leaf, at = scales.xlogx, scales.min_leaf, span[1]
    known, terms = _drop_missing(scales, entries, span, weight, terms)
    before, zeros, branch_terms, large = _xlogx(known, whole) - terms, known, 0.0, 0
    while at < span[2]:
        first, branch = at, 0.0
        while at < span[2] and entries[at] >> 32 == entries[first] >> 32:
            row = row_of(entries[np.uint64(at)])
            kind, share = scales.y[row], scales.row_weights[row]
            terms += _add(scales.side, kind, share, whole) + _add(scales.rest, kind, -share, whole)
            branch += share
            at += 1
        _clear_side(scales, entries, first, at)
        zeros -= branch
        branch_terms += _xlogx(branch, whole)
        large += branch > min_leaf - SLACK
    _restore(scales, entries, span[1], span[3])
    if large + (zeros > min_leaf - SLACK) < 2:
        return NO_TEST
    branch_terms += _xlogx(zeros, whole)
    saved = before - (branch_terms - terms)
    gain = saved / weight if abs(saved) >= SLACK else 0.0
    return gain, _ratio(gain, weight, branch_terms + _xlogx(weight - known, whole), whole), 0.0, 0.0


@inlined
def _sweep(
    scales: Scales, entries: IndexArray, span: IndexArray, part: int, known: float, terms: float
) -> None:
    """Fill in `cuts` towards the zeros: over the negative values (part 0), or the positive."""
    whole, moved = scales.xlogx, 0.0
    for i in range(span[part + 1] - span[part]):
        at = span[2] - 1 - i if part else span[0] + i
        row = row_of(entries[np.uint64(at)])
        kind, share = scales.y[row], scales.row_weights[row]
        others = scales.rest[np.uint64(kind)] - scales.side[np.uint64(kind)]
        terms += _xlogx(others - share, whole) - _xlogx(others, whole)
        terms += _add(scales.side, kind, share, whole)
        moved += share
        slot = np.uint64(at - span[0] + 1)
        scales.cuts[slot, 0], scales.cuts[slot, 1] = known - moved if part else moved, terms
    _clear_side(scales, entries, span[part], span[part + 1])


@helper
def weighted_numeric_test(
    scales: Scales,
    values: FloatArray,
    entries: IndexArray,
    span: IndexArray,
    zero_key: int,
    size: int,
    weight: float,
    terms: float,
) -> Test:
    whole, has_zeros = scales.xlogx, size > span[3] - span[0]
    if not has_zeros:
        span[1] = span[2]
    known, terms = _drop_missing(scales, entries, span, weight, terms)
    for part in range(2):
        _sweep(scales, entries, span, part, known, terms)
    _restore(scales, entries, span[2], span[3])
    least = least_side(known, scales.n_classes, scales.min_leaf)
    if 2 * least - (size - (span[3] - span[2])) > SLACK:
        return NO_TEST
    best = before = _xlogx(known, whole) - terms
    best_left, best_slot, n_cuts, previous = 0.0, 0, 0, 0
    for slot in range(span[2] - span[0] + has_zeros):
        left, at = scales.cuts[slot, 0] if slot else 0.0, span[0] + slot
        key = zero_key if at == span[1] else entries[np.uint64(at - (at > span[1]))] >> 32
        if left > least - SLACK and known - left > least - SLACK and is_cut(values, previous, key):
            n_cuts += 1
            after = _xlogx(left, whole) + _xlogx(known - left, whole) - scales.cuts[slot, 1]
            if after < best - SLACK * weight:
                best, best_left, best_slot = after, left, slot
        previous = key
    gain = (before - best - np.log2(float(n_cuts))) / weight if n_cuts else 0.0
    if gain < SLACK:
        return NO_TEST
    branch_terms = _xlogx(best_left, whole) + _xlogx(known - best_left, whole)
    ratio = _ratio(gain, weight, branch_terms + _xlogx(weight - known, whole), whole)
    return gain, ratio, slot_row(entries, span, best_slot - 1), slot_row(entries, span, best_slot)
