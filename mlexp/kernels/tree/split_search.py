"""The gain and the gain ratio of a node's tests, and the choice among them."""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined
from mlexp.kernels.rows import Rows
from mlexp.kernels.sorted_table import LEAST_GAP, MISSING_RUN, SortedTable
from mlexp.kernels.tree.routing import SLACK, value_at

BLOCK = 16
ROW_BITS = 0xFFFFFFFF


@inlined
def xlogx(x: float, whole: FloatArray) -> float:
    if x < SLACK:
        return 0.0
    return whole[int(x)] if x == int(x) else x * np.log2(x)


@inlined
def _info(weight: float, positive: float, whole: FloatArray) -> float:
    return xlogx(weight, whole) - xlogx(positive, whole) - xlogx(weight - positive, whole)


@inlined
def gain_ratio(gain: float, weight: float, branch_terms: float, whole: FloatArray) -> float:
    split_info = xlogx(weight, whole) - branch_terms
    return gain / (split_info / weight) if split_info >= SLACK else 0.0


@inlined
def least_side(least: float, min_leaf: int) -> float:
    """The weight that each side of a cut needs, from a tenth of the known weight per class."""
    if least - min_leaf < SLACK:
        return float(min_leaf)
    return 25.0 if least - 25 > SLACK else least


@inlined
def nominal_test(
    counts: FloatArray,
    first: int,
    last: int,
    weight: float,
    positive: float,
    min_leaf: int,
    whole: FloatArray,
) -> tuple[float, float]:
    """The gain and the ratio of a branch for each value; NaN if that is no candidate."""
    rest = known = weight - counts[first, 0]
    large = 0
    for slot in range(first + 1, last):
        rest -= counts[slot, 0]
        large += counts[slot, 0] > min_leaf - SLACK
    if large + (rest > min_leaf - SLACK) < 2:
        return np.nan, np.nan
    rest_positive = positive - counts[first, 1]
    saved = _info(known, rest_positive, whole)
    branch_terms = xlogx(rest, whole) + xlogx(counts[first, 0], whole)
    for slot in range(first + 1, last):
        rest_positive -= counts[slot, 1]
        saved -= _info(counts[slot, 0], counts[slot, 1], whole)
        branch_terms += xlogx(counts[slot, 0], whole)
    saved -= _info(rest, rest_positive, whole)
    gain = saved / weight if abs(saved) >= SLACK else 0.0
    return gain, gain_ratio(gain, weight, branch_terms, whole)


@inlined
def numeric_test(
    saved: float, n_cuts: int, left: float, known: float, weight: float, whole: FloatArray
) -> tuple[float, float]:
    """The gain and the ratio of the best of `n_cuts` cuts; NaN if that is no candidate."""
    gain = (saved - np.log2(n_cuts)) / weight if n_cuts else 0.0
    if gain < SLACK:
        return np.nan, np.nan
    terms = xlogx(left, whole) + xlogx(known - left, whole) + xlogx(weight - known, whole)
    return gain, gain_ratio(gain, weight, terms, whole)


@inlined
def value_of(data: Rows, column: int, entry: int) -> float:
    row = (entry & ROW_BITS) >> 1
    return value_at(data, row, column) if row < len(data.starts) - 1 else 0.0


@inlined
def is_cut(data: Rows, column: int, below: int, above: int) -> bool:
    if ((below >> 32) == (above >> 32)) & ((above >> 32) & 1):
        return value_of(data, column, below) + LEAST_GAP < value_of(data, column, above)
    return (below >> 32) != (above >> 32)


@inlined
def _split_info(
    left: int, left_positive: int, size: int, positive: int, whole: FloatArray
) -> float:
    right, right_positive = size - left, positive - left_positive
    return (
        (whole[np.uint64(left)] + whole[np.uint64(right)])
        - (whole[np.uint64(left_positive)] + whole[np.uint64(left - left_positive)])
        - (whole[np.uint64(right_positive)] + whole[np.uint64(right - right_positive)])
    )


@inlined
def binary_test(
    ones: int, ones_positive: int, size: int, positive: int, min_leaf: int, whole: FloatArray
) -> tuple[float, float]:
    """As `nominal_test`, for two values, none missing, where all weights are 1."""
    if min(ones, size - ones) < min_leaf:
        return np.nan, np.nan
    saved = _split_info(0, 0, size, positive, whole)
    saved -= _split_info(ones, ones_positive, size, positive, whole)
    saved = saved if saved >= SLACK else 0.0
    return saved / size, saved / (whole[size] - whole[ones] - whole[size - ones])


