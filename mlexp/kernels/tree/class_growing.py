"""Grows a tree for a target of many classes. A node's `positive` is its heaviest class's weight.

No node keeps a count for each class, so memory follows the data and not the number of classes.
"""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined, kernel
from mlexp.kernels.sorted_table import SortedTable
from mlexp.kernels.tree.class_search import Tally, nominal_class_test, numeric_class_test
from mlexp.kernels.tree.growing import Ordered, add_children, narrow
from mlexp.kernels.tree.routing import NODE, SLACK, Sample, Tree, everyone
from mlexp.kernels.tree.split_search import choose, xlogx


def grow_classes(
    table: SortedTable,
    y: IndexArray,
    n_classes: int,
    columns: IndexArray,
    averaged: BoolArray,
    min_leaf: int,
) -> Tree:
    """The unpruned tree on `columns`. `averaged` marks those that count in the average gain."""
    sizes = np.diff(table.column_starts)[columns]
    starts = np.append(0, np.cumsum(sizes))
    places = np.repeat(table.column_starts[columns] - starts[:-1], sizes) + np.arange(starts[-1])
    entries = table.sorted_runs[places].astype(np.int64) << 32
    entries |= table.sorted_rows[places].astype(np.int64) << 1
    totals, rest, side = np.zeros((3, n_classes))
    n_slots = len(y) + 1
    tally = Tally(
        np.append(y, 0), np.zeros(n_slots), totals, rest, side, np.zeros((n_slots, 2)), table.xlogx
    )
    ordered = Ordered(np.arange(len(columns)), starts, entries)
    return _grow(table, tally, ordered, columns, averaged, min_leaf)


@helper
def weigh(sample: Sample, y: IndexArray, counts: FloatArray) -> tuple[float, float]:
    """The weight of all rows, and of the heaviest class. `counts` is all 0, before and after."""
    weight = heaviest = 0.0
    for i in range(len(sample.rows)):
        weight += sample.weights[i]
        counts[y[sample.rows[i]]] += sample.weights[i]
        heaviest = max(heaviest, counts[y[sample.rows[i]]])
    for row in sample.rows:
        counts[y[row]] = 0.0
    return weight, heaviest


@inlined
def _enter(tally: Tally, sample: Sample) -> float:
    """Count a node's classes, and return their sum of c log2 c. Other classes are left stale."""
    for row in sample.rows:
        tally.totals[tally.y[row]] = 0.0
    terms = 0.0
    for i in range(len(sample.rows)):
        row = sample.rows[i]
        kind, tally.row_weights[row] = tally.y[row], sample.weights[i]
        terms -= xlogx(tally.totals[kind], tally.whole)
        tally.totals[kind] += sample.weights[i]
        terms += xlogx(tally.totals[kind], tally.whole)
        tally.rest[kind] = tally.totals[kind]
    return terms


@inlined
def _judge(
    table: SortedTable,
    tally: Tally,
    sample: Sample,
    ordered: Ordered,
    columns: IndexArray,
    weight: float,
    min_leaf: int,
    tests: FloatArray,
) -> None:
    """Fill in the gain, ratio and midpoint of each column that the node has kept."""
    terms, size = _enter(tally, sample), len(sample.rows)
    for j in range(len(ordered.columns)):
        column = columns[ordered.columns[j]]
        entries = ordered.entries[ordered.starts[j] : ordered.starts[j + 1]]
        if table.levels[column]:
            tests[j, 0], tests[j, 1] = nominal_class_test(tally, entries, weight, terms, min_leaf)
        else:
            tests[j, 0], tests[j, 1], tests[j, 2] = numeric_class_test(
                table.rows, column, tally, entries, size, weight, terms, min_leaf
            )


@kernel
def _grow(
    table: SortedTable,
    tally: Tally,
    ordered: Ordered,
    columns: IndexArray,
    averaged: BoolArray,
    min_leaf: int,
) -> Tree:
    n_rows = len(tally.y) - 1
    tree, n_nodes = np.zeros(64, dtype=NODE), 1
    spread, is_inside = np.zeros(n_rows + 1), np.zeros(n_rows + 1, dtype=np.uint8)
    is_inside[n_rows] = 1
    tests, is_averaged = np.empty((len(columns), 3)), averaged.copy()
    stack = [(0, everyone(n_rows), ordered)]
    while stack:
        node, sample, ordered = stack.pop()
        weight, heaviest = weigh(sample, tally.y, tally.side)
        tree[node]["weight"], tree[node]["positive"] = weight, heaviest
        if weight <= 2 * min_leaf - SLACK or weight - heaviest < SLACK:
            continue
        _judge(table, tally, sample, ordered, columns, weight, min_leaf, tests)
        for j in range(len(ordered.columns)):
            is_averaged[j] = averaged[ordered.columns[j]]
        chosen = choose(tests[: len(ordered.columns)], is_averaged)
        if chosen < 0:
            continue
        column = columns[ordered.columns[chosen]]
        tree, parts, largest = add_children(
            table, tree, node, n_nodes, column, tests[chosen, 2], sample, spread
        )
        # The largest child is grown last, which keeps the stack short.
        for turn in range(len(parts)):
            child = (largest + turn) % len(parts)
            rows = parts[child].rows
            own = narrow(ordered, rows, is_inside, min_leaf) if len(rows) > min_leaf else ordered
            stack.append((n_nodes + child, parts[child], own))
        n_nodes += len(parts)
    return tree[:n_nodes]
