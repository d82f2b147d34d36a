"""Grows a tree of data without missing values. It never sorts, and works in place.

A node's columns and counts are kept at a level. Each smaller child takes its rows out of them, to
the next level, and the largest child, which is grown last, inherits what is left. So there are at
most log2(rows) levels, and splitting off a few rows costs the flag columns only those rows.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray
from mlexp.kernels.jit import bare_kernel, helper
from mlexp.kernels.sorted_table import SortedTable
from mlexp.kernels.tree.cut_search import Sweep, numeric_test
from mlexp.kernels.tree.entries import ZEROS, hand_down, key_of_zeros
from mlexp.kernels.tree.routing import (
    SLACK,
    Target,
    Tree,
    branch_of,
    threshold_between,
    training_value,
)
from mlexp.kernels.tree.split_search import (
    MOST_LEAST,
    NO_TEST,
    Tally,
    choose,
    count_classes,
    least_rows,
    nominal_test,
    record,
    tabulate,
)

NO_ROOM = -1
Places = np.ndarray
"""An array of `PLACE`, one for each node."""
PLACE = np.dtype(
    [
        ("first_row", np.int64),  # in `order`
        ("level", np.int64),
        ("is_heir", np.int64),
        ("heir_may_split", np.int64),
        ("kind", np.int64),  # the heaviest class
        ("next", np.int64),  # the node to grow after this one's subtree
    ]
)


class Levels(NamedTuple):
    columns: IndexArray
    """Per level, the columns that may still offer a test. Unsigned, which indexes faster."""
    n_columns: IndexArray
    is_counted: BoolArray
    """The columns that have counts, and no entries."""
    counts: IndexArray
    """Levels by classes by columns: the rows that are not 0."""
    spans: IndexArray
    """Levels by columns."""
    entries: IndexArray


class Work(NamedTuple):
    order: IndexArray
    """The rows, with each node's side by side."""
    branches: IndexArray
    spare: IndexArray
    is_leaving: BoolArray
    tests: FloatArray


@helper
def _count_flags(
    table: SortedTable, target: Target, rows: IndexArray, counts: IndexArray, change: int
) -> None:
    for i in range(len(rows) if counts.shape[1] else 0):
        source, kind = target.sources[rows[i]], np.uint64(target.y[rows[i]])
        for at in range(table.flag_starts[source], table.flag_starts[source + 1]):
            counts[kind, table.flags[np.uint64(at)]] += change


@helper
def _leave(levels: Levels, level: int, rows: IndexArray, work: Work, may_split: bool) -> None:
    """Take a child's entries out of the level above its own."""
    for i in range(len(rows)):
        work.is_leaving[rows[i]] = True
    levels.n_columns[level] = n_columns = levels.n_columns[level - 1]
    for j in range(n_columns if may_split or len(levels.entries) else 0):
        column = levels.columns[level - 1, j]
        levels.columns[level, j] = column
        if not levels.is_counted[column]:
            parent, child = levels.spans[level - 1, column], levels.spans[level, column]
            hand_down(levels.entries, parent, child, work.is_leaving, work.spare, may_split)
    for i in range(len(rows)):
        work.is_leaving[rows[i]] = False


@helper
def _judge(
    table: SortedTable,
    target: Target,
    tally: Tally,
    n_present: int,
    sweep: Sweep,
    levels: Levels,
    level: int,
    size: int,
    tests: FloatArray,
) -> int:
    """List a node's tests and return their number. Drop the columns with too few values left."""
    whole, values, min_leaf = tally.xlogx, table.sorted_values, target.min_leaf
    least, fewest = least_rows(size, target.n_classes, min_leaf), min(min_leaf, MOST_LEAST)
    if len(levels.entries):
        tabulate(tally, n_present, size)
    counts, columns = levels.counts[level], levels.columns[level]
    before, n_tests, kept = 0.0, 0, 0
    for i in range(n_present):
        before += whole[tally.totals[tally.present[i]]]
    for j in range(levels.n_columns[level]):
        column, test = columns[j], NO_TEST
        is_nominal = table.levels[column] > 0
        if levels.is_counted[column]:
            ones, terms = 0, -before
            for i in range(n_present):
                kind = np.uint64(tally.present[i])
                count = counts[kind, column]
                ones += count
                terms += whole[np.uint64(count)] + whole[np.uint64(tally.totals[kind] - count)]
            smaller = min(ones, size - ones)
            split_info = whole[size] - whole[np.uint64(ones)] - whole[np.uint64(size - ones)]
            saved = terms + split_info if terms + split_info >= SLACK else 0.0
            if is_nominal:
                if smaller >= min_leaf:
                    test = saved / size, saved / split_info, 0.0, 0.0
            elif smaller >= least and saved / size >= SLACK:
                test = saved / size, saved / split_info, float(ZEROS), float(ZEROS)
        else:
            span = levels.spans[level, column]
            smaller = span[2] - span[0]
            if smaller >= fewest and is_nominal:
                test = nominal_test(tally, n_present, levels.entries, span, size, min_leaf)
            elif smaller >= fewest:
                zero_key = key_of_zeros(table.sorted_keys, table.marks, column)
                test = numeric_test(
                    tally, n_present, sweep, values, levels.entries, span, zero_key, size, least
                )
        columns[np.uint64(kept)] = column
        kept += smaller >= fewest
        n_tests = record(tests, n_tests, column, test)
    levels.n_columns[level] = kept
    return n_tests


