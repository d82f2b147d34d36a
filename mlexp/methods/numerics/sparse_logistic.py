"""Ridge logistic regression for many labels on sparse rows."""

from typing import Any

import numpy as np
from scipy.special import logit

from mlexp.core.arrays import BoolArray, LabelArray, Matrix
from mlexp.kernels.dual_ascent import ascend
from mlexp.kernels.rows import to_sparse
from mlexp.methods.numerics.linear_model import Linear


def sparse_logistic(
    X: Matrix,
    Y: LabelArray,
    known: BoolArray | None,
    cost: float,
    tolerance: float = 1e-4,
    kind: Any = np.float64,
    lasso: float = 0,
    most_passes: int = 1000,
) -> Linear:
    """Minimises `cost` times (the known cells' log loss + `lasso` |w|) + |w|^2 / 2.

    It stops when a pass moves no margin by `tolerance`. The passes needed grow with `cost` times
    the rows' squared length, and not with their number.
    """
    X, rng = to_sparse(X), np.random.default_rng(0)
    signs = np.ascontiguousarray((2 * Y - 1) * (True if known is None else known), dtype=np.int8)
    weights, duals = np.zeros((X.shape[1] + 1, Y.shape[1]), kind), np.zeros(Y.shape, kind)
    positives, counts = (signs > 0).sum(axis=0), np.count_nonzero(signs, axis=0)
    weights[-1] = logit((positives + 0.5) / (counts + 1))
    signs[:, (positives == 0) | (positives == counts)] = 0
    arrays = X.indptr.astype(np.int64), X.indices.astype(np.int32), X.data.astype(kind)
    rows, work = np.flatnonzero(signs.any(axis=1)), np.empty(Y.shape[1], kind)
    shrink = kind(cost * lasso)
    for _ in range(most_passes):
        order = rng.permutation(rows)
        if ascend(*arrays, signs, order, cost, shrink, weights, duals, work) < tolerance:
            break
        # The dual penalises the intercept's distance from a centre. Moving that centre frees it.
        weights[-1] += duals.sum(axis=0) / 2
    return Linear(weights[:-1] - np.clip(weights[:-1], -shrink, shrink), weights[-1])
