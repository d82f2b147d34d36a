"""A tree, the target that it learns, and the branch that a row takes."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined
from mlexp.kernels.rows import Rows
from mlexp.kernels.sorted_table import OCCUPIED_BITS, SortedTable

Tree = np.ndarray
"""An array of `NODE`, with the root first and a node's children side by side."""
NODE = np.dtype(
    [
        ("column", np.int64),
        ("threshold", np.float64),  # NaN if the column is nominal
        ("first_child", np.int64),
        ("n_children", np.int64),  # 0 in a leaf
        ("weight", np.float64),
        ("positive", np.float64),  # the heaviest class's weight; once fitted to a label, class 1's
    ]
)
SLACK = 1e-6
"""Weka's comparisons: "above" means by more than this, and "at least" allows this much less."""
EXACT = 5e-324
"""The least float. As a slack, it leaves a comparison exact."""
MISSING = -1


class Target(NamedTuple):
    """What one tree learns: some rows of a table, which it numbers from 0, and their classes."""

    sources: IndexArray
    """Each row's row in the table. They may repeat."""
    first_copies: IndexArray
    """For each row of the table, one of the rows that come from it; -1 if none does."""
    y: IndexArray
    n_classes: int
    averaged: BoolArray
    """The columns that count in the average gain."""
    min_leaf: int
    slack: float
    """For comparing a value with a threshold."""
    xlogx: FloatArray


@inlined
def value_at(data: Rows, row: int, column: int) -> float:
    low, size = data.starts[row], data.starts[row + 1] - data.starts[row]
    if size == data.width:
        return data.values[np.uint64(low + column)]
    while size > 1:
        half = size >> 1
        low += half * (data.columns[np.uint64(low + half)] <= column)
        size -= half
    return data.values[low] if size and data.columns[low] == column else 0.0


@inlined
def training_value(data: Rows, occupied: IndexArray, row: int, column: int) -> float:
    if len(data.columns) == 0 and len(data.values):
        return data.values[np.uint64(row * data.width + column)]
    bit = column & (OCCUPIED_BITS - 1)
    is_stored = occupied[np.uint64(row), np.uint64(bit >> 3)] >> (bit & 7) & 1
    return value_at(data, row, column) if is_stored else 0.0


@inlined
def branch_of(value: float, threshold: float, slack: float) -> int:
    if value != value:
        return MISSING
    if threshold != threshold:
        return int(value)
    return int(not value - threshold < slack)


@helper
def threshold_between(
    table: SortedTable, target: Target, column: int, row_below: int, row_above: int
) -> float:
    """The largest value among the target's rows that is not above the midpoint of a cut.

    The cut lies between the values of two rows, where a negative row stands for 0.
    Weka 3.6 looks for it in row order, passing over a value within the slack of the best so far.
    That matters in data with six decimals, so it is done here too, among the values in doubt.
    """
    below = value_at(table.rows, target.sources[row_below], column) if row_below >= 0 else 0.0
    above = value_at(table.rows, target.sources[row_above], column) if row_above >= 0 else 0.0
    midpoint = below / 2 + above / 2
    midpoint = midpoint if midpoint < above else below  # no float lies between huge neighbours
    values, first, zeros_at = table.sorted_values, table.marks[column, 0], table.marks[column, 1]
    low, high = first, table.marks[column, 2]
    while high - low > 1:
        middle = (low + high) >> 1
        if values[middle] - midpoint < target.slack:
            low = middle
        else:
            high = middle
    while low != zeros_at and values[low] > below:
        if target.first_copies[table.sorted_rows[low]] >= 0:
            break
        low -= 1
    top, may_be_unused = values[low], low == zeros_at and below != 0
    while low > first and values[low] - values[low - 1] <= target.slack:
        low -= 1
    if values[low] == top and not may_be_unused:
        return top
    threshold = -np.inf
    for i in range(len(target.sources)):
        value = value_at(table.rows, target.sources[i], column)
        if value <= top and value - threshold > target.slack:
            threshold = value
    return threshold
