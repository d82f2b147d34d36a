"""CLML: common and label-specific features, smooth over related labels and near rows."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import DataError
from mlexp.kernels.rows import to_sparse
from mlexp.methods.base import Grade
from mlexp.methods.base.shared_work import once
from mlexp.methods.families.linear import (
    POSITIVE,
    WEIGHT,
    Regression,
    SparseLinear,
    intercept_param,
    step_size,
    threshold_param,
)
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.descent import Iterate, dot, momentum, soft
from mlexp.methods.numerics.design import products
from mlexp.methods.numerics.distances import Distances
from mlexp.methods.numerics.graphs import laplacian
from mlexp.methods.numerics.label_cosines import label_cosines
from mlexp.methods.numerics.solvers import is_worth_squaring, largest_eigenvalue, spectral_norm
from mlexp.methods.parameters import Whole, param

TIED = 1e-13
"""Squared distances within this share of the rows' squares differ by rounding alone."""
MOST_LINKS = 100_000_000


class CLML(SparseLinear):
    """Common and label-specific features with correlation information.

    It descends on ssq(XW - Y)/2 + alpha tr(XWAW'X')/2 + lambda1 tr(W'X'LXW)/2 + beta sum|W| +
    lambda2 times the summed lengths of W's rows. A is the Laplacian of the labels' cosines, and L
    that of the rows' neighbours. The authors' demo is `[unit_rows, clml]`. A fitted model has
    `threshold_`.
    """

    name = "clml"
    grade = Grade.VERIFIED
    data_concerns = frozenset({"scale", "distance"})
    citation = Citation(
        ("Li, Junlong", "Li, Peipei", "Hu, Xuegang", "Yu, Kui"),
        2022,
        "Learning common and label-specific features for multi-label classification with "
        "correlation information",
        journal="Pattern Recognition",
    )
    choices = (
        "The defaults are those of the authors' demo. Its 30 rounds end far from the optimum.",
        "As in their code, a row is one of its own k neighbours, rows that tie with the last are "
        "neighbours too, and the graph is not made symmetric. The loss is watched as in `llsf`.",
        "Distances that differ only by rounding are tied.",
    )

    alpha: float = param(2**-6, WEIGHT, "the weight that gives related labels similar scores")
    beta: float = param(2**-7, WEIGHT, "the weight of the lasso penalty")
    lambda1: float = param(2**-7, WEIGHT, "the weight that gives near rows similar scores")
    lambda2: float = param(2**-5, WEIGHT, "the weight that drops a feature for all labels")
    ridge: float = param(8, POSITIVE, "the penalty of the ridge start")
    k: int = param(10, Whole(), "how many neighbours a row has, counting itself")
    max_iter: int = param(30, Whole(), "the most rounds")
    tol: float = param(1e-3, WEIGHT, "stop when the loss changes by no more than this")
    intercept: bool = intercept_param(False)
    threshold: float | str = threshold_param()

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        beta, lambda1, lambda2, k = map(self._value, ("beta", "lambda1", "lambda2", "k"))
        data, progress = Regression(X, Y, self._value("ridge")), self._progress(relative=False)
        A = self._value("alpha") * laplacian(label_cosines(Y))
        M, norm_of_M = once(("clml roughness", k), [X], lambda: _roughness(X, k))

        lengths = np.linalg.norm(data.start, axis=1, keepdims=True)
        norms = data.gram.norm(), data.gram.norm() * largest_eigenvalue(A), lambda1 * norm_of_M
        step = step_size(*(2 * norm for norm in norms), divide_or_zero(lambda2, lengths).max())
        Ws, GWs, MWs = map(Iterate, (data.start, data.gram.times(data.start), M @ data.start))
        for weight in momentum(progress.max_iter):
            V, GV, shrink = Ws.ahead(weight), GWs.ahead(weight), divide_or_zero(lambda2, lengths)
            gradient = GV - data.XY + GV @ A + lambda1 * MWs.ahead(weight) + shrink * V
            W = Ws.move_to(soft(V - step * gradient, step * beta))
            GW, MW = GWs.move_to(data.gram.times(W)), MWs.move_to(M @ W)
            lengths = np.linalg.norm(W, axis=1, keepdims=True)
            smooth = data.error(W, GW) + dot(GW, W @ A) + lambda1 * dot(W, MW)
            objective = smooth / 2 + beta * np.abs(W).sum() + lambda2 * lengths.sum()
            watched = smooth + beta * np.count_nonzero(W) + dot(W, shrink * W)
            if progress.is_done(objective, watched):
                break
        self._set_threshold(X @ Ws.now, Y, None)
        return Ws.now


def _roughness(X: Matrix, k: int) -> tuple[FloatArray | LinearOperator, float]:
    """X'LX, and its norm."""
    L = laplacian(_neighbours_with_ties(X, min(k, X.shape[0])))
    if is_worth_squaring(X):
        M = products(X, L @ X)
    else:
        M = aslinearoperator(X.T) @ aslinearoperator(L) @ aslinearoperator(X)
    return M, spectral_norm(M)


def _neighbours_with_ties(X: Matrix, k: int) -> Matrix:
    distances, parts, done, count = Distances(X), [], 0, 0
    for block in distances.of(X):
        reach = np.partition(block, k - 1, axis=1)[:, k - 1]
        reach += TIED * (reach + distances.squares[done : done + len(block)])
        parts.append(to_sparse(block <= reach[:, None]))
        done, count = done + len(block), count + parts[-1].nnz
        if count > MOST_LINKS:
            raise DataError(
                f"clml links each row to all rows that tie as its neighbours, and takes at most "
                f"{MOST_LINKS:,} links. Remove duplicate rows, lower k, or use llsf."
            )
    return sparse.vstack(parts, format="csr", dtype=np.float64)
