"""The probabilities that a tree gives to new rows."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import bare_kernel, inlined
from mlexp.kernels.rows import Rows
from mlexp.kernels.tree.routing import MISSING, SLACK, Tree, branch_of, value_at

NO_BRANCH = -2


class Leaves(NamedTuple):
    """Only the classes that each leaf holds: a table of nodes by classes could take gigabytes."""

    starts: IndexArray
    """Where each node's entries start, and where the last node's end."""
    classes: IndexArray
    shares: FloatArray


def score(tree: Tree, slack: float, data: Rows, decisions: LabelArray) -> FloatArray:
    """Each row's share of positives. Columns beyond the data's are read from `decisions`."""
    shares = tree["positive"] / np.maximum(tree["weight"], SLACK)
    every_node = Leaves(np.arange(len(tree) + 1), np.zeros(len(tree), np.int64), shares)
    return score_classes(tree, every_node, 1, slack, data, decisions).ravel()


def score_classes(
    tree: Tree, leaves: Leaves, n_classes: int, slack: float, data: Rows, decisions: LabelArray
) -> FloatArray:
    """As `score`, rows by classes."""
    # The tree may come from a damaged model, and kernels check no bounds.
    if tree["column"][tree["n_children"] > 0].max(initial=-1) >= data.width + decisions.shape[1]:
        raise ValueError("a tree reads a column that the rows lack")
    scores, nodes = np.zeros((len(decisions), n_classes)), np.empty(len(tree), dtype=np.int64)
    _add_shares(tree, leaves, slack, data, decisions, nodes, np.empty(len(tree)), scores)
    return scores


@inlined
def _next_node(
    tree: Tree, node: int, slack: float, data: Rows, decisions: LabelArray, row: int
) -> int:
    """A row's child; `MISSING`; or `NO_BRANCH` if no training row went its way."""
    at = tree[node]
    if not at["n_children"]:
        return NO_BRANCH
    beyond = at["column"] - data.width
    value = value_at(data, row, at["column"]) if beyond < 0 else float(decisions[row, beyond])
    if value != value:
        return MISSING
    branch = branch_of(value, at["threshold"], slack)
    child = at["first_child"] + branch
    return child if 0 <= branch < at["n_children"] and tree[child]["weight"] >= SLACK else NO_BRANCH


@bare_kernel
def _add_shares(
    tree: Tree,
    leaves: Leaves,
    slack: float,
    data: Rows,
    decisions: LabelArray,
    nodes: IndexArray,
    shares: FloatArray,
    scores: FloatArray,
) -> None:
    """A row with no branch gets the node's shares or, if it has none, those of all the leaves below
    it. The nodes on that way are listed as their complements."""
    for row in range(len(scores)):
        nodes[0], shares[0], pending = 0, 1.0, 1
        while pending:
            pending -= 1
            node, share, following = nodes[pending], shares[pending], NO_BRANCH
            if node < 0:
                node = ~node
            else:
                following = _next_node(tree, node, slack, data, decisions, row)
            if following >= 0:
                nodes[pending] = following
                pending += 1
                continue
            first, end = leaves.starts[node], leaves.starts[node + 1]
            if following == NO_BRANCH and first < end:
                for i in range(first, end):
                    total = scores[row, leaves.classes[i]] + share * leaves.shares[i]
                    scores[row, leaves.classes[i]] = total if total < 1 else 1.0
                continue
            at = tree[node]
            for child in range(at["first_child"], at["first_child"] + at["n_children"]):
                if tree[child]["weight"] >= SLACK:
                    nodes[pending] = child if following == MISSING else ~child
                    shares[pending] = share * (tree[child]["weight"] / at["weight"])
                    pending += 1
