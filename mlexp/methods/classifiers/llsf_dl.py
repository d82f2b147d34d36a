"""LLSF-DL: LLSF with the other labels as further features."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.llsf import specific_weights
from mlexp.methods.families.linear import (
    POSITIVE,
    WEIGHT,
    Progress,
    Regression,
    SparseLinear,
    intercept_param,
    step_size,
)
from mlexp.methods.numerics.descent import Iterate, dot, momentum, soft
from mlexp.methods.numerics.label_cosines import label_cosines
from mlexp.methods.numerics.solvers import largest_eigenvalue, solve, spectral_norm
from mlexp.methods.parameters import Whole, param


class LLSFDL(SparseLinear):
    """Label-specific features and class-dependent labels.

    It descends on ssq(XW + YD - Y)/2 + alpha tr(WRW')/2 + beta sum|W| + gamma sum|D|, with R as in
    `llsf`. New rows start from `llsf`'s decisions P, and each pass scores them as XW + PD. The
    authors' demo is `[unit_rows, llsf_dl]`. A fitted model has `dependence_`, which is D.
    """

    name = "llsf_dl"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Huang, Jun", "Li, Guorong", "Huang, Qingming", "Wu, Xindong"),
        2016,
        "Learning label-specific features and class-dependent labels for multi-label "
        "classification",
        journal="IEEE Transactions on Knowledge and Data Engineering",
    )
    choices = (
        "The defaults are the authors' setting for genbase.",
        "As in their code, D's diagonal is not held at 0. With a small `gamma` each label mostly "
        "predicts itself, so the decisions are `llsf`'s and the ranking is worse.",
        "The steps and the stopping rule are their code's, as for `llsf`.",
    )

    alpha: float = param(4**-3, WEIGHT, "the weight that keeps unrelated labels' features apart")
    beta: float = param(4**-2, WEIGHT, "the weight of the lasso penalty on the features")
    gamma: float = param(4**-1, WEIGHT, "the weight of the lasso penalty on the labels")
    ridge: float = param(0.1, POSITIVE, "the penalty of the ridge start; the authors' rho")
    max_iter: int = param(100, Whole(), "the most rounds")
    tol: float = param(1e-3, WEIGHT, "stop when the loss changes by no more than this share")
    intercept: bool = intercept_param(True)
    passes: int = param(3, Whole(), "how often the decisions are fed back")

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        beta, gamma, ridge = map(self._value, ("beta", "gamma", "ridge"))
        data, progress = Regression(X, Y, ridge), self._progress(relative=True)
        XY, YY, identity = data.XY, data.YY, np.eye(Y.shape[1])
        R = self._value("alpha") * (1 - label_cosines(Y))
        first = Progress(self.name, progress.max_iter, self._value("tol"), relative=True)
        self._first_weights = specific_weights(data, R, beta, first)

        norms = data.gram.norm(), spectral_norm(R), spectral_norm(XY)
        step = step_size(*(3**0.5 * norm for norm in norms), 2**0.5 * largest_eigenvalue(YY))
        Ws, GWs = Iterate(data.start), Iterate(data.gram.times(data.start))
        Ds = Iterate(solve(YY, ridge, YY))
        for weight in momentum(progress.max_iter):
            V, E = Ws.ahead(weight), Ds.ahead(weight)
            gradient = GWs.ahead(weight) + XY @ Ds.now - XY + V @ R
            W = Ws.move_to(soft(V - step * gradient, step * beta))
            D = Ds.move_to(soft(E - step * (YY @ E - YY + XY.T @ W), step * gamma))
            smooth = data.error(W, GWs.move_to(data.gram.times(W)), identity - D) + dot(W, W @ R)
            objective = smooth / 2 + beta * np.abs(W).sum() + gamma * np.abs(D).sum()
            watched = smooth + beta * np.count_nonzero(W) + gamma * np.count_nonzero(D)
            if progress.is_done(objective, watched):
                break
        self.dependence_ = Ds.now
        return Ws.now

    def _scores(self, X: Matrix) -> FloatArray:
        rows = self._design(X)
        own = rows @ self._weights
        scores: FloatArray = rows @ self._first_weights
        for _ in range(self._value("passes")):
            scores = own + (scores >= 0.5) @ self.dependence_
        return scores
