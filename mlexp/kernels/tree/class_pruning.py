"""Prunes a tree of many classes, by the rules and the two methods of `pruning`."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import helper, inlined, kernel
from mlexp.kernels.sorted_table import SortedTable
from mlexp.kernels.tree.class_growing import weigh
from mlexp.kernels.tree.pruning import (
    CUT,
    RAISE,
    Pruning,
    add_row,
    collapse,
    descend,
    error_estimate,
    gather_rows,
    leaf_of,
    reachable,
    verdict_on,
    weigh_children,
)
from mlexp.kernels.tree.routing import Tree, everyone


@helper
def _estimate(weight: float, heaviest: float, pruning: Pruning) -> float:
    return error_estimate(weight, weight - heaviest, pruning)


@kernel
def prune_classes_fractional(
    table: SortedTable, y: IndexArray, n_classes: int, tree: Tree, pruning: Pruning
) -> Tree:
    """Prune a tree of any data, overwriting it."""
    collapse(tree, False)
    estimates, spread, counts = np.zeros(len(tree)), np.zeros(len(y) + 1), np.zeros(n_classes)
    stack = [(0, everyone(len(y)), False)]
    while stack:
        node, sample, children_done = stack.pop()
        at = tree[node]
        if children_done:
            as_it_stands, largest = weigh_children(tree, estimates, node)
            if_raised, trial = 0.0, [(largest, sample)]
            while trial:
                below, part = trial.pop()
                if tree[below]["n_children"]:
                    trial.extend(descend(table, tree, below, part, spread))
                else:
                    weight, heaviest = weigh(part, y, counts)
                    if_raised += _estimate(weight, heaviest, pruning)
            verdict = verdict_on(estimates[node], as_it_stands, if_raised)
            if verdict == CUT:
                at["n_children"] = 0
            elif verdict == RAISE:
                tree[node] = tree[largest]
                stack.append((node, sample, False))
            else:
                estimates[node] = as_it_stands
            continue
        at["weight"], at["positive"] = weigh(sample, y, counts)
        estimates[node] = _estimate(at["weight"], at["positive"], pruning)
        if at["n_children"]:
            stack.append((node, sample, True))
            for child, part in descend(table, tree, node, sample, spread):
                stack.append((child, part, False))
    return reachable(tree)


@inlined
def _count(first: int, links: IndexArray, y: IndexArray, counts: FloatArray, step: int) -> float:
    """Add `step` for each row of a linked list, and return the highest count reached."""
    row, highest = first, 0.0
    while row >= 0:
        counts[y[row]] += step
        highest, row = max(highest, counts[y[row]]), links[row]
    return highest


@inlined
def _most_common(rows: IndexArray, y: IndexArray, counts: FloatArray) -> float:
    highest = 0.0
    for row in rows:
        counts[y[row]] += 1
        highest = max(highest, counts[y[row]])
    for row in rows:
        counts[y[row]] = 0
    return highest


@kernel
def prune_classes_whole(
    table: SortedTable, y: IndexArray, n_classes: int, tree: Tree, pruning: Pruning
) -> Tree:
    """Prune a tree of data without missing values, overwriting it.

    Each row added to a node is taken to be of its heaviest class. That bounds its errors as a
    leaf from below, so an inner node's classes are counted again only if it might be cut.
    """
    collapse(tree, False)
    n_nodes, n_rows, counts = len(tree), len(y), np.zeros(n_classes)
    estimates, is_stale = np.zeros(n_nodes), np.zeros(n_nodes, dtype=np.int64)
    heads, links = np.full(n_nodes, -1), np.full(n_rows, -1)
    guest_heads, guest_links = np.full(n_nodes, -1), np.full(n_rows, -1)
    moved, leaves = np.zeros(n_rows, dtype=np.int64), np.zeros(n_rows, dtype=np.int64)
    below, n_guests = np.zeros(n_rows, dtype=np.int64), np.zeros(n_nodes)
    pending, stack = np.zeros(n_nodes, dtype=np.int64), np.zeros(n_nodes, dtype=np.int64)
    grown = tree.copy()
    for row in range(n_rows):
        add_row(table, tree, stack[0], row, 1, is_stale, heads, links)
    for node in range(n_nodes):
        tree[node] = grown[node]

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
        verdict, n_moved, largest = CUT, 0, node
        as_it_stands = if_raised = np.inf
        if at["n_children"]:
            as_it_stands, largest = weigh_children(tree, estimates, node)
            n_moved = gather_rows(tree, node, largest, heads, links, pending, moved)
            for i in range(n_moved):
                leaves[i] = leaf = leaf_of(table, tree, largest, moved[i])
                guest_links[moved[i]], guest_heads[leaf] = guest_heads[leaf], moved[i]
                n_guests[leaf] += 1
            if_raised = estimates[largest]
            for leaf in leaves[:n_moved]:
                if n_guests[leaf]:
                    own = _count(heads[leaf], links, y, counts, 1)
                    heaviest = max(own, _count(guest_heads[leaf], guest_links, y, counts, 1))
                    _count(heads[leaf], links, y, counts, -1)
                    _count(guest_heads[leaf], guest_links, y, counts, -1)
                    weight = tree[leaf]["weight"] + n_guests[leaf]
                    if_raised += _estimate(weight, heaviest, pruning) - estimates[leaf]
                    n_guests[leaf], guest_heads[leaf] = 0, -1
            at_best = _estimate(at["weight"], at["positive"], pruning)
            verdict = verdict_on(at_best, as_it_stands, if_raised)
        if verdict == CUT:
            rows = below[: gather_rows(tree, node, n_nodes, heads, links, pending, below)]
            at["positive"] = _most_common(rows, y, counts)
            estimates[node] = _estimate(at["weight"], at["positive"], pruning)
            verdict = verdict_on(estimates[node], as_it_stands, if_raised)
            if verdict == CUT:
                at["n_children"], heads[node] = 0, -1
                for row in rows:
                    links[row], heads[node] = heads[node], row
        if verdict == RAISE:
            tree[node], heads[node] = tree[largest], heads[largest]
            for row in moved[:n_moved]:
                add_row(table, tree, node, row, 1, is_stale, heads, links)
            continue
        if verdict != CUT:
            estimates[node] = as_it_stands
        is_stale[node] = False
        depth -= 1
    return reachable(tree)
