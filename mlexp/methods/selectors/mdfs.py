"""MDFS: regression on an embedding of the labels that is smooth over near rows."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.embedded import Embedded, Rounds, lengths, reweighting
from mlexp.methods.numerics.descent import dot, ssq
from mlexp.methods.numerics.graphs import laplacian, links, nearest
from mlexp.methods.numerics.solvers import ReweightedRidge, conjugate_gradients
from mlexp.methods.parameters import Either, Nothing, Number, Whole, param, seed_param


class MDFS(Embedded):
    """Manifold regularised discriminative feature selection.

    With Y as -1/+1, H the centring matrix, L the Laplacian of the rows' neighbours and L0 that of
    the labels, it minimises tr(F'LF) + alpha ssq(HXW - HF) + alpha ssq(F - Y) + beta tr(F L0 F') +
    gamma |W|21, and ranks features by their rows of W. The rows or the features must number at
    most 10,000.
    """

    name = "mdfs"
    data_concerns = frozenset({"scale", "distance"})
    citation = Citation(
        ("Zhang, Jia", "Luo, Zhiming", "Li, Candong", "Zhou, Changen", "Li, Shaozi"),
        2019,
        "Manifold regularized discriminative feature selection for multi-label learning",
        journal="Pattern Recognition",
    )
    choices = (
        "As in the authors' code, neighbours are linked with weight 1, and every label is linked "
        "to every other, so L0 holds nothing of the labels' correlations.",
        "It stops when the objective changes by under 0.1%, as that code does. That is early "
        "enough for the random start to leave a trace in the ranking.",
    )

    alpha: float = param(1, Number(above=0), "the weight of the regression and of the labels")
    beta: float = param(1, Number(least=0), "the weight that draws a row's labels together")
    gamma: float = param(100, Number(above=0), "the weight that drops features")
    k: int | None = param(
        None, Either(Whole(), Nothing()), "how many neighbours; null is one less than the labels"
    )
    max_iter: int = param(1000, Whole(), "the most rounds")
    random_state: int | None = seed_param()

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        alpha, beta, gamma = map(self._value, ("alpha", "beta", "gamma"))
        T, q = 2 * Y - 1, Y.shape[1]
        graph = links(nearest(X, self._value("k") or max(q - 1, 1)))
        L, ridge = laplacian((graph + graph.T) / 2), ReweightedRidge(X, centred=True)
        W = np.random.default_rng(self._value("random_state")).random((X.shape[1], q))
        fitted = _centred(X @ W)
        while True:
            # L0 is 0 on the rows' means and q on the rest, which splits the Sylvester equation.
            right = alpha * (fitted + T)
            means = right.mean(axis=1, keepdims=True)
            F = _smoothed(L, alpha, 0, means) + _smoothed(L, alpha, beta * q, right - means)
            W = ridge.solve(F, gamma / alpha * reweighting(W))
            fitted = _centred(X @ W)
            errors = ssq(fitted - _centred(F)) + ssq(F - T)
            roughness = dot(F, L @ F) + beta * q * ssq(_centred(F.T))
            yield W, roughness + alpha * errors + gamma * lengths(W).sum()


def _centred(A: FloatArray) -> FloatArray:
    return A - A.mean(axis=0)


def _smoothed(L: Matrix, alpha: float, shift: float, right: FloatArray) -> FloatArray:
    """(L + alpha (H + I) + shift I)^-1 right. On constant columns L and H are 0; else H is I."""
    ridge = 2 * alpha + shift
    rest = conjugate_gradients(lambda F: L @ F + ridge * F, L.diagonal() + ridge, _centred(right))
    return rest + right.mean(axis=0) / (alpha + shift)
