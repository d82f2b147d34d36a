"""Grows a tree of any data. A row may go to several children, so each gets its own entries."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import helper, kernel
from mlexp.kernels.sorted_table import SortedTable
from mlexp.kernels.tree.cut_search import Sweep, numeric_test
from mlexp.kernels.tree.entries import key_of_zeros, row_of
from mlexp.kernels.tree.growing import NO_ROOM, set_test
from mlexp.kernels.tree.routing import SLACK, Target, Tree
from mlexp.kernels.tree.samples import Sample, descend, weigh
from mlexp.kernels.tree.split_search import (
    MOST_LEAST,
    Tally,
    choose,
    count_classes,
    least_rows,
    nominal_test,
    record,
    tabulate,
)
from mlexp.kernels.tree.weighted_search import (
    Scales,
    load,
    weighted_nominal_test,
    weighted_numeric_test,
)


class Ordered(NamedTuple):
    """A node's columns, with four positions each in `spans`."""

    columns: IndexArray
    spans: IndexArray
    entries: IndexArray


@helper
def _narrow(parent: Ordered, rows: IndexArray, is_inside: BoolArray, fewest: int) -> Ordered:
    """The entries of `rows`, without the columns that have too few left for a test."""
    n_columns, kept, end = len(parent.columns), 0, 0
    columns, spans = np.empty(n_columns, dtype=np.int64), np.empty(4 * n_columns, dtype=np.int64)
    entries = np.empty(min(len(parent.entries), len(rows) * n_columns) + 1, dtype=np.int64)
    for i in range(len(rows)):
        is_inside[rows[i]] = True
    for j in range(n_columns):
        for part in range(3):
            spans[4 * kept + part] = end
            for at in range(parent.spans[4 * j + part], parent.spans[4 * j + part + 1]):
                entries[np.uint64(end)] = entry = parent.entries[np.uint64(at)]
                end += is_inside[row_of(entry)]
        spans[4 * kept + 3], columns[kept] = end, parent.columns[j]
        if spans[4 * kept + 2] - spans[4 * kept] >= fewest:
            kept += 1
        else:
            end = spans[4 * kept]
    for i in range(len(rows)):
        is_inside[rows[i]] = False
    return Ordered(columns[:kept], spans, entries[:end])


@kernel
def grow_weighted(
    table: SortedTable,
    target: Target,
    tally: Tally,
    sweep: Sweep,
    scales: Scales,
    everyone: Sample,
    root: Ordered,
    is_inside: BoolArray,
    tests: FloatArray,
    tree: Tree,
) -> int:
    """Fill in the unpruned tree, which is all 0 at first, and return its size, or `NO_ROOM`."""
    values, min_leaf, n_classes = table.sorted_values, target.min_leaf, target.n_classes
    n_nodes, n_present, stack = 1, 0, [(0, everyone, root)]
    while stack:
        node, sample, ordered = stack.pop()
        at, size = tree[node], len(sample.rows)
        weight, heaviest, _ = weigh(sample, target.y, scales.side)
        at["weight"], at["positive"] = weight, heaviest
        if weight <= 2 * min_leaf - SLACK or weight - heaviest < SLACK:
            continue
        if node:
            ordered = _narrow(ordered, sample.rows, is_inside, min(min_leaf, MOST_LEAST))
        if weight == size:
            n_present = count_classes(tally, sample.rows, n_present)
            tabulate(tally, n_present, size)
        least = least_rows(size, n_classes, min_leaf)
        terms, entries, n_tests = load(scales, sample), ordered.entries, 0
        for j in range(len(ordered.columns)):
            column, span = ordered.columns[j], ordered.spans[4 * j : 4 * j + 4]
            zero_key = key_of_zeros(table.sorted_keys, table.marks, column)
            is_whole = weight == size and span[2] == span[3]
            if table.levels[column] and is_whole:
                test = nominal_test(tally, n_present, entries, span, size, min_leaf)
            elif is_whole:
                test = numeric_test(
                    tally, n_present, sweep, values, entries, span, zero_key, size, least
                )
            elif table.levels[column]:
                test = weighted_nominal_test(scales, entries, span, weight, terms)
            else:
                test = weighted_numeric_test(
                    scales, values, entries, span, zero_key, size, weight, terms
                )
            n_tests = record(tests, n_tests, column, test)
        chosen = choose(tests, n_tests, target.averaged)
        if chosen < 0:
            continue

        n_children = set_test(table, target, tree, node, tests[chosen], n_nodes)
        if n_nodes + n_children > len(tree):
            return NO_ROOM
        parts, largest = descend(table.rows, target, tree, node, sample), 0
        for i in range(n_children):
            largest = i if len(parts[i][1].rows) > len(parts[largest][1].rows) else largest
        if len(parts[largest][1].rows) == size:  # the slack moved a threshold below the whole node
            at["n_children"] = 0
            continue
        # The largest child is grown last, which keeps the stack short.
        for turn in range(n_children):
            child, part = parts[(largest + turn) % n_children]
            stack.append((child, part, ordered))
        n_nodes += n_children
    return n_nodes
