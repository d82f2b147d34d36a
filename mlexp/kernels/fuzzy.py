"""The overlap of two similarity matrices: the sum over rows of log2 of their intersection's sum."""

import math
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import helper, kernel

LEAST_SIMILARITY = math.exp(-1)


class Values(NamedTuple):
    """The distinct values of all features, numbered in one series."""

    first: IndexArray
    """Where each feature's values begin. The first of them is 0, whether it occurs or not."""
    sizes: IndexArray
    """How many rows have each value."""
    rise: FloatArray
    """exp(value), or 0 if it is nominal."""
    fall: FloatArray
    """exp(-value), or 0 if it is nominal."""
    row_starts: IndexArray
    rows: IndexArray
    """The rows of each value but 0."""


@helper
def _similarity(is_same: bool, one_way: float, other_way: float) -> float:
    """exp(-|a - b|), given exp(a - b) and exp(b - a). No two values are more than 1 apart."""
    return 1.0 if is_same else max(min(one_way, other_way), LEAST_SIMILARITY)


@helper
def _intersect(a: float, b: float, is_product: bool) -> float:
    return a * b if is_product else min(a, b)


@kernel
def feature_overlap(
    values: Values,
    feature: int,
    others: IndexArray,
    n_rows: int,
    is_product: bool,
    overlap: FloatArray,
) -> None:
    """The overlap of one feature with each of some others. Rows equal in both form a group."""
    zero, n_values = values.first[feature], values.first[feature + 1] - values.first[feature]
    value_of_row = np.zeros(n_rows, np.int64)
    for value in range(n_values):
        for i in range(values.row_starts[zero + value], values.row_starts[zero + value + 1]):
            value_of_row[values.rows[i]] = value
    ungrouped, last_group = np.zeros(n_values, np.int64), np.zeros(n_values, np.int64)
    a, b, size = np.zeros(n_rows, np.int64), np.zeros(n_rows, np.int64), np.zeros(n_rows)
    rise_a, fall_a, rise_b, fall_b = (
        np.zeros(n_rows), np.zeros(n_rows), np.zeros(n_rows), np.zeros(n_rows)
    )  # fmt: skip
    sums = np.zeros(n_rows)

    for position in range(len(others)):
        other, n_groups = others[position], 0
        for value in range(n_values):
            ungrouped[value], last_group[value] = values.sizes[zero + value], -1
        for theirs in range(values.first[other] + 1, values.first[other + 1]):
            first_group = n_groups
            for i in range(values.row_starts[theirs], values.row_starts[theirs + 1]):
                value = value_of_row[values.rows[i]]
                if last_group[value] < first_group:
                    a[n_groups], b[n_groups], size[n_groups] = zero + value, theirs, 0
                    last_group[value] = n_groups
                    n_groups += 1
                size[last_group[value]] += 1
                ungrouped[value] -= 1
        for value in range(n_values):
            if ungrouped[value]:
                a[n_groups], b[n_groups] = zero + value, values.first[other]
                size[n_groups] = ungrouped[value]
                n_groups += 1

        for i in range(n_groups):
            rise_a[i], fall_a[i] = values.rise[a[i]], values.fall[a[i]]
            rise_b[i], fall_b[i] = values.rise[b[i]], values.fall[b[i]]
            sums[i] = 0
        for j in range(n_groups):
            a_j, rise_a_j, fall_a_j, size_j = a[j], rise_a[j], fall_a[j], size[j]
            b_j, rise_b_j, fall_b_j = b[j], rise_b[j], fall_b[j]
            for i in range(n_groups):
                in_a = _similarity(a[i] == a_j, rise_a[i] * fall_a_j, fall_a[i] * rise_a_j)
                in_b = _similarity(b[i] == b_j, rise_b[i] * fall_b_j, fall_b[i] * rise_b_j)
                sums[i] += size_j * _intersect(in_a, in_b, is_product)
        overlap[position] = 0
        for i in range(n_groups):
            overlap[position] += size[i] * math.log2(sums[i])


@kernel
def add_label_overlap(
    values: Values,
    own: IndexArray,
    cosines: FloatArray,
    cosine_sums: FloatArray,
    is_product: bool,
    overlap: FloatArray,
) -> None:
    """Add a block of rows' terms to each feature's overlap with the labels.

    `own` holds their values, features by block; `cosines` is all rows by block.
    """
    n_rows, width = cosines.shape
    rise, fall, sums = np.zeros(width), np.zeros(width), np.zeros(width)
    to_zero, to_value = np.zeros(width), np.zeros(width)
    for feature in range(len(own)):
        # First as if every row were 0 in this feature, then corrected for those that are not.
        zero = values.first[feature]
        for i in range(width):
            rise[i], fall[i] = values.rise[own[feature, i]], values.fall[own[feature, i]]
            to_zero[i] = _similarity(own[feature, i] == zero, rise[i], fall[i])
            sums[i] = to_zero[i] * cosine_sums[i]
            if not is_product and to_zero[i] < 1:
                sums[i] = 0
                for row in range(n_rows):
                    sums[i] += min(to_zero[i], cosines[row, i])
        for value in range(zero + 1, values.first[feature + 1]):
            its_rise, its_fall = values.rise[value], values.fall[value]
            for i in range(width):
                is_same = own[feature, i] == value
                to_value[i] = _similarity(is_same, rise[i] * its_fall, fall[i] * its_rise)
            for position in range(values.row_starts[value], values.row_starts[value + 1]):
                line = cosines[values.rows[position]]
                for i in range(width):
                    counted = _intersect(to_zero[i], line[i], is_product)
                    sums[i] += _intersect(to_value[i], line[i], is_product) - counted
        for i in range(width):
            overlap[feature] += math.log2(sums[i])