@inlined
def cut_whole(
    data: Rows,
    column: int,
    entries: IndexArray,
    whole: FloatArray,
    size: int,
    positive: int,
    min_leaf: int,
) -> tuple[float, float, float]:
    """The gain, the ratio and the midpoint of the best cut, where all weights are 1.

    No cut within a block saves more than one that has all the block's positives, or all its
    negatives, on the left. That bound lets most blocks be passed over.
    """
    zero_row, zero_at, n_runs = len(whole) - 1, 0, 0
    zeros, zeros_positive = size - len(entries) + 1, positive - (entries[0] & 1)
    for i in range(1, len(entries)):
        entry = entries[np.uint64(i)]
        zeros_positive -= entry & 1
        zero_at += i * ((entry & ROW_BITS) >> 1 == zero_row)
        n_runs += entry >> 32 != entries[np.uint64(i - 1)] >> 32
    least = int(np.ceil(least_side(0.05 * size, min_leaf) - SLACK))
    best = before = _split_info(0, 0, size, positive, whole)
    # A cut that saves less than the charge for the number of cuts is no candidate.
    fewest_cuts = max(1, n_runs - 2 * least - 1)
    worthless = before - (whole[fewest_cuts] / fewest_cuts - 0.1)
    at = left = left_positive = best_left = previous = below = above = 0
    while at < len(entries) and size - left >= least:
        end = min(at + BLOCK, zero_at if at < zero_at else len(entries))
        if at == zero_at:
            end, count, ones = at + 1, zeros, zeros_positive
        else:
            count, ones = end - at, 0
            for i in range(np.uint64(at), np.uint64(end)):
                ones += entries[i] & 1
        bound = min(
            _split_info(left + ones, left_positive + ones, size, positive, whole),
            _split_info(left + count - ones, left_positive, size, positive, whole),
        )
        if count and bound <= min(best, worthless) + SLACK:
            here, here_positive = left, left_positive
            for i in range(np.uint64(at), np.uint64(end)):
                after = _split_info(here, here_positive, size, positive, whole)
                is_better = after < best - SLACK * size and least <= here <= size - least
                if is_better and is_cut(data, column, previous, entries[i]):
                    best, best_left, below, above = after, here, previous, entries[i]
                here, here_positive, previous = (
                    here + 1,
                    here_positive + (entries[i] & 1),
                    entries[i],
                )
        previous = entries[np.uint64(end - 1)] if count else previous
        at, left, left_positive = end, left + count, left_positive + ones
    if best > worthless or best == before:
        return np.nan, np.nan, np.nan
    n_cuts = left = 0
    for i in range(len(entries)):
        count, entry = zeros if i == zero_at else 1, entries[np.uint64(i)]
        if count:
            n_cuts += least <= left <= size - least and is_cut(data, column, previous, entry)
            left, previous = left + count, entry
    gain, ratio = numeric_test(
        before - best, n_cuts, float(best_left), float(size), float(size), whole
    )
    return gain, ratio, (value_of(data, column, below) + value_of(data, column, above)) / 2


@helper
def cut_weighted(
    data: Rows,
    column: int,
    entries: IndexArray,
    whole: FloatArray,
    row_weights: FloatArray,
    size: int,
    weight: float,
    positive: float,
    min_leaf: int,
) -> tuple[float, float, float]:
    """As `cut_whole`, for any weights and with missing values. The zeros' row weighs 0."""
    zero_row = len(whole) - 1
    zeros, zeros_positive, known, known_positive, n_known = weight, positive, weight, positive, size
    for entry in entries:
        share = row_weights[(entry & ROW_BITS) >> 1]
        zeros -= share
        zeros_positive -= share * (entry & 1)
        if entry >> 32 == MISSING_RUN:
            known -= share
            known_positive -= share * (entry & 1)
            n_known -= 1
    least = least_side(0.05 * known, min_leaf)
    if 2 * least - n_known > SLACK:
        return np.nan, np.nan, np.nan
    best = before = _info(known, known_positive, whole)
    left = left_positive = best_left = 0.0
    n_cuts = previous = below = above = 0
    for entry in entries:
        row = (entry & ROW_BITS) >> 1
        if row == zero_row and len(entries) > size:
            continue
        if min(left, known - left) > least - SLACK and is_cut(data, column, previous, entry):
            n_cuts += 1
            after = _info(left, left_positive, whole)
            after += _info(known - left, known_positive - left_positive, whole)
            if after < best - SLACK * weight:
                best, best_left, below, above = after, left, previous, entry
        left += zeros if row == zero_row else row_weights[row]
        left_positive += zeros_positive if row == zero_row else row_weights[row] * (entry & 1)
        previous = entry
    gain, ratio = numeric_test(before - best, n_cuts, best_left, known, weight, whole)
    return gain, ratio, (value_of(data, column, below) + value_of(data, column, above)) / 2


@helper
def choose(tests: FloatArray, averaged: BoolArray) -> int:
    """The first best ratio among tests of at least about the average gain; -1 if there is none."""
    total, count = 0.0, 0
    for i in range(len(tests)):
        if averaged[i] and not np.isnan(tests[i, 0]):
            total += tests[i, 0]
            count += 1
    chosen, best = -1, 0.0
    for i in range(len(tests) if count else 0):
        if tests[i, 0] >= total / count - 1e-3 and tests[i, 1] - best > SLACK:
            chosen, best = i, tests[i, 1]
    return chosen


@helper
def threshold_near(table: SortedTable, column: int, midpoint: float) -> float:
    """The largest training value that is not above the midpoint.

    Weka looks for it in row order, passing over a value within the slack of the best so far.
    That matters in data with six decimals, so it is done here too, among the values in doubt.
    """
    values, first, n_rows = table.sorted_values, table.column_starts[column], len(table.xlogx) - 1
    low, high = first, table.column_starts[column + 1]
    has_zeros = high - low <= n_rows
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if values[middle] - midpoint < SLACK else (low, middle)
    if table.sorted_rows[low] == n_rows and not has_zeros:
        low -= 1
    top = values[low]
    while low > first and values[low] - values[low - 1] <= SLACK:
        low -= 1
    if values[low] == top:
        return top
    threshold = -np.inf
    for row in range(n_rows):
        value = value_at(table.rows, row, column)
        if value <= top and value - threshold > SLACK:
            threshold = value
    return threshold