@helper
def set_test(
    table: SortedTable, target: Target, tree: Tree, node: int, test: FloatArray, first_child: int
) -> int:
    """Give a node the test that `record` listed, and return its number of children."""
    at, column = tree[node], int(test[4])
    at["column"], at["first_child"] = column, first_child
    at["n_children"], at["threshold"] = table.levels[column], np.nan
    if at["n_children"] == 0:
        at["n_children"] = 2
        at["threshold"] = threshold_between(table, target, column, int(test[2]), int(test[3]))
    return at["n_children"]


@helper
def _divide(
    table: SortedTable, target: Target, tree: Tree, places: Places, node: int, work: Work
) -> int:
    """Order a node's rows by their branch, give its children theirs, and return the largest."""
    at, low = tree[node], places[node]["first_row"]
    column, threshold, first = at["column"], at["threshold"], at["first_child"]
    rows, end, largest = work.order[low : low + int(at["weight"])], low, first
    n_left = n_rest = 0
    for i in range(len(rows)):  # the first branch is set apart at once: mostly there are two
        row = rows[i]
        value = training_value(table.rows, table.occupied, target.sources[np.uint64(row)], column)
        branch = branch_of(value, threshold, target.slack)
        rows[np.uint64(n_left)] = work.spare[np.uint64(n_rest)] = row
        work.branches[np.uint64(n_rest)] = branch
        n_left, n_rest = n_left + (branch == 0), n_rest + (branch != 0)
    for child in range(first, first + at["n_children"]):
        tree[child]["weight"] = n_left if child == first else 0
    for i in range(n_rest):
        tree[np.uint64(first + work.branches[i])]["weight"] += 1
    for child in range(first, first + at["n_children"]):
        end += int(tree[child]["weight"])
        places[child]["first_row"] = low if child == first else end
        largest = child if tree[child]["weight"] > tree[largest]["weight"] else largest
    for i in range(n_rest):
        place = places[np.uint64(first + work.branches[i])]
        place["first_row"] -= 1
        work.order[np.uint64(place["first_row"])] = work.spare[i]
    return largest


@helper
def _may_split(y: IndexArray, rows: IndexArray, min_leaf: int) -> bool:
    for i in range(len(rows) if len(rows) >= 2 * min_leaf else 0):
        if y[rows[i]] != y[rows[0]]:
            return True
    return False


@bare_kernel
def grow(
    table: SortedTable,
    target: Target,
    tally: Tally,
    sweep: Sweep,
    levels: Levels,
    work: Work,
    tree: Tree,
    places: Places,
) -> int:
    """Fill in the unpruned tree below a prepared root, and return its size, or `NO_ROOM`."""
    node, n_nodes, n_present = 0, 1, 0
    while node >= 0:
        at, place = tree[node], places[node]
        size, level = int(at["weight"]), place["level"]
        rows = work.order[place["first_row"] : place["first_row"] + size]
        n_present, heaviest, place["kind"] = count_classes(tally, rows, n_present), 0, 0
        for i in range(n_present):
            if tally.totals[tally.present[i]] > heaviest:
                place["kind"], heaviest = tally.present[i], tally.totals[tally.present[i]]
        at["positive"], at["n_children"] = heaviest, 0
        at["column"], at["threshold"], at["first_child"] = 0, 0.0, 0
        may_split = size >= 2 * target.min_leaf and heaviest < size
        if not place["is_heir"]:
            if place["heir_may_split"]:
                _count_flags(table, target, rows, levels.counts[level - 1], -1)
            if level and size and (may_split or place["heir_may_split"]):
                _leave(levels, level, rows, work, may_split)
            if may_split:
                for i in range(n_present):
                    for column in range(levels.counts.shape[2]):
                        levels.counts[level, tally.present[i], column] = 0
                _count_flags(table, target, rows, levels.counts[level], 1)
        tests, chosen = work.tests, -1
        if may_split:
            n_tests = _judge(table, target, tally, n_present, sweep, levels, level, size, tests)
            chosen = choose(tests, n_tests, target.averaged)
        if chosen < 0:
            node = place["next"]
            continue

        n_children = set_test(table, target, tree, node, tests[chosen], n_nodes)
        if n_nodes + n_children > len(tree):
            return NO_ROOM
        heir, node = _divide(table, target, tree, places, node, work), place["next"]
        low, heir_size = places[heir]["first_row"], int(tree[heir]["weight"])
        if heir_size == size:  # the slack moved a threshold below the whole node
            at["n_children"] = 0
            continue
        heir_may_split = _may_split(target.y, work.order[low : low + heir_size], target.min_leaf)
        for turn in range(n_children):
            child = n_nodes + (heir - n_nodes + turn) % n_children
            places[child]["is_heir"], places[child]["level"] = turn == 0, level + (turn > 0)
            places[child]["heir_may_split"], places[child]["next"] = heir_may_split, node
            node = child
        n_nodes += n_children
    return n_nodes
