"""A tree, and how rows go down it."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, inlined, kernel
from mlexp.kernels.rows import Rows
from mlexp.kernels.sorted_table import SortedTable

Tree = np.ndarray
"""An array of `NODE`, with the root first and a node's children side by side."""
NODE = np.dtype(
    [
        ("column", np.int64),
        ("threshold", np.float64),  # NaN if the column is nominal
        ("first_child", np.int64),
        ("n_children", np.int64),  # 0 in a leaf
        ("weight", np.float64),
        ("positive", np.float64),  # of many classes, the weight of the heaviest
    ]
)
SLACK = 1e-6
"""Weka's comparisons: "above" means by more than this, and "at least" allows this much less."""
MISSING = -1


class Sample(NamedTuple):
    """The training rows that reach a node. A missing value leaves a row with part of its weight."""

    rows: IndexArray
    weights: FloatArray


@inlined
def value_at(data: Rows, row: int, column: int) -> float:
    low, size = data.starts[row], data.starts[row + 1] - data.starts[row]
    if size == data.width:
        return data.values[low + column]
    while size > 1:
        half = size >> 1
        low += half * (data.columns[np.uint64(low + half)] <= column)
        size -= half
    return data.values[low] if size and data.columns[low] == column else 0.0


@inlined
def branch_of(value: float, threshold: float) -> int:
    if np.isnan(value):
        return MISSING
    if np.isnan(threshold):
        return int(value)
    return int(not value - threshold < SLACK)


@helper
def branches_of(
    table: SortedTable, column: int, threshold: float, rows: IndexArray, spread: FloatArray
) -> IndexArray:
    """The branch of each row. `spread` is all zeros, before and after."""
    branches = np.empty(len(rows), dtype=np.int32)
    low, high = table.column_starts[column], table.column_starts[column + 1]
    if high - low > 4 * len(rows):
        for i in range(len(rows)):
            branches[i] = branch_of(value_at(table.rows, rows[i], column), threshold)
        return branches
    for place in range(low, high):
        spread[table.sorted_rows[place]] = table.sorted_values[place]
    for i in range(len(rows)):
        branches[i] = branch_of(spread[rows[i]], threshold)
    for place in range(low, high):
        spread[table.sorted_rows[place]] = 0
    return branches


@inlined
def _count(branches: IndexArray, branch: int) -> int:
    count = 0
    for i in range(len(branches)):
        count += branches[i] == branch
    return count


@helper
def divide(sample: Sample, branches: IndexArray, n_children: int) -> list[Sample]:
    """Each branch's rows. One with the value missing goes down all, in their proportions."""
    known, all_known, n_missing = np.zeros(n_children), 0.0, _count(branches, MISSING)
    for i in range(len(branches) if n_missing else 0):
        if branches[i] != MISSING:
            known[branches[i]] += sample.weights[i]
            all_known += sample.weights[i]
    parts = []
    for child in range(n_children):
        share = known[child] / all_known if all_known > 0 else 1 / n_children
        size = _count(branches, child) + (n_missing if share > SLACK else 0)
        rows, weights, filled = np.empty(size, dtype=np.uint32), np.empty(size), np.uint64(0)
        for i in range(len(branches)):
            if filled == np.uint64(size):
                break
            is_missing = branches[i] == MISSING
            rows[filled] = sample.rows[i]
            weights[filled] = sample.weights[i] * (share if is_missing else 1.0)
            filled += np.uint64((branches[i] == child) | (is_missing & (share > SLACK)))
        parts.append(Sample(rows, weights))
    return parts


@helper
def totals(sample: Sample, y: LabelArray) -> tuple[float, float]:
    weight = positive = 0.0
    for i in range(len(sample.rows)):
        weight += sample.weights[i]
        positive += sample.weights[i] * y[sample.rows[i]]
    return weight, positive


@helper
def everyone(n_rows: int) -> Sample:
    rows, weights = np.empty(n_rows, dtype=np.uint32), np.empty(n_rows)
    for row in range(n_rows):
        rows[row], weights[row] = row, 1.0
    return Sample(rows, weights)


@kernel
def score(tree: Tree, data: Rows, decisions: LabelArray) -> FloatArray:
    """Each row's share of positives. Columns beyond the data's are read from `decisions`."""
    scores = np.zeros(len(decisions))
    nodes, shares = np.empty(len(tree), dtype=np.int64), np.empty(len(tree))
    for row in range(len(scores)):
        nodes[0], shares[0], pending = 0, 1.0, 1
        while pending:
            pending -= 1
            at, share = tree[nodes[pending]], shares[pending]
            branch = at["n_children"]
            if branch:
                beyond = at["column"] - data.width
                if beyond < 0:
                    value = value_at(data, row, at["column"])
                else:
                    value = float(decisions[row, beyond])
                branch = branch_of(value, at["threshold"])
            if branch == MISSING:
                for child in range(at["first_child"], at["first_child"] + at["n_children"]):
                    if tree[child]["weight"] >= SLACK:
                        nodes[pending] = child
                        shares[pending] = share * (tree[child]["weight"] / at["weight"])
                        pending += 1
            elif (
                0 <= branch < at["n_children"]
                and tree[at["first_child"] + branch]["weight"] >= SLACK
            ):
                nodes[pending] = at["first_child"] + branch
                pending += 1
            else:
                scores[row] += share * (at["positive"] / at["weight"])
        scores[row] = min(scores[row], 1.0)
    return scores
