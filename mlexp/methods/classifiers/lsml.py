"""LSML: label-specific features, with missing labels filled in from related ones."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.linear import (
    POSITIVE,
    WEIGHT,
    Regression,
    SparseLinear,
    intercept_param,
    step_size,
    threshold_param,
)
from mlexp.methods.numerics.descent import Iterate, dot, momentum, soft
from mlexp.methods.numerics.graphs import laplacian
from mlexp.methods.numerics.solvers import largest_eigenvalue, spectral_norm
from mlexp.methods.parameters import Whole, param


class LSML(SparseLinear):
    """Label-specific features for missing labels.

    Over W and C >= 0, it descends on ssq(XW - YC)/2 + lambda1 ssq(YC - Y)/2 + lambda2 sum|W| +
    lambda3 sum(C) + lambda4 tr(W Lap(C) W'), where Lap is the graph Laplacian. Scores are XW. Use
    it as `[unit_rows, lsml]`. A fitted model has `correlations_`, which is C, and `threshold_`.
    """

    name = "lsml"
    grade = Grade.VERIFIED
    uses_known = True
    citation = Citation(
        ("Huang, Jun", "Qin, Feng", "Zheng, Xiao", "Cheng, Zekai", "others"),
        2019,
        "Improving multi-label classification with missing labels by learning label-specific "
        "features",
        journal="Information Sciences",
    )
    choices = (
        "The authors' own file was not found. The figures matched are those of a later group's "
        "edit of it, with the original updates restored. The defaults are the authors' as other "
        "groups copied them; they set `ridge` to 8 for arts and yeast.",
        "As in that code, C's step ignores the `lambda4` term, and the loss is watched as in "
        "`llsf`. Its backtracking is left out, as it changed no run.",
        "At the defaults the step is so short that the result is close to ridge regression.",
        "The original reads a missing label as 0, and takes no mask. Given one, unknown cells "
        "count neither in ssq(YC - Y) nor in the threshold.",
        "The threshold is tuned on the labels that the method is given, never the complete ones.",
    )

    lambda1: float = param(100, WEIGHT, "the weight that keeps the filled labels near the given")
    lambda2: float = param(1e-5, WEIGHT, "the weight of the lasso penalty on the features")
    lambda3: float = param(1e-3, WEIGHT, "the weight of the lasso penalty on the correlations")
    lambda4: float = param(1e-5, WEIGHT, "the weight that gives related labels similar weights")
    ridge: float = param(1, POSITIVE, "the penalty of the ridge start; the authors' rho")
    max_iter: int = param(30, Whole(), "the most rounds")
    tol: float = param(0.01, WEIGHT, "stop when the loss changes by no more than this share")
    intercept: bool = intercept_param(True)
    threshold: float | str = threshold_param()

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        lambda1, lambda2, lambda3, lambda4 = (self._value(f"lambda{i}") for i in range(1, 5))
        data, progress = Regression(X, Y, self._value("ridge")), self._progress(relative=True)
        XY, YY, identity, known = data.XY, data.YY, np.eye(Y.shape[1]), self._fit_data.known

        def pull(C: FloatArray) -> FloatArray:
            """Y'(YC - Y) over the known cells."""
            return YY @ C - YY if known is None else Y.T @ (known * (Y @ C - Y))

        norms = data.gram.norm(), spectral_norm(XY), (1 + lambda1) * largest_eigenvalue(YY)
        step = step_size(*norms) / 2**0.5
        Ws, GWs = Iterate(data.start), Iterate(data.gram.times(data.start))
        Cs = Iterate(np.zeros_like(YY))
        for weight in momentum(progress.max_iter):
            V, E, before = Ws.ahead(weight), Cs.ahead(weight), laplacian(Cs.now)
            gradient = YY @ E - XY.T @ Ws.now + lambda1 * pull(E) + lambda3
            C = Cs.move_to(np.maximum(E - step * gradient, 0))
            L = laplacian(C)
            gradient = GWs.ahead(weight) - XY @ C + lambda4 * V @ (L + L.T)
            W = Ws.move_to(soft(V - step * gradient, step * lambda2))
            errors = data.error(W, GWs.move_to(data.gram.times(W)), C)
            errors += lambda1 * dot(C - identity, pull(C))
            lasso = lambda2 * np.abs(W).sum() + lambda3 * C.sum()
            counts = lambda2 * np.count_nonzero(W) + lambda3 * np.count_nonzero(C)
            objective = errors / 2 + lasso + lambda4 * dot(W, W @ L)
            if progress.is_done(objective, errors + counts + lambda4 * dot(W, W @ before)):
                break
        self.correlations_ = Cs.now
        self._set_threshold(X @ Ws.now, Y, known)
        return Ws.now
