"""Collapses a grown tree, then prunes it from the bottom up, with subtree raising."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.kernels.jit import helper, inlined, kernel
from mlexp.kernels.sorted_table import OCCUPIED_BITS, SortedTable
from mlexp.kernels.tree.routing import (
    NODE,
    SLACK,
    Sample,
    Tree,
    branch_of,
    branches_of,
    divide,
    everyone,
    totals,
    value_at,
)

KEEP, CUT, RAISE = 0, 1, 2


class Pruning(NamedTuple):
    confidence: float
    z: float
    """The normal quantile at 1 - confidence."""


@helper
def _upper_bound(weight: float, errors: float, pruning: Pruning) -> float:
    """For at least one error, how many more to expect."""
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    f, z = (errors + 0.5) / weight, pruning.z
    root = np.sqrt(f / weight - f * f / weight + z * z / (4 * weight * weight))
    return weight * (f + z * z / (2 * weight) + z * root) / (1 + z * z / weight) - errors


@helper
def _leaf_estimate(weight: float, positive: float, pruning: Pruning) -> float:
    return error_estimate(weight, min(positive, weight - positive), pruning)


@helper
def error_estimate(weight: float, errors: float, pruning: Pruning) -> float:
    if weight < SLACK:
        return 0.0
    if errors >= 1:
        return errors + _upper_bound(weight, errors, pruning)
    if_none = weight * (1 - pruning.confidence ** (1 / weight))
    return errors + if_none + errors * (_upper_bound(weight, 1.0, pruning) - if_none)


@helper
def collapse(tree: Tree, is_binary: bool) -> None:
    errors = np.zeros(len(tree))
    for node in range(len(tree) - 1, -1, -1):
        at = tree[node]
        as_leaf = at["weight"] - at["positive"]
        as_leaf = min(at["positive"], as_leaf) if is_binary else as_leaf
        errors[node] = 0.0 if at["n_children"] else as_leaf
        for child in range(at["first_child"], at["first_child"] + at["n_children"]):
            errors[node] += errors[child]
        if errors[node] >= as_leaf - 1e-3:
            at["n_children"] = 0


@helper
def reachable(tree: Tree) -> Tree:
    kept, size = np.empty(len(tree), dtype=NODE), 1
    kept[0] = tree[0]
    node = 0
    while node < size:
        for child in range(kept[node]["n_children"]):
            kept[size + child] = tree[kept[node]["first_child"] + child]
        kept[node]["first_child"] = size
        size += kept[node]["n_children"]
        node += 1
    return kept[:size]


@helper
def weigh_children(tree: Tree, estimates: FloatArray, node: int) -> tuple[float, int]:
    """The children's summed estimates, and the heaviest child: the last of equals."""
    first = tree[node]["first_child"]
    total, heaviest = 0.0, first
    for child in range(first, first + tree[node]["n_children"]):
        total += estimates[child]
        if tree[child]["weight"] > tree[heaviest]["weight"] - SLACK:
            heaviest = child
    return total, heaviest


@helper
def verdict_on(as_leaf: float, as_it_stands: float, if_raised: float) -> int:
    if as_leaf - min(as_it_stands, if_raised) < 0.1 + SLACK:
        return CUT
    return RAISE if if_raised - as_it_stands < 0.1 + SLACK else KEEP


@kernel
def prune_fractional(table: SortedTable, y: LabelArray, tree: Tree, pruning: Pruning) -> Tree:
    """Prune a tree of any data, overwriting it.

    The parts into which a missing value splits a row depend on all the rows, so all are sent
    down again for each subtree that might be raised.
    """
    collapse(tree, True)
    estimates, spread = np.zeros(len(tree)), np.zeros(len(y) + 1)
    stack = [(0, everyone(len(y)), False)]
    while stack:
        node, sample, children_done = stack.pop()
        at = tree[node]
        if not children_done:
            at["weight"], at["positive"] = totals(sample, y)
            estimates[node] = _leaf_estimate(at["weight"], at["positive"], pruning)
            if at["n_children"]:
                stack.append((node, sample, True))
                for child, part in descend(table, tree, node, sample, spread):
                    stack.append((child, part, False))
            continue
        as_it_stands, heaviest = weigh_children(tree, estimates, node)
        if_raised, trial = 0.0, [(heaviest, sample)]
        while trial:
            below, part = trial.pop()
            if tree[below]["n_children"]:
                trial.extend(descend(table, tree, below, part, spread))
            else:
                weight, positive = totals(part, y)
                if_raised += _leaf_estimate(weight, positive, pruning)
        verdict = verdict_on(estimates[node], as_it_stands, if_raised)
        if verdict == CUT:
            at["n_children"] = 0
        elif verdict == RAISE:
            tree[node] = tree[heaviest]
            stack.append((node, sample, False))
        else:
            estimates[node] = as_it_stands
    return reachable(tree)


