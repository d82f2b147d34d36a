"""Grows a tree without sorting again, and counts nominal values only in the smaller children."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, inlined, kernel
from mlexp.kernels.sorted_table import MISSING_RUN, SortedTable
from mlexp.kernels.tree.routing import (
    NODE,
    SLACK,
    Sample,
    Tree,
    branches_of,
    divide,
    everyone,
    totals,
)
from mlexp.kernels.tree.split_search import (
    binary_test,
    choose,
    cut_weighted,
    cut_whole,
    nominal_test,
    threshold_near,
)


class Ordered(NamedTuple):
    """A node's part of the table's sorted numeric columns.

    An entry packs its run in the table, its row and its label as `run << 32 | row << 1 | y`,
    so that a scan reads one array and a child is made by one stable filter.
    """

    columns: IndexArray
    starts: IndexArray
    entries: IndexArray


@helper
def _count_values(table: SortedTable, sample: Sample, y: LabelArray) -> FloatArray:
    """The weight and the positive weight of each slot."""
    counts = np.zeros((table.first_slots[-1], 2))
    for i in range(len(sample.rows)):
        row, weight = sample.rows[i], sample.weights[i]
        positive = weight * y[row]
        for slot in table.slots[table.slot_starts[row] : table.slot_starts[row + 1]]:
            counts[slot, 0] += weight
            counts[slot, 1] += positive
    return counts


@helper
def _order_all(table: SortedTable, columns: IndexArray, y: LabelArray) -> Ordered:
    positions, starts = np.empty(len(columns), np.int64), np.zeros(len(columns) + 1, np.int64)
    n_numeric = 0
    for position in range(len(columns)):
        column = columns[position]
        if table.levels[column] == 0:
            size = table.column_starts[column + 1] - table.column_starts[column]
            positions[n_numeric], starts[n_numeric + 1] = position, starts[n_numeric] + size
            n_numeric += 1
    entries = np.empty(starts[n_numeric], dtype=np.int64)
    for i in range(n_numeric):
        part, first = entries[starts[i] : starts[i + 1]], table.column_starts[columns[positions[i]]]
        for j in range(len(part)):
            row = np.int64(table.sorted_rows[np.uint64(first + j)])
            run = np.int64(table.sorted_runs[np.uint64(first + j)])
            part[j] = run << 32 | row << 1 | (y[np.uint64(row)] if row < len(y) else 0)
    return Ordered(positions[:n_numeric], starts, entries)


@helper
def narrow(parent: Ordered, rows: IndexArray, is_inside: IndexArray, min_leaf: int) -> Ordered:
    """The entries of `rows`, without the columns that have too few left for a cut.

    `is_inside` marks only the zeros' row, before and after.
    """
    n_columns, kept = len(parent.columns), 0
    if n_columns == 0:
        return parent
    columns, starts = np.empty(n_columns, np.int64), np.zeros(n_columns + 1, np.int64)
    entries = np.empty(min(parent.starts[n_columns], (len(rows) + 1) * n_columns) + 1, np.int64)
    for row in rows:
        is_inside[row] = 1
    for i in range(n_columns):
        end = np.uint64(starts[kept])
        for entry in parent.entries[parent.starts[i] : parent.starts[i + 1]]:
            entries[end] = entry
            end += is_inside[np.uint32(entry) >> np.uint32(1)]
        if np.int64(end) - starts[kept] > min_leaf:
            columns[kept], starts[kept + 1] = parent.columns[i], end
            kept += 1
    for row in rows:
        is_inside[row] = 0
    return Ordered(columns[:kept], starts, entries)


@helper
def _can_split(weight: float, positive: float, min_leaf: int) -> bool:
    return weight > 2 * min_leaf - SLACK and min(positive, weight - positive) >= SLACK


@helper
def _with_room(tree: Tree, size: int) -> Tree:
    if size <= len(tree):
        return tree
    larger = np.zeros(2 * size, dtype=NODE)
    for node in range(len(tree)):
        larger[node] = tree[node]
    return larger


@helper
def add_children(
    table: SortedTable,
    tree: Tree,
    node: int,
    n_nodes: int,
    column: int,
    midpoint: float,
    sample: Sample,
    spread: FloatArray,
) -> tuple[Tree, list[Sample], int]:
    """Split a node: the tree with room for its children, their rows, and the one with most."""
    is_numeric = table.levels[column] == 0
    threshold = threshold_near(table, column, midpoint) if is_numeric else np.nan
    n_children = 2 if is_numeric else table.levels[column]
    parts = divide(sample, branches_of(table, column, threshold, sample.rows, spread), n_children)
    tree = _with_room(tree, n_nodes + n_children)
    tree[node]["column"], tree[node]["threshold"] = column, threshold
    tree[node]["first_child"], tree[node]["n_children"] = n_nodes, n_children
    largest = 0
    for child in range(n_children):
        largest = child if len(parts[child].rows) > len(parts[largest].rows) else largest
    return tree, parts, largest


@inlined
def _judge(
    table: SortedTable,
    columns: IndexArray,
    ordered: Ordered,
    counts: FloatArray,
    row_weights: FloatArray,
    size: int,
    weight: float,
    positive: float,
    min_leaf: int,
    tests: FloatArray,
) -> None:
    """Fill in each column's gain, ratio and midpoint at one node; NaN if it offers no test."""
    data, whole, slots, is_whole = table.rows, table.xlogx, table.first_slots, not table.has_missing
    for i in range(len(columns)):
        first, last = slots[columns[i]], slots[columns[i] + 1]
        if last == first + 2 and is_whole:
            ones, ones_positive = int(counts[first + 1, 0]), int(counts[first + 1, 1])
            pair = binary_test(ones, ones_positive, size, int(positive), min_leaf, whole)
        elif last > first:
            pair = nominal_test(counts, first, last, weight, positive, min_leaf, whole)
        else:
            pair = np.nan, np.nan
        tests[i, 0], tests[i, 1] = pair
    for j in range(len(ordered.columns)):
        i, entries = ordered.columns[j], ordered.entries[ordered.starts[j] : ordered.starts[j + 1]]
        if weight == size and entries[-1] >> 32 != MISSING_RUN:
            test = cut_whole(data, columns[i], entries, whole, size, int(positive), min_leaf)
        else:
            test = cut_weighted(
                data, columns[i], entries, whole, row_weights, size, weight, positive, min_leaf
            )
        tests[i, 0], tests[i, 1], tests[i, 2] = test


