"""The information gain of each feature about one label, as Weka's InfoGainAttributeEval has it."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, kernel
from mlexp.kernels.sorted_table import SortedTable

TIE = 1e-10


@helper
def _info(size: int, positive: int, xlogx: FloatArray) -> float:
    return xlogx[np.uint64(size)] - xlogx[np.uint64(positive)] - xlogx[np.uint64(size - positive)]


@helper
def _spread_info(size: float, positive: float) -> float:
    negative = size - positive
    if min(positive, negative) < TIE:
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
    for at in range(low + 1, high):
        left, left_ones = sizes[np.uint64(at)] - sizes[low], ones[np.uint64(at)] - ones[low]
        after = _info(left, left_ones, xlogx) + _info(size - left, positive - left_ones, xlogx)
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


@kernel
def information_gains(table: SortedTable, y: LabelArray, first: int, last: int) -> FloatArray:
    """In bits, for the columns from `first` up to `last`."""
    n_rows, positive, gains = len(y), 0, np.zeros(last - first)
    for row in range(n_rows):
        positive += y[row]
    # How many rows, and how many positive ones, lie below each distinct value.
    sizes, ones = np.zeros(n_rows + 2, dtype=np.int64), np.zeros(n_rows + 2, dtype=np.int64)
    pending = np.empty(n_rows + 2, dtype=np.int64)
    for column in range(first, last):
        part = slice(table.marks[column, 0], table.marks[column, 3])
        values, rows = table.sorted_values[part], table.sorted_rows[part]
        zeros, zeros_positive = n_rows - len(rows) + 1, positive
        for row in rows:
            zeros_positive -= y[np.uint32(row)] if row < n_rows else 0
        n_values, known, known_positive, previous = 0, 0, 0, np.nan
        for i in range(len(rows)):
            if np.isnan(values[i]):
                break
            if rows[i] < n_rows or zeros:
                known += 1 if rows[i] < n_rows else zeros
                known_positive += y[np.uint32(rows[i])] if rows[i] < n_rows else zeros_positive
                n_values += values[i] != previous
                sizes[np.uint64(n_values)], ones[np.uint64(n_values)] = known, known_positive
                previous = values[i]

        after, n_bins, low, pending[0], depth = 0.0, 0, 0, n_values, min(n_values, 1)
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
            gains[column - first] = max(
                0.0, (_info(n_rows, positive, table.xlogx) - after) / n_rows
            )
    return gains
