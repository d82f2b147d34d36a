"""Prunes a tree of data without missing values, with subtree raising.

A subtree's own rows stay where they are when it is raised. So each leaf keeps a linked list of its
rows, only the other rows move, and only the nodes that they pass are pruned again.

A node keeps the count of one class, its `kind`. Its `positive` counts every row that joins it, and
so bounds the heaviest class from above. All classes are counted again only if that leaves a doubt.
"""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import bare_kernel, helper, inlined
from mlexp.kernels.rows import Rows
from mlexp.kernels.tree.growing import Places
from mlexp.kernels.tree.pruning_rules import (
    CUT,
    RAISE,
    Pruning,
    collapse,
    leaf_estimate,
    list_reachable,
    verdict_on,
    weigh_children,
)
from mlexp.kernels.tree.routing import Target, Tree, branch_of, training_value

END = 0
"""The lists hold each row plus 1."""
Notes = np.ndarray
"""An array of `NOTE`, one for each node."""
NOTE = np.dtype(
    [
        ("kind", np.int64),
        ("of_kind", np.int64),
        ("head", np.int64),
        ("is_stale", np.int64),
        # The rows that a leaf would gain by a raising:
        ("guests", np.int64),
        ("guests_of_kind", np.int64),
        ("guest_head", np.int64),
    ]
)


class Lists(NamedTuple):
    """Working space, all 0 at first."""

    links: IndexArray
    guest_links: IndexArray
    moved: IndexArray
    leaves: IndexArray
    """In the end, each row's leaf."""
    pending: IndexArray
    path: IndexArray
    """In the end, the nodes that are left."""
    class_counts: IndexArray


@helper
def _gather(tree: Tree, notes: Notes, top: int, skipped: int, lists: Lists, count: int) -> int:
    """Append to `moved` the rows below `top` that are not below `skipped`, and return its size."""
    lists.pending[0], depth = top, 1
    while depth:
        depth -= 1
        at = tree[lists.pending[depth]]
        link = END if at["n_children"] else notes[lists.pending[depth]]["head"]
        while link != END:
            lists.moved[count], link = link - 1, lists.links[link]
            count += 1
        for child in range(at["first_child"], at["first_child"] + at["n_children"]):
            if child != skipped:
                lists.pending[depth] = child
                depth += 1
    return count


@helper
def _commonest(y: IndexArray, rows: IndexArray, counts: IndexArray) -> tuple[int, int]:
    kind = highest = 0
    for i in range(len(rows)):
        counts[y[rows[i]]] += 1
        if counts[y[rows[i]]] > highest:
            kind, highest = y[rows[i]], counts[y[rows[i]]]
    for i in range(len(rows)):
        counts[y[rows[i]]] = 0
    return kind, highest


@inlined
def _child_of(
    data: Rows, occupied: IndexArray, tree: Tree, node: int, source: int, slack: float
) -> int:
    at = tree[np.uint64(node)]
    value = training_value(data, occupied, source, at["column"])
    return at["first_child"] + branch_of(value, at["threshold"], slack)


@helper
def _heaviest_with_guests(
    target: Target, tree: Tree, notes: Notes, leaf: int, lists: Lists, n_moved: int
) -> int:
    note = notes[leaf]
    size = int(tree[leaf]["weight"]) + note["guests"]
    of_kind = note["of_kind"] + note["guests_of_kind"]
    if 2 * of_kind >= size or note["guests"] == note["guests_of_kind"]:
        return of_kind
    if target.n_classes == 2:
        return size - of_kind
    end, link = _gather(tree, notes, leaf, -1, lists, n_moved), note["guest_head"]
    while link != END:
        lists.moved[end], link = link - 1, lists.guest_links[link]
        end += 1
    return _commonest(target.y, lists.moved[n_moved:end], lists.class_counts)[1]


