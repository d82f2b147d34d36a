"""PML-FSSO: feature selection from candidate labels, in a subspace shared with the features."""

import math

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.embedded import Rounds, reweighting
from mlexp.methods.families.factorised import Factorised, product_error, updated
from mlexp.methods.numerics.descent import dot, ssq
from mlexp.methods.parameters import Number, Whole, param

LATENT_SHARE = 0.8


class PMLFSSO(Factorised):
    """Partial multi-label feature selection via subspace optimisation.

    With W = M'V, it descends on ssq(XW - Y) + alpha ssq(Y - UV) + beta ssq(X - UM) + gamma tr(U'LU)
    + theta |W|21, and ranks by the rows of W. It takes candidate labels or true ones. A feature
    with negative values is shifted to start at 0.
    """

    name = "pml_fsso"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Hao, Pingting", "Hu, Liang", "Gao, Wanfu"),
        2023,
        "Partial multi-label feature selection via subspace optimization",
        journal="Information Sciences",
    )
    choices = ("The authors' code has no defaults, so each weight is 1.",)

    alpha: float = param(1, Number(least=0), "the weight of the labels' reconstruction")
    beta: float = param(1, Number(least=0), "the weight of the features' reconstruction")
    gamma: float = param(1, Number(least=0), "the weight that gives near rows similar U")
    theta: float = param(1, Number(least=0), "the weight that drops features")
    max_iter: int = param(1000, Whole(), "the most rounds")

    def _factorise(self, X: Matrix, Y: FloatArray) -> Rounds:
        alpha, beta, gamma, theta = map(self._value, ("alpha", "beta", "gamma", "theta"))
        k, XY = math.ceil(LATENT_SHARE * X.shape[1]), X.T @ Y
        S, degrees, U, V, M = self._start(X, (len(Y), k), (k, Y.shape[1]), (k, X.shape[1]))
        W, UU = M.T @ V, U.T @ U
        while True:
            D, GW = reweighting(W)[:, None], X.T @ (X @ W)
            V = updated(V, M @ XY + alpha * U.T @ Y, M @ (GW + 2 * theta * D * W) + alpha * UU @ V)
            top = alpha * Y @ V.T + beta * (X @ M.T) + gamma * (S @ U)
            U = updated(U, top, U @ (alpha * V @ V.T + beta * M @ M.T) + gamma * degrees * U)
            bottom = V @ (GW + 2 * theta * D * (M.T @ V)).T + beta * (UU := U.T @ U) @ M
            M = updated(M, V @ XY.T + beta * (X.T @ U).T, bottom)
            W = M.T @ V
            errors = ssq(X @ W - Y) + alpha * ssq(Y - U @ V) + beta * product_error(X, U, M.T)
            yield W, errors + gamma * dot(U, degrees * U - S @ U) + 2 * theta * dot(W, D * W)
