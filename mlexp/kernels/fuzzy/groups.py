"""The features' distinct values, and the groups of rows that are equal in two features."""

import math
from typing import NamedTuple

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper

LEAST_SIMILARITY = math.exp(-1)
"""That of two different nominal values, and of a numeric feature's extremes."""


class Values(NamedTuple):
    """The distinct values of all features, numbered in one series and ascending within each."""

    first: IndexArray
    """Where each feature's values begin."""
    zero: IndexArray
    """Each feature's value 0, which is numbered whether it occurs or not."""
    is_nominal: BoolArray
    sizes: IndexArray
    """How many rows have each value."""
    rise: FloatArray
    """exp(value), or 1 if it is nominal."""
    fall: FloatArray
    """exp(-value), or 1 if it is nominal."""
    row_starts: IndexArray
    rows: IndexArray
    """The rows of each value but 0."""


class Groups(NamedTuple):
    """Room for the groups of rows with the same value a of one feature and b of another."""

    value_of_row: IndexArray
    """In the first feature."""
    ungrouped: IndexArray
    last_group: IndexArray
    """These two are by value of the first feature."""
    a: IndexArray
    b: IndexArray
    size: FloatArray
    sums: FloatArray
    """The sum of the group's rows in the intersection."""


@helper
def find_values(values: Values, feature: int, value_of_row: IndexArray) -> None:
    for row in range(len(value_of_row)):
        value_of_row[row] = values.zero[feature]
    for value in range(values.first[feature], values.first[feature + 1]):
        for i in range(values.row_starts[value], values.row_starts[value + 1]):
            value_of_row[values.rows[i]] = value


@helper
def form_groups(values: Values, feature: int, other: int, groups: Groups) -> int:
    """Fill `groups` in ascending order of b, and return how many there are."""
    value_of_row, ungrouped, last_group, a, b, size, sums = groups
    first, n_values = values.first[feature], values.first[feature + 1] - values.first[feature]
    starts, rows = values.row_starts, values.rows
    for value in range(n_values):
        ungrouped[value], last_group[value] = values.sizes[first + value], -1
    for i in range(starts[values.first[other]], starts[values.first[other + 1]]):
        ungrouped[value_of_row[rows[i]] - first] -= 1
    n_groups = 0
    for theirs in range(values.first[other], values.first[other + 1]):
        first_group = n_groups
        for value in range(n_values if theirs == values.zero[other] else 0):
            if ungrouped[value]:
                a[n_groups], b[n_groups], size[n_groups] = first + value, theirs, ungrouped[value]
                n_groups += 1
        for i in range(starts[theirs], starts[theirs + 1]):
            value = value_of_row[rows[i]] - first
            if last_group[value] < first_group:
                a[n_groups], b[n_groups], size[n_groups] = first + value, theirs, 0
                last_group[value] = n_groups
                n_groups += 1
            size[last_group[value]] += 1
    for group in range(n_groups):
        sums[group] = 0
    return n_groups


@helper
def summed_logs(groups: Groups, n_groups: int) -> float:
    total = 0.0
    for group in range(n_groups):
        total += groups.size[group] * math.log2(groups.sums[group])
    return total