@bare_kernel
def prune(
    data: Rows,
    occupied: IndexArray,
    target: Target,
    pruning: Pruning,
    tree: Tree,
    order: IndexArray,
    places: Places,
    notes: Notes,
    estimates: FloatArray,
    lists: Lists,
) -> int:
    """Prune what `grow` made, overwriting it, and return how many nodes are left."""
    y, links, moved, path = target.y, lists.links, lists.moved, lists.path
    collapse(tree, estimates)
    notes[0]["is_stale"] = True
    for node in range(len(tree)):
        at, note, low = tree[node], notes[node], places[node]["first_row"]
        note["kind"], note["of_kind"] = places[node]["kind"], int(at["positive"])
        if note["is_stale"]:
            for child in range(at["first_child"], at["first_child"] + at["n_children"]):
                notes[child]["is_stale"] = True
            for i in range(low, low if at["n_children"] else low + int(at["weight"])):
                links[order[i] + 1], note["head"] = note["head"], order[i] + 1

    depth = 1
    while depth:
        node, own_depth = path[depth - 1], depth
        at, note = tree[node], notes[node]
        for child in range(at["first_child"], at["first_child"] + at["n_children"]):
            if notes[child]["is_stale"]:
                path[depth] = child
                depth += 1
        if depth > own_depth:
            continue
        size = int(at["weight"])
        if target.n_classes == 2 and 2 * note["of_kind"] < size:
            note["kind"], note["of_kind"] = 1 - note["kind"], size - note["of_kind"]
        if 2 * note["of_kind"] >= size:
            at["positive"] = note["of_kind"]

        n_moved, largest, as_it_stands, if_raised = 0, node, np.inf, np.inf
        if at["n_children"]:
            as_it_stands, largest = weigh_children(tree, estimates, node)
            n_moved, if_raised = _gather(tree, notes, node, largest, lists, 0), estimates[largest]
        for i in range(n_moved):
            row, leaf = moved[i], largest
            source = target.sources[row]
            while tree[np.uint64(leaf)]["n_children"]:
                leaf = _child_of(data, occupied, tree, leaf, source, target.slack)
            lists.leaves[i], host = leaf, notes[leaf]
            lists.guest_links[row + 1], host["guest_head"] = host["guest_head"], row + 1
            host["guests"] += 1
            host["guests_of_kind"] += y[row] == host["kind"]
        for i in range(n_moved):
            leaf = lists.leaves[i]
            if notes[leaf]["guests"]:
                heaviest = float(_heaviest_with_guests(target, tree, notes, leaf, lists, n_moved))
                weight = tree[leaf]["weight"] + notes[leaf]["guests"]
                if_raised += leaf_estimate(weight, heaviest, pruning) - estimates[leaf]
                host = notes[leaf]
                host["guests"] = host["guests_of_kind"] = host["guest_head"] = 0

        estimates[node] = leaf_estimate(at["weight"], at["positive"], pruning)
        verdict = verdict_on(estimates[node], as_it_stands, if_raised)
        if verdict == CUT and (at["n_children"] or at["positive"] != note["of_kind"]):
            rows = moved[n_moved : _gather(tree, notes, node, -1, lists, n_moved)]
            if at["positive"] != note["of_kind"]:
                note["kind"], note["of_kind"] = _commonest(y, rows, lists.class_counts)
                at["positive"] = note["of_kind"]
                estimates[node] = leaf_estimate(at["weight"], at["positive"], pruning)
                verdict = verdict_on(estimates[node], as_it_stands, if_raised)
            if verdict == CUT:
                at["n_children"], note["head"] = 0, END
                for i in range(len(rows)):
                    links[rows[i] + 1], note["head"] = note["head"], rows[i] + 1
        if verdict == RAISE:
            tree[node], notes[node] = tree[largest], notes[largest]
            for i in range(n_moved):
                row, below = moved[i], node
                while True:
                    passed, host = tree[np.uint64(below)], notes[np.uint64(below)]
                    passed["weight"] += 1
                    passed["positive"] += 1
                    host["of_kind"] += y[row] == host["kind"]
                    host["is_stale"] = True
                    if not passed["n_children"]:
                        break
                    below = _child_of(
                        data, occupied, tree, below, target.sources[row], target.slack
                    )
                links[row + 1], host["head"] = host["head"], row + 1
            continue
        if verdict != CUT:
            estimates[node] = as_it_stands
        note["is_stale"] = False
        depth -= 1

    n_kept = list_reachable(tree, path)
    for leaf in range(n_kept):
        link = END if tree[path[leaf]]["n_children"] else notes[path[leaf]]["head"]
        while link != END:
            lists.leaves[link - 1], link = leaf, links[link]
    return n_kept
