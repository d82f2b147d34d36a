"""Overlaps when the intersection is the product, exact and with no pass over all pairs of rows.

For x <= y, exp(-|x - y|) is exp(x) exp(-y). So a sweep up a feature's values and one down sum
the similarities from running totals. A nominal feature's similarity is `LEAST_SIMILARITY`, and
the rest of 1 between equal values, so its sweeps start afresh at each value.
"""

import math

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.fuzzy.groups import (
    LEAST_SIMILARITY,
    Groups,
    Values,
    find_values,
    form_groups,
    summed_logs,
)
from mlexp.kernels.jit import helper, inlined, kernel


@inlined
def _add(tree: FloatArray, is_nominal: bool, place: int, up: float, down: float) -> None:
    """Add a weight times exp(value) and exp(-value) at a value's place, counted from 1.

    `tree` is a Fenwick tree of both, with the totals at 0; for a nominal feature, a plain table.
    """
    tree[0, 1] += down
    if is_nominal:
        tree[place, 1] += down
    else:
        while place < len(tree):
            tree[place, 0] += up
            tree[place, 1] += down
            place += place & -place


@inlined
def _near(tree: FloatArray, is_nominal: bool, place: int, rise: float, fall: float) -> float:
    """The sum of the weights added, each times its similarity to the value at this place."""
    if is_nominal:
        return float(LEAST_SIMILARITY * tree[0, 1] + (1 - LEAST_SIMILARITY) * tree[place, 1])
    below, above = 0.0, tree[0, 1]
    while place:
        below += tree[place, 0]
        above -= tree[place, 1]
        place &= place - 1
    return float(fall * below + rise * above)


@helper
def _clear(table: FloatArray) -> None:
    for i in range(len(table)):
        table[i, 0] = table[i, 1] = 0


@kernel
def feature_overlap(
    values: Values,
    feature: int,
    others: IndexArray,
    groups: Groups,
    tree: FloatArray,
    alone: FloatArray,
    overlap: FloatArray,
) -> None:
    """The overlap of one feature with each of some others.

    `tree` has room for two sums, and `alone` for one, for each of its values and one more.
    """
    before, is_nominal = values.first[feature] - 1, values.is_nominal[feature]
    rise, fall, a, b, sums = values.rise, values.fall, groups.a, groups.b, groups.sums
    find_values(values, feature, groups.value_of_row)
    _clear(tree)
    for place in range(1, len(tree)):
        size = values.sizes[before + place]
        _add(tree, is_nominal, place, size * rise[before + place], size * fall[before + place])
    for place in range(1, len(tree)):
        alone[place] = _near(tree, is_nominal, place, rise[before + place], fall[before + place])

    for position in range(len(others)):
        restarts = values.is_nominal[others[position]]
        n_groups = form_groups(values, feature, others[position], groups)
        for sweep in range(2):
            given, taken = (fall, rise) if sweep else (rise, fall)
            last = -1
            for step in range(n_groups):
                group = n_groups - 1 - step if sweep else step
                if step == 0 or (restarts and b[group] != last):
                    _clear(tree)
                last, place = b[group], a[group] - before
                up, down = rise[a[group]], fall[a[group]]
                sums[group] += taken[last] * _near(tree, is_nominal, place, up, down)
                weight = groups.size[group] * given[last]
                _add(tree, is_nominal, place, weight * up, weight * down)
        for group in range(n_groups):
            sums[group] += groups.size[group]
            if restarts:
                rest = LEAST_SIMILARITY * alone[a[group] - before]
                sums[group] = rest + (1 - LEAST_SIMILARITY) * sums[group]
        overlap[position] = summed_logs(groups, n_groups)


@kernel
def label_overlap(
    values: Values,
    label_starts: IndexArray,
    labels: IndexArray,
    cosine_sums: FloatArray,
    groups: Groups,
    totals: FloatArray,
    overlap: FloatArray,
) -> None:
    """Each feature's overlap with the labels, which are listed row by row.

    A cosine is a sum over labels, so `totals` has room for a running total of each.
    """
    value_of_row, order, weights, sums = groups.value_of_row, groups.a, groups.size, groups.sums
    n_rows = len(order)
    for row in range(n_rows):
        weights[row] = 1 / math.sqrt(max(label_starts[row + 1] - label_starts[row], 1))
    for feature in range(len(overlap)):
        find_values(values, feature, value_of_row)
        _sort_rows(values, feature, value_of_row, order)
        restarts = values.is_nominal[feature]
        for row in range(n_rows):
            sums[row] = 1
        for sweep in range(2):
            given, taken = (values.fall, values.rise) if sweep else (values.rise, values.fall)
            last = -1
            for step in range(n_rows):
                row = order[n_rows - 1 - step if sweep else step]
                if step == 0 or (restarts and value_of_row[row] != last):
                    for label in range(len(totals)):
                        totals[label] = 0
                last = value_of_row[row]
                for i in range(label_starts[row], label_starts[row + 1]):
                    sums[row] += weights[row] * taken[last] * totals[labels[i]]
                    totals[labels[i]] += weights[row] * given[last]
        overlap[feature] = 0
        for row in range(n_rows):
            if restarts:
                rest = LEAST_SIMILARITY * cosine_sums[row]
                sums[row] = rest + (1 - LEAST_SIMILARITY) * sums[row]
            overlap[feature] += math.log2(sums[row])


@helper
def _sort_rows(values: Values, feature: int, value_of_row: IndexArray, order: IndexArray) -> None:
    count = 0
    for value in range(values.first[feature], values.first[feature + 1]):
        for row in range(len(order) if value == values.zero[feature] else 0):
            if value_of_row[row] == value:
                order[count] = row
                count += 1
        for i in range(values.row_starts[value], values.row_starts[value + 1]):
            order[count] = values.rows[i]
            count += 1
