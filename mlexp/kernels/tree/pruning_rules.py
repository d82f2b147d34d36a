"""The rules by which a grown tree is collapsed, then pruned from the bottom up."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import helper
from mlexp.kernels.tree.routing import SLACK, Tree

KEEP, CUT, RAISE = 0, 1, 2


class Pruning(NamedTuple):
    confidence: float
    z: float
    """The normal quantile at 1 - confidence."""


@helper
def _upper_bound(weight: float, errors: float, z: float) -> float:
    """For at least one error, how many more to expect."""
    if errors + 0.5 >= weight:
        return weight - errors if weight > errors else 0.0
    f = (errors + 0.5) / weight
    root = np.sqrt(f / weight - f * f / weight + z * z / (4 * weight * weight))
    return weight * (f + z * z / (2 * weight) + z * root) / (1 + z * z / weight) - errors


@helper
def leaf_estimate(weight: float, heaviest: float, pruning: Pruning) -> float:
    """The errors to expect of a leaf."""
    errors = weight - heaviest
    if weight < SLACK:
        return 0.0
    if errors >= 1:
        return errors + _upper_bound(weight, errors, pruning.z)
    if_none = weight * (1 - pruning.confidence ** (1 / weight))
    return errors + if_none + errors * (_upper_bound(weight, 1.0, pruning.z) - if_none)


@helper
def collapse(tree: Tree, errors: FloatArray) -> None:
    """Make a leaf of each subtree that makes no fewer errors than one. `errors` is scratch."""
    for back in range(len(tree)):
        node = len(tree) - 1 - back
        at = tree[node]
        as_leaf = at["weight"] - at["positive"]
        errors[node] = 0.0 if at["n_children"] else as_leaf
        for child in range(at["first_child"], at["first_child"] + at["n_children"]):
            errors[node] += errors[child]
        if errors[node] >= as_leaf - 1e-3:
            at["n_children"] = 0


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
    if as_leaf - as_it_stands < 0.1 + SLACK and as_leaf - if_raised < 0.1 + SLACK:
        return CUT
    return RAISE if if_raised - as_it_stands < 0.1 + SLACK else KEEP


@helper
def list_reachable(tree: Tree, kept: IndexArray) -> int:
    """List the nodes that are left, and count them. Children are renumbered for `tree[kept]`."""
    kept[0], size, done = 0, 1, 0
    while done < size:
        at = tree[kept[done]]
        for child in range(at["n_children"]):
            kept[size + child] = at["first_child"] + child
        at["first_child"] = size
        size, done = size + at["n_children"], done + 1
    return size
