"""MIFS: regression on latent labels that are smooth over near rows."""

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.embedded import Embedded, Rounds, lengths, reweighting
from mlexp.methods.numerics.descent import dot, ssq
from mlexp.methods.numerics.graphs import heat_graph, laplacian
from mlexp.methods.numerics.solvers import ReweightedRidge, conjugate_gradients
from mlexp.methods.parameters import (
    Either,
    Nothing,
    Number,
    Size,
    Whole,
    count_of,
    param,
    seed_param,
)

NEIGHBOURS = 5
LEAST_SINGULAR_VALUE = 1e-10
"""As a share of V's largest. A fainter latent label is rounding error, and gets no weight."""


class MIFS(Embedded):
    """Multi-label informed feature selection.

    With V the latent labels and L the Laplacian of the rows' neighbours, it descends on
    ssq(XW - V) + alpha ssq(Y - VB) + beta tr(V'LV) + gamma |W|21, and ranks features by their rows
    of W. The rows or the features must number at most 10,000.
    """

    name = "mifs"
    data_concerns = frozenset({"scale", "distance"})
    citation = Citation(
        ("Jian, Ling", "Li, Jundong", "Shu, Kai", "Liu, Huan"),
        2016,
        "Multi-label informed feature selection",
        booktitle="International Joint Conference on Artificial Intelligence",
    )
    choices = (
        "V, B and W are solved for in turn, from a uniform V and B and the ridge fit to that V. "
        "The paper takes gradient steps with a line search, and MLC_toolbox fixed ones. Those "
        "stop while the ranking is still mostly its random start.",
        "It stops when the objective changes by under 0.1%. There is no minimum to reach, as "
        "shrinking V and W while B grows always lowers it.",
        "Rows are linked if either is among the other's 5 neighbours, by a Gaussian of width 1.",
    )

    alpha: float = param(1, Number(above=0), "the weight of the labels' reconstruction")
    beta: float = param(0.1, Number(least=0), "the weight that gives near rows similar V")
    gamma: float = param(1, Number(above=0), "the weight that drops features")
    n_latent: int | float | str | None = param(
        None,
        Either(Size(), Nothing()),
        "how many latent labels, or a share of the labels; null is the count nearest to 30%",
    )
    max_iter: int = param(1000, Whole(), "the most rounds")
    random_state: int | None = seed_param()

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        alpha, beta, gamma = map(self._value, ("alpha", "beta", "gamma"))
        (n, q), rng = Y.shape, np.random.default_rng(self._value("random_state"))
        k = max(1, (3 * q + 5) // 10) if self.n_latent is None else count_of(self.n_latent, q)
        L, ridge = beta * laplacian(heat_graph(X, NEIGHBOURS, 1)), ReweightedRidge(X, centred=False)
        V, B = rng.random((n, k)), rng.random((k, q))
        W = ridge.solve(V, np.full(X.shape[1], gamma))
        while True:
            V = _latent_labels(L, alpha * B @ B.T, X @ W + alpha * Y @ B.T)
            B = linalg.lstsq(V, Y, cond=LEAST_SINGULAR_VALUE)[0]
            W = ridge.solve(V, gamma * reweighting(W))
            errors = ssq(X @ W - V) + alpha * ssq(Y - V @ B)
            yield W, errors + dot(V, L @ V) + gamma * lengths(W).sum()


def _latent_labels(L: Matrix, mix: FloatArray, right: FloatArray) -> FloatArray:
    """The V with V + LV + V mix = right. In the eigenvectors of `mix`, its columns are apart."""
    values, vectors = np.linalg.eigh(mix)
    ridges = 1 + np.maximum(values, 0)
    turned = conjugate_gradients(lambda V: L @ V + ridges * V, 1 + L.diagonal(), right @ vectors)
    return turned @ vectors.T
