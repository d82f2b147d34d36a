"""GLOCAL: latent labels, with global and local label correlations."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.linear import WEIGHT, Signed, intercept_param
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.descent import (
    Cost,
    Evaluated,
    descend,
    dot,
    is_steady,
    note_unfinished,
    ssq,
)
from mlexp.methods.numerics.design import products
from mlexp.methods.numerics.kmeans import distances, k_means
from mlexp.methods.numerics.solvers import Gram, largest_eigenvalue
from mlexp.methods.parameters import Whole, param, seed_param

STEPS = 60
"""The most steps of one descent."""


class GLOCAL(Signed):
    """Multi-label learning with global and local label correlation.

    The -1/+1 labels T are factored as VU' on their known cells, and XW predicts the latent labels
    V. Each k-means group of rows learns a label Laplacian ZZ', under which the scores XWU' should
    be smooth, both in the group and overall. A score above 0 predicts a label.
    """

    name = "glocal"
    version = 2
    grade = Grade.VERIFIED
    uses_known = True
    citation = Citation(
        ("Zhu, Yue", "Kwok, James T.", "Zhou, Zhi-Hua"),
        2018,
        "Multi-label learning with global and local label correlation",
        journal="IEEE Transactions on Knowledge and Data Engineering",
    )
    choices = (
        "It matches the authors' code in the mean over seeds. The defaults are theirs for arts, "
        "and the weights are rescaled by the data's size as there.",
        "The descents are that code's, since stopping early regularises: exact solves do worse. "
        "After the warm-up, those of U and W watch spectral norms where the objective has sums of "
        "squares, so `objective_` can rise.",
        "Those descents magnify rounding error, so another machine acts like another seed.",
        "The demo takes its threshold from the test scores. Here it is 0.",
    )

    rank: int = param(20, Whole(), "how many latent labels")
    n_groups: int = param(3, Whole(), "how many groups of rows")
    lambda_latent: float = param(1, WEIGHT, "the weight of ssq(V - XW); the authors' lambda")
    lambda_local: float = param(1e-5, WEIGHT, "the weight of the correlations within groups")
    lambda_global: float = param(1e-3, WEIGHT, "the weight of the correlations over all rows")
    ridge: float = param(0.125, WEIGHT, "the weight of the squares of U, V and W")
    rounds: int = param(15, Whole(), "the rounds of the warm-up, and of the fit")
    intercept: bool = intercept_param(False)
    random_state: int | None = seed_param()

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        """Its descents cost far more than what it could share, so its settings run side by side."""
        return None

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        fit, rounds = _Fit(X, Y, self._fit_data.known, self._value), self._value("rounds")
        for _ in range(rounds):
            fit.U = descend(fit.cost_of_U(warm_up=True), fit.U, STEPS)
            fit.V = descend(fit.cost_of_V(), fit.V, STEPS)
            fit.W = descend(fit.cost_of_W(warm_up=True), fit.W, STEPS)
        self.objective_: list[float] = []
        for _ in range(rounds):
            fit.Z = [
                descend(partial(_cost_of_Z, fit.U @ S @ fit.U.T), Z, STEPS, _unit_rows)
                for S, Z in zip(fit.scatters(), fit.Z, strict=True)
            ]
            fit.V = descend(fit.cost_of_V(), fit.V, STEPS)
            fit.U = descend(fit.cost_of_U(warm_up=False), fit.U, STEPS)
            fit.W = descend(fit.cost_of_W(warm_up=False), fit.W, STEPS)
            self.objective_.append(fit.objective())
        if not is_steady(self.objective_):
            note_unfinished(self.name, "rounds", rounds)
        return fit.W @ fit.U.T


class _Fit:
    """The objective, as a function of each block with the others fixed.

    It is half of ssq(E) + latent ssq(V - XW) + the ridge terms + sum_j tr(Zj'U W'GjW U'Zj), where
    E is VU' - T on the known cells, and Gj = overall[j] X'X + local Xj'Xj.
    """

    def __init__(
        self, X: Matrix, Y: FloatArray, known: BoolArray | None, setting: Callable[[str], Any]
    ) -> None:
        (n, d), q, k = X.shape, Y.shape[1], setting("rank")
        seed, g = setting("random_state"), min(setting("n_groups"), n)
        groups = distances(X, k_means(X, g, seed)).argmin(axis=1)
        members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        self.X, self.T, self.known = X, 2 * Y - 1, known
        self.gram, self.grams = Gram(X), [Gram(X[rows]) for rows in members]

        observed = Y.size if known is None else int(known.sum())
        self.latent: float = setting("lambda_latent") * observed / (k * n)
        self.local: float = setting("lambda_local") * observed / (n / g) ** 2
        self.overall = [setting("lambda_global") * observed * len(m) / n**3 for m in members]
        ridge: float = setting("ridge") * observed / k
        self.ridge_U, self.ridge_V, self.ridge_W = ridge / q, ridge / n, ridge / d

        rng = np.random.default_rng(seed)
        self.U, self.V, self.W = rng.random((q, k)), rng.random((n, k)), np.zeros((d, k))
        self.Z = [rng.random((q, k)) for _ in members]

    def objective(self) -> float:
        U, W = self.U, self.W
        rest = (
            self.ridge_U * ssq(U) + self.ridge_W * ssq(W) + dot(U, self._pull(U, self.scatters()))
        )
        return self.cost_of_V()(self.V)[0] + rest / 2

    def scatters(self) -> list[FloatArray]:
        """Each W'GjW."""
        return [self.W.T @ product for product in self._group_products(self.W)[1]]

    def cost_of_V(self) -> Cost:
        U, XW = self.U, self.X @ self.W

        def cost(V: FloatArray) -> Evaluated:
            E, gap = self._errors(U, V), V - XW
            value = (ssq(E) + self.latent * ssq(gap) + self.ridge_V * ssq(V)) / 2
            return value, lambda: E @ U + self.latent * gap + self.ridge_V * V

        return cost

    def cost_of_U(self, *, warm_up: bool) -> Cost:
        V, scatters = self.V, [] if warm_up else self.scatters()

        def cost(U: FloatArray) -> Evaluated:
            E = self._errors(U, V)
            if warm_up:
                return (ssq(E) + self.ridge_U * ssq(U)) / 2, lambda: E.T @ V + self.ridge_U * U
            pull = self._pull(U, scatters)
            value = largest_eigenvalue(E.T @ E) + self.ridge_U * largest_eigenvalue(U.T @ U)
            return value + dot(U, pull), lambda: E.T @ V + self.ridge_U * U + pull

        return cost

    def cost_of_W(self, *, warm_up: bool) -> Cost:
        XV, VV = products(self.X, self.V), self.V.T @ self.V
        mixes = [self.U.T @ Z @ Z.T @ self.U for Z in self.Z]

        def cost(W: FloatArray) -> Evaluated:
            if warm_up:
                GW, pull = self.gram.times(W), np.zeros(W.shape)
                gap = dot(W, GW) - 2 * dot(W, XV) + VV.trace()
                value = (self.latent * gap + self.ridge_W * ssq(W)) / 2
            else:
                GW, by_group = self._group_products(W)
                pull = sum(map(np.matmul, by_group, mixes), np.zeros(W.shape))
                gap = largest_eigenvalue(W.T @ (GW - XV) - XV.T @ W + VV)
                value = self.latent * gap + self.ridge_W * largest_eigenvalue(W.T @ W)
            return value + dot(W, pull), lambda: self.latent * (GW - XV) + self.ridge_W * W + pull

        return cost

    def _errors(self, U: FloatArray, V: FloatArray) -> FloatArray:
        E = V @ U.T
        E -= self.T
        if self.known is not None:
            E *= self.known
        return E

    def _pull(self, U: FloatArray, scatters: list[FloatArray]) -> FloatArray:
        """The correlation term's gradient in U."""
        parts = (Z @ (Z.T @ U @ S) for Z, S in zip(self.Z, scatters, strict=True))
        return sum(parts, np.zeros(U.shape))

    def _group_products(self, W: FloatArray) -> tuple[FloatArray, list[FloatArray]]:
        """X'XW, and each GjW."""
        parts = [gram.times(W) for gram in self.grams]
        GW = sum(parts[1:], parts[0])
        return GW, [c * GW + self.local * p for c, p in zip(self.overall, parts, strict=True)]


def _cost_of_Z(scatter: FloatArray, Z: FloatArray) -> Evaluated:
    gradient = scatter @ Z
    return dot(Z, gradient) / 2, lambda: gradient


def _unit_rows(Z: FloatArray) -> FloatArray:
    return divide_or_zero(Z, np.linalg.norm(Z, axis=1, keepdims=True))
