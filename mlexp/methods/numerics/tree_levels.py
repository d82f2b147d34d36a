"""One label tree: the linear models of its levels, and the beam search down them."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Matrix, stack
from mlexp.core.prediction import best_of
from mlexp.kernels.node_models import descend, prune
from mlexp.methods.numerics.label_clusters import halves, narrowed

MOST_HALVINGS = 5
"""Between two levels, so that a node has at most 32 children above the leaves."""
MOST_PASSES, WIDE_PASSES, TOLERANCE = 15, 6, 0.2
"""A node with more features than rows needs fewer passes."""
SLOPE = 4
"""From a margin to log odds."""
LANES = 8
"""The kernel is quickest on a multiple of this many children."""


class Level(NamedTuple):
    bounds: IndexArray
    """Where the children of each node above start among this level's nodes."""
    weights: Matrix
    """This level's nodes by features."""


class Tree(NamedTuple):
    labels: IndexArray
    """The label of each node in the last level."""
    levels: list[Level]


def fit_levels(
    X: Matrix,
    rows_by_label: Matrix,
    depth: int,
    settings: tuple[float, float],
    seed: int,
    each: Callable[..., Any],
) -> list[Level]:
    """Each node learns "a label below me" from the rows that have one below its parent."""
    n_labels = rows_by_label.shape[0]
    steps = -(-depth // MOST_HALVINGS)
    edges = [halves(n_labels, -(-depth * step // max(1, steps))) for step in range(steps + 1)]
    edges.append(np.arange(n_labels + 1))
    levels: list[Level] = []
    for above, below in pairwise(edges):
        bounds, starts = np.searchsorted(below, above), rows_by_label.indptr[below]

        def fit_node(node: int, bounds: Any = bounds, starts: Any = starts) -> Matrix:
            own = starts[bounds[node] : bounds[node + 1] + 1]
            positives = rows_by_label.indices[own[0] : own[-1]]
            rows = np.unique(positives) if levels else np.arange(X.shape[0])
            signs = np.full((len(rows), -(-(len(own) - 1) // LANES) * LANES), -1, np.int8)
            signs[
                np.searchsorted(rows, positives), np.repeat(range(len(own) - 1), np.diff(own))
            ] = 1
            rng = np.random.default_rng([seed, len(levels), node])
            return _models(X, rows, signs, *settings, rng)[: len(own) - 1]

        levels.append(Level(bounds, stack(list(each(fit_node, range(len(above) - 1))))))
    return levels


def _models(
    X: Matrix, rows: IndexArray, signs: Any, cost: float, least: float, rng: np.random.Generator
) -> Matrix:
    part, features = narrowed(X, rows)
    width, single = signs.shape[1], np.float32
    weights, duals = np.zeros((len(features), width), single), np.zeros(signs.shape, single)
    arrays = part.indptr.astype(np.int64), part.indices.astype(np.int32, copy=False), part.data
    state = single(0.5 / cost), weights, duals, np.empty(width, single)
    for _ in range(WIDE_PASSES if len(features) > len(rows) else MOST_PASSES):
        if descend(*arrays, signs, rng.permutation(len(rows)), *state) < TOLERANCE:
            break
    starts, floor = np.zeros(width + 1, np.int64), single(max(least, 1e-9))
    prune(weights, floor, features, starts[1:], features[:0], part.data[:0])
    starts = starts.cumsum()
    columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], single)
    prune(weights, floor, features, starts[:-1].copy(), columns, values)
    return sparse.csr_matrix((values, columns, starts), (width, X.shape[1]))


def search(tree: Tree, X: Matrix, beam: int, count: int, each: Callable[..., Any]) -> Matrix:
    """For each row, the `count` best of the last level's nodes that the beam reaches."""
    reached = sparse.csr_matrix(np.ones((X.shape[0], 1), np.float32))
    for level in tree.levels:
        by_node = reached.tocsc()

        def children(node: int, level: Level = level, by_node: Matrix = by_node) -> Any:
            own, (first, end) = (
                slice(*by_node.indptr[node : node + 2]),
                level.bounds[node : node + 2],
            )
            margins = (level.weights[first:end] @ X[by_node.indices[own]].T).toarray()
            scores = by_node.data[own] / (1 + np.exp(-SLOPE * np.maximum(margins, -10)))
            return scores.ravel(), np.tile(by_node.indices[own], end - first)

        sizes = np.diff(by_node.indptr)
        cells = map(np.concatenate, zip(*each(children, np.flatnonzero(sizes)), strict=True))
        starts = np.append(0, np.repeat(sizes, np.diff(level.bounds)).cumsum())
        scores = sparse.csc_matrix((*cells, starts), (X.shape[0], len(starts) - 1)).tocsr()
        reached = best_of(scores, count if level is tree.levels[-1] else beam)
    return reached
