"""Overlaps when the intersection is the minimum, which takes a pass over all pairs of rows."""

import math

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.fuzzy.groups import (
    LEAST_SIMILARITY,
    Groups,
    Values,
    find_values,
    form_groups,
    summed_logs,
)
from mlexp.kernels.jit import helper, kernel


@helper
def _similarity(is_same: bool, one_way: float, other_way: float) -> float:
    """exp(-|a - b|), given exp(a - b) and exp(b - a), or given 0 for nominal values."""
    return 1.0 if is_same else max(min(one_way, other_way), LEAST_SIMILARITY)


@helper
def _rise(values: Values, feature: int, value: int) -> float:
    return 0.0 if values.is_nominal[feature] else float(values.rise[value])


@kernel
def feature_overlap(
    values: Values, feature: int, others: IndexArray, groups: Groups, overlap: FloatArray
) -> None:
    """The overlap of one feature with each of some others."""
    a, b, size, sums = groups.a, groups.b, groups.size, groups.sums
    rise_a, fall_a = np.zeros(len(a)), np.zeros(len(a))
    rise_b, fall_b = np.zeros(len(a)), np.zeros(len(a))
    find_values(values, feature, groups.value_of_row)
    for position in range(len(others)):
        n_groups = form_groups(values, feature, others[position], groups)
        for i in range(n_groups):
            rise_a[i], fall_a[i] = _rise(values, feature, a[i]), values.fall[a[i]]
            rise_b[i], fall_b[i] = _rise(values, others[position], b[i]), values.fall[b[i]]
        for j in range(n_groups):
            a_j, rise_a_j, fall_a_j, size_j = a[j], rise_a[j], fall_a[j], size[j]
            b_j, rise_b_j, fall_b_j = b[j], rise_b[j], fall_b[j]
            for i in range(n_groups):
                in_a = _similarity(a[i] == a_j, rise_a[i] * fall_a_j, fall_a[i] * rise_a_j)
                in_b = _similarity(b[i] == b_j, rise_b[i] * fall_b_j, fall_b[i] * rise_b_j)
                sums[i] += size_j * min(in_a, in_b)
        overlap[position] = summed_logs(groups, n_groups)


@kernel
def add_label_overlap(
    values: Values,
    own: IndexArray,
    cosines: FloatArray,
    cosine_sums: FloatArray,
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
        for i in range(width):
            rise[i], fall[i] = _rise(values, feature, own[feature, i]), values.fall[own[feature, i]]
            to_zero[i] = _similarity(own[feature, i] == values.zero[feature], rise[i], fall[i])
            sums[i] = cosine_sums[i]
            if to_zero[i] < 1:
                sums[i] = 0
                for row in range(n_rows):
                    sums[i] += min(to_zero[i], cosines[row, i])
        for value in range(values.first[feature], values.first[feature + 1]):
            its_rise, its_fall = _rise(values, feature, value), values.fall[value]
            for i in range(width):
                is_same = own[feature, i] == value
                to_value[i] = _similarity(is_same, rise[i] * its_fall, fall[i] * its_rise)
            for position in range(values.row_starts[value], values.row_starts[value + 1]):
                line = cosines[values.rows[position]]
                for i in range(width):
                    sums[i] += min(to_value[i], line[i]) - min(to_zero[i], line[i])
        for i in range(width):
            overlap[feature] += math.log2(sums[i])
