"""Numeric labels that lie on the features' manifold, as in locally linear embedding."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import note
from mlexp.methods.numerics.descent import Iterate, momentum
from mlexp.methods.numerics.design import blocks, summed_products
from mlexp.methods.numerics.graphs import links

SINGULAR = 1e-10
"""A local Gram matrix is singular if an eigenvalue is below this share of its trace."""
RIDGE = 1e-3
ANCHOR = 1e-9
"""The weight of ssq(U - T), which picks one solution where there are many."""
GRADIENT_STEPS = 300
MOST_STEPS = 1000
LEAST_SLOPE = 1e-11
SHORTEST_SEARCH = 1e-4
ROUNDING = 1e-12


def reconstruction(X: Matrix, neighbours: IndexArray) -> Matrix:
    """I less the weights, summing to 1, by which its neighbours best reconstruct each row."""
    n_rows, k = neighbours.shape
    if not k:
        return sparse.csr_matrix((n_rows, n_rows))
    weights = np.empty((n_rows, k))
    width = X.nnz // n_rows if sparse.issparse(X) else X.shape[1]
    for rows in blocks(n_rows, k * max(width, k)):
        gaps = [X[others] - X[rows] for others in neighbours[rows].T]
        grams = np.empty((gaps[0].shape[0], k, k))
        for a, b in combinations_with_replacement(range(k), 2):
            grams[:, a, b] = grams[:, b, a] = summed_products(gaps[a], gaps[b], 1)
        traces = np.trace(grams, axis1=1, axis2=2)
        grams /= np.where(traces > 0, traces, 1)[:, None, None]
        grams[np.linalg.eigvalsh(grams)[:, 0] < SINGULAR] += RIDGE * np.eye(k)
        weights[rows] = np.linalg.solve(grams, np.ones((k, 1)))[:, :, 0]
    weights /= weights.sum(axis=1, keepdims=True)
    return (sparse.identity(n_rows) - links(neighbours, weights)).tocsr()


def numeric_labels(R: Matrix, T: FloatArray) -> FloatArray:
    """The U that minimises ssq(RU) subject to TU >= 1 in each cell, for T of -1 and +1.

    R'R is nearly singular, so gradient steps only guess which cells lie on their bounds.
    """
    M = (R.T @ R).tocsr()
    guesses = _gradient_steps(R, M, T)
    firm = (M + ANCHOR * sparse.identity(len(T))).tocsr()
    return np.column_stack(
        [_active_set(firm, M @ t, t, t * u - 1) for t, u in zip(T.T, guesses.T, strict=True)]
    )


def _gradient_steps(R: Matrix, M: Matrix, T: FloatArray) -> FloatArray:
    # The sums of |M|'s rows bound its curvature in each direction.
    curvature = np.asarray(abs(M).sum(axis=1))
    back = sparse.csr_matrix(R.T.multiply(1 / np.where(curvature > 0, curvature, 1)))
    Us = Iterate(T)
    for weight in momentum(GRADIENT_STEPS):
        ahead = Us.ahead(weight)
        Us.move_to(T * np.maximum(T * (ahead - back @ (R @ ahead)), 1))
    return Us.now


def _active_set(M: Matrix, pull: FloatArray, t: FloatArray, excess: FloatArray) -> FloatArray:
    """One label's u = t + e, where e minimises e'Me / 2 + pull'e with its `excess` te >= 0.

    Each step solves for the cells off their bounds, and goes as far towards that as lowers the
    cost (More and Toraldo 1991). Cells leave their bounds only after a full step.
    """

    def gradient(excess: FloatArray) -> FloatArray:
        slopes: FloatArray = t * (M @ (t * excess) + pull)
        return slopes

    is_free = excess > 0
    for _ in range(MOST_STEPS):
        free, goal = np.flatnonzero(is_free), np.zeros(len(t))
        goal[free] = -t[free] * _solve(M[free][:, free], pull[free])
        blocked = goal < 0
        if not blocked.any():
            excess, released = goal, ~is_free & (gradient(goal) < -LEAST_SLOPE)
            if not released.any():
                break
            is_free |= released
            continue
        # As far as the first bound, the cost is sure to fall.
        sure = (excess[blocked] / (excess - goal)[blocked]).min()
        slopes, share = gradient(excess), 1.0
        while True:
            trial = np.maximum(excess + share * (goal - excess), 0)
            if share <= sure or (trial - excess) @ (slopes + gradient(trial)) < 0:
                break
            share = max(share / 2, sure) if share > SHORTEST_SEARCH else sure
        is_free &= ~blocked | (trial > ROUNDING * excess)
        excess = trial * is_free
    else:
        note("mcls: its numeric labels stopped short of converging, so the ranking is approximate.")
    return t * (1 + excess)


def _solve(M: Matrix, right: FloatArray) -> FloatArray:
    """For a sparse, positive definite M, which needs no pivoting."""
    if not len(right):
        return right
    factor = splu(M.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    solution: FloatArray = factor.solve(right)
    return solution
