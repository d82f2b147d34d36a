"""The rows that reach a node, where a missing value leaves a row with part of its weight."""

from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import helper
from mlexp.kernels.rows import Rows
from mlexp.kernels.tree.routing import MISSING, SLACK, Target, Tree, branch_of, value_at


class Sample(NamedTuple):
    rows: IndexArray
    weights: FloatArray


@helper
def weigh(sample: Sample, y: IndexArray, counts: FloatArray) -> tuple[float, float, float]:
    """The weight of all rows, of the heaviest class and of class 1. `counts` is and stays all 0."""
    weight = heaviest = 0.0
    for i in range(len(sample.rows)):
        kind = y[sample.rows[i]]
        weight += sample.weights[i]
        counts[kind] += sample.weights[i]
        heaviest = counts[kind] if counts[kind] > heaviest else heaviest
    positive = counts[1]
    for i in range(len(sample.rows)):
        counts[y[sample.rows[i]]] = 0.0
    return weight, heaviest, positive


@helper
def descend(
    data: Rows, target: Target, tree: Tree, node: int, sample: Sample
) -> list[tuple[int, Sample]]:
    """Each child with its rows. One with the value missing goes to all, in their proportions."""
    at, size = tree[node], len(sample.rows)
    branches, known = np.empty(size, dtype=np.int64), np.zeros(at["n_children"])
    sizes, all_known, n_missing = np.zeros(at["n_children"]), 0.0, 0
    for i in range(size):
        value = value_at(data, target.sources[sample.rows[i]], at["column"])
        branches[i] = branch = branch_of(value, at["threshold"], target.slack)
        if branch == MISSING:
            n_missing += 1
        else:
            sizes[branch] += 1
            known[branch] += sample.weights[i]
            all_known += sample.weights[i]
    parts = []
    for child in range(at["n_children"]):
        share = known[child] / all_known if all_known > 0 else 1 / at["n_children"]
        count = int(sizes[child]) + (n_missing if share > SLACK else 0)
        rows, weights, filled, i = np.empty(count, dtype=np.int64), np.zeros(count), 0, 0
        while filled < count:
            is_missing = branches[i] == MISSING
            rows[filled] = sample.rows[i]
            weights[filled] = sample.weights[i] * (share if is_missing else 1.0)
            filled += (branches[i] == child) | (is_missing & (share > SLACK))
            i += 1
        parts.append((at["first_child"] + child, Sample(rows, weights)))
    return parts
