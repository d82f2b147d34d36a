"""The information gain of each feature about one label, as Weka's InfoGainAttributeEval has it."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import bare_kernel, helper
from mlexp.kernels.sorted_table import SortedTable

TIE = 1e-10
BLOCK = 32


@helper
def _info(size: int, positive: int, xlogx: FloatArray) -> float:
    return xlogx[np.uint64(size)] - xlogx[np.uint64(positive)] - xlogx[np.uint64(size - positive)]


@helper
def _after(left: int, left_ones: int, size: int, positive: int, xlogx: FloatArray) -> float:
    return _info(left, left_ones, xlogx) + _info(size - left, positive - left_ones, xlogx)


@helper
def _spread_info(size: float, positive: float) -> float:
    negative = size - positive
    if positive < TIE or negative < TIE:
        return 0.0
    return positive * np.log2(size / positive) + negative * np.log2(size / negative)


@helper
def _accepted_cut(
    sizes: IndexArray, ones: IndexArray, low: int, high: int, xlogx: FloatArray
) -> int:
    """Where Fayyad and Irani's rule cuts the distinct values from `low` to `high`; 0 if nowhere."""
    size, positive = sizes[high] - sizes[low], ones[high] - ones[low]
    before = _info(size, positive, xlogx)
    best, cut = before, 0
    # The cost below is over this, so most blocks of cuts need no look.
    worthless = before - (np.log2(high - low) - 1)
    for block in range(low + 1, high if before > 0 else 0, BLOCK):
        end = block + BLOCK if block + BLOCK < high else high
        left, left_ones = sizes[block] - sizes[low], ones[block] - ones[low]
        more_ones = ones[end - 1] - ones[block]
        more_zeros = sizes[end - 1] - sizes[block] - more_ones
        bar = (best if best < worthless else worthless) + 1e-6
        # The information left is concave, so it is least at a corner of the block's counts.
        is_promising = False
        for corner in range(4):
            up, across = (corner & 1) * more_ones, (corner >> 1) * more_zeros
            is_promising |= _after(left + up + across, left_ones + up, size, positive, xlogx) < bar
        for at in range(block, end if is_promising else block):
            left, left_ones = sizes[np.uint64(at)] - sizes[low], ones[np.uint64(at)] - ones[low]
            after = _after(left, left_ones, size, positive, xlogx)
            if after < best - TIE * size:
                best, cut = after, at
    if cut == 0:
        return 0
    left, left_ones = sizes[cut] - sizes[low], ones[cut] - ones[low]
    # Both classes are present here. A side with one class has entropy 0, so k = 2 serves it too.
    sides = _info(left, left_ones, xlogx) / left
    sides += _info(size - left, positive - left_ones, xlogx) / (size - left)
    cost = np.log2(high - low - 1) + np.log2(7) - 2 * (before / size - sides)
    return cut if before - best > cost else 0


def information_gains(table: SortedTable, y: LabelArray, first: int, last: int) -> FloatArray:
    """In bits, for the columns from `first` up to `last`."""
    gains, space = np.zeros(last - first), np.zeros((3, len(y) + 2), dtype=np.int64)
    padded = np.zeros(len(y) + 1, dtype=np.int8)  # for the row of the zeros
    padded[:-1] = y
    _fill_gains(table, padded, int(np.count_nonzero(y)), first, gains, *space)
    return gains


@bare_kernel
def _fill_gains(
    table: SortedTable,
    y: LabelArray,
    positive: int,
    first: int,
    gains: FloatArray,
    sizes: IndexArray,
    ones: IndexArray,
    pending: IndexArray,
) -> None:
    """`sizes` and `ones` count the rows, and the positive ones, below each distinct value."""
    n_rows, values, rows = len(y) - 1, table.sorted_values, table.sorted_rows
    for column in range(first, first + len(gains)):
        start, zeros_at = table.marks[column, 0], table.marks[column, 1]
        missing_from, end = table.marks[column, 2], table.marks[column, 3]
        zeros, zeros_positive = n_rows - (end - start - 1), positive
        for place in range(start, end if zeros else start):
            zeros_positive -= y[np.uint32(rows[np.uint64(place)])]
        n_values, known, known_positive, previous = 0, 0, 0, np.nan
        if table.is_flag[column] and zeros:
            n_values, known, known_positive = 2, n_rows, positive
            sizes[1], ones[1], sizes[2], ones[2] = zeros, zeros_positive, known, known_positive
        for place in range(start, start if n_values else missing_from):
            if place != zeros_at:
                known_positive += y[np.uint32(rows[np.uint64(place)])]
                known += 1
            elif zeros:
                known, known_positive = known + zeros, known_positive + zeros_positive
            else:
                continue
            value = values[np.uint64(place)]
            n_values, previous = n_values + (value != previous), value
            sizes[np.uint64(n_values)], ones[np.uint64(n_values)] = known, known_positive

        after, n_bins, low, pending[0], depth = 0.0, 0, 0, n_values, int(n_values > 0)
        while depth:
            high = pending[depth - 1]
            if table.levels[column]:
                cut = low + 1 if low + 1 < high else 0
            else:
                cut = _accepted_cut(sizes, ones, low, high, table.xlogx)
            if cut:
                pending[depth] = cut
                depth += 1
                continue
            size, size_positive = sizes[high] - sizes[low], ones[high] - ones[low]
            if known == n_rows:
                after += _info(size, size_positive, table.xlogx)
            else:  # the rows that miss the feature are spread over the bins in proportion
                share = size / known
                after += _spread_info(
                    share * n_rows, size_positive + share * (positive - known_positive)
                )
            n_bins, low, depth = n_bins + 1, high, depth - 1
        if n_bins > 1:
            saved = _info(n_rows, positive, table.xlogx) - after
            gains[column - first] = saved / n_rows if saved > 0 else 0.0