@kernel
def grow(
    table: SortedTable, y: LabelArray, columns: IndexArray, averaged: BoolArray, min_leaf: int
) -> Tree:
    """The unpruned tree on `columns`. `averaged` marks those that count in the average gain."""
    tree, n_nodes, sample = np.zeros(64, dtype=NODE), 1, everyone(len(y))
    tree[0]["weight"], tree[0]["positive"] = totals(sample, y)
    if not _can_split(tree[0]["weight"], tree[0]["positive"], min_leaf):
        return tree[:1]
    spread, row_weights = np.zeros(len(y) + 1), np.zeros(len(y) + 1)
    is_inside = np.zeros(len(y) + 1, dtype=np.uint8)
    is_inside[len(y)] = 1
    tests = np.empty((len(columns), 3))
    stack = [(0, sample, _order_all(table, columns, y), _count_values(table, sample, y))]
    while stack:
        node, sample, ordered, counts = stack.pop()
        size, weight, positive = len(sample.rows), tree[node]["weight"], tree[node]["positive"]
        for i in range(size if table.has_missing else 0):
            row_weights[sample.rows[i]] = sample.weights[i]
        _judge(
            table, columns, ordered, counts, row_weights, size, weight, positive, min_leaf, tests
        )
        chosen = choose(tests, averaged)
        if chosen < 0:
            continue

        tree, parts, largest = add_children(
            table, tree, node, n_nodes, columns[chosen], tests[chosen, 2], sample, spread
        )
        n_children = len(parts)
        for child in range(n_children):
            tree[n_nodes + child]["weight"], tree[n_nodes + child]["positive"] = totals(
                parts[child], y
            )
        # The largest child inherits the counts, less its siblings'. It is grown last, which
        # keeps the stack short.
        for turn in range(n_children):
            child = (largest + turn) % n_children
            own = _count_values(table, parts[child], y) if turn else counts
            for slot in range(len(counts) if turn else 0):
                counts[slot, 0] -= own[slot, 0]
                counts[slot, 1] -= own[slot, 1]
            if _can_split(
                tree[n_nodes + child]["weight"], tree[n_nodes + child]["positive"], min_leaf
            ):
                narrowed = narrow(ordered, parts[child].rows, is_inside, min_leaf)
                stack.append((n_nodes + child, parts[child], narrowed, own))
        n_nodes += n_children
    return tree[:n_nodes]
