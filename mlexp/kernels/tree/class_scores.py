"""The classes in a tree's leaves, and the probabilities that they give to new rows."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import kernel
from mlexp.kernels.rows import Rows
from mlexp.kernels.sorted_table import SortedTable
from mlexp.kernels.tree.pruning import descend
from mlexp.kernels.tree.routing import MISSING, SLACK, Tree, branch_of, everyone, value_at


class Leaves(NamedTuple):
    """Only the classes that each leaf holds: a table of nodes by classes could take gigabytes."""

    spans: IndexArray
    """Per node, where its entries start and end."""
    classes: IndexArray
    shares: FloatArray


@kernel
def count_leaves(table: SortedTable, y: IndexArray, n_classes: int, tree: Tree) -> Leaves:
    spans, counts = np.zeros((len(tree), 2), dtype=np.int64), np.zeros(n_classes)
    classes, shares, size = np.empty(len(y), dtype=np.int64), np.empty(len(y)), 0
    stack, spread = [(0, everyone(len(y)))], np.zeros(len(y) + 1)
    while stack:
        node, sample = stack.pop()
        if tree[node]["n_children"]:
            stack.extend(descend(table, tree, node, sample, spread))
            continue
        if size + len(sample.rows) > len(classes):  # missing values put a row in several leaves
            classes, shares = np.concatenate((classes, classes)), np.concatenate((shares, shares))
        for i in range(len(sample.rows)):
            counts[y[sample.rows[i]]] += sample.weights[i]
        spans[node, 0] = size
        for row in sample.rows:
            if counts[y[row]]:
                classes[size], shares[size] = y[row], counts[y[row]] / tree[node]["weight"]
                counts[y[row]] = 0
                size += 1
        spans[node, 1] = size
    return Leaves(spans, classes[:size].copy(), shares[:size].copy())


@kernel
def score_classes(
    tree: Tree, leaves: Leaves, n_classes: int, data: Rows, decisions: LabelArray
) -> FloatArray:
    """Rows by classes. Columns beyond the data's are read from `decisions`.

    A row whose branch is empty gets the classes of the node, by going to all the leaves below it.
    """
    scores = np.zeros((len(decisions), n_classes))
    nodes, shares = np.empty(len(tree), dtype=np.int64), np.empty(len(tree))
    goes_everywhere = np.empty(len(tree), dtype=np.bool_)
    for row in range(len(scores)):
        nodes[0], shares[0], goes_everywhere[0], pending = 0, 1.0, False, 1
        while pending:
            pending -= 1
            node, share, everywhere = nodes[pending], shares[pending], goes_everywhere[pending]
            at, branch = tree[node], MISSING
            if not at["n_children"]:
                for i in range(leaves.spans[node, 0], leaves.spans[node, 1]):
                    kind = leaves.classes[i]
                    scores[row, kind] = min(scores[row, kind] + share * leaves.shares[i], 1.0)
                continue
            if not everywhere:
                beyond = at["column"] - data.width
                value = value_at(data, row, at["column"]) if beyond < 0 else decisions[row, beyond]
                branch = branch_of(value, at["threshold"])
                child = at["first_child"] + branch
                if 0 <= branch < at["n_children"] and tree[child]["weight"] >= SLACK:
                    nodes[pending] = child
                    pending += 1
                    continue
            for child in range(at["first_child"], at["first_child"] + at["n_children"]):
                if tree[child]["weight"] >= SLACK:
                    nodes[pending] = child
                    shares[pending] = share * (tree[child]["weight"] / at["weight"])
                    goes_everywhere[pending] = everywhere or branch != MISSING
                    pending += 1
    return scores