@helper
def descend(
    table: SortedTable, tree: Tree, node: int, sample: Sample, spread: FloatArray
) -> list[tuple[int, Sample]]:
    at = tree[node]
    branches = branches_of(table, at["column"], at["threshold"], sample.rows, spread)
    parts = divide(sample, branches, at["n_children"])
    return [(at["first_child"] + child, parts[child]) for child in range(len(parts))]


@kernel
def prune_whole(table: SortedTable, y: LabelArray, tree: Tree, pruning: Pruning) -> Tree:
    """Prune a tree of data without missing values, overwriting it.

    A subtree's own rows stay where they are when it is raised. So each leaf keeps a linked list
    of its rows, only the other rows move, and only the nodes that they pass are pruned again.
    """
    collapse(tree, True)
    n_nodes = len(tree)
    estimates, is_stale = np.zeros(n_nodes), np.zeros(n_nodes, dtype=np.int64)
    heads, links = np.full(n_nodes, -1), np.full(len(y), -1)
    moved, leaves = np.zeros(len(y), dtype=np.int64), np.zeros(len(y), dtype=np.int64)
    pending, stack = np.zeros(n_nodes, dtype=np.int64), np.zeros(n_nodes, dtype=np.int64)
    extra, extra_positive = np.zeros(n_nodes), np.zeros(n_nodes)
    for node in range(n_nodes):
        tree[node]["weight"] = tree[node]["positive"] = 0
    for row in range(len(y)):
        add_row(table, tree, stack[0], row, y[row], is_stale, heads, links)

    depth = 1
    while depth:
        node, parent_depth = stack[depth - 1], depth
        at = tree[node]
        for child in range(at["first_child"], at["first_child"] + at["n_children"]):
            if is_stale[child]:
                stack[depth] = child
                depth += 1
        if depth > parent_depth:
            continue
        estimates[node] = _leaf_estimate(at["weight"], at["positive"], pruning)
        if at["n_children"]:
            as_it_stands, heaviest = weigh_children(tree, estimates, node)
            n_moved = gather_rows(tree, node, heaviest, heads, links, pending, moved)
            for i in range(n_moved):
                leaves[i] = leaf = leaf_of(table, tree, heaviest, moved[i])
                extra[leaf] += 1
                extra_positive[leaf] += y[moved[i]]
            if_raised = estimates[heaviest]
            for leaf in leaves[:n_moved]:
                if extra[leaf]:
                    weight = tree[leaf]["weight"] + extra[leaf]
                    positive = tree[leaf]["positive"] + extra_positive[leaf]
                    if_raised += _leaf_estimate(weight, positive, pruning) - estimates[leaf]
                    extra[leaf] = extra_positive[leaf] = 0
            verdict = verdict_on(estimates[node], as_it_stands, if_raised)
            if verdict == RAISE:
                tree[node], heads[node] = tree[heaviest], heads[heaviest]
                for row in moved[:n_moved]:
                    add_row(table, tree, node, row, y[row], is_stale, heads, links)
                continue
            if verdict == CUT:
                n_moved = gather_rows(tree, node, n_nodes, heads, links, pending, moved)
                at["n_children"], heads[node] = 0, -1
                for row in moved[:n_moved]:
                    links[row], heads[node] = heads[node], row
            else:
                estimates[node] = as_it_stands
        is_stale[node] = False
        depth -= 1
    return reachable(tree)


@inlined
def _child_of(table: SortedTable, tree: Tree, node: int, row: int) -> int:
    at = tree[node]
    bit = at["column"] & (OCCUPIED_BITS - 1)
    is_stored = table.occupied[np.uint64(row), np.uint64(bit >> 3)] >> (bit & 7) & 1
    value = value_at(table.rows, row, at["column"]) if is_stored else 0.0
    return at["first_child"] + branch_of(value, at["threshold"])


@inlined
def leaf_of(table: SortedTable, tree: Tree, node: int, row: int) -> int:
    while tree[node]["n_children"]:
        node = _child_of(table, tree, node, row)
    return node


@inlined
def add_row(
    table: SortedTable,
    tree: Tree,
    node: int,
    row: int,
    label: int,
    is_stale: IndexArray,
    heads: IndexArray,
    links: IndexArray,
) -> None:
    while True:
        tree[node]["weight"] += 1
        tree[node]["positive"] += label
        is_stale[node] = True
        if not tree[node]["n_children"]:
            break
        node = _child_of(table, tree, node, row)
    links[row], heads[node] = heads[node], row


@helper
def gather_rows(
    tree: Tree,
    top: int,
    skipped: int,
    heads: IndexArray,
    links: IndexArray,
    pending: IndexArray,
    rows: IndexArray,
) -> int:
    """Put into `rows` those below `top` that are not below `skipped`, and count them."""
    pending[0], depth, count = top, 1, 0
    while depth:
        depth -= 1
        at = tree[pending[depth]]
        row = -1 if at["n_children"] else heads[pending[depth]]
        while row >= 0:
            rows[count], row = row, links[row]
            count += 1
        for child in range(at["first_child"], at["first_child"] + at["n_children"]):
            if child != skipped:
                pending[depth] = child
                depth += 1
    return count
