"""MLMLFS: robust regression that fills in unknown labels as it selects features."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import DataShape
from mlexp.methods.families.embedded import Embedded, lengths, reweighting
from mlexp.methods.numerics.descent import dot, is_steady, note_unfinished
from mlexp.methods.numerics.distances import Distances
from mlexp.methods.numerics.graphs import heat_graph, laplacian
from mlexp.methods.numerics.solvers import ReweightedRidge, check_side
from mlexp.methods.parameters import Number, Whole, param, seed_param

NEIGHBOURS = 5


class MLMLFS(Embedded):
    """Multi-label feature selection with missing labels.

    With Y as -1/+1, F = XW + b and L the Laplacian of the rows' neighbours, its objective is
    |F - Y|21 + alpha tr(F'LF) + penalty times the sum of the p-th powers of the lengths of W's
    rows, by which it ranks the features. Unknown labels start at 0, and then follow F. The rows or
    the features must number at most 10,000.
    """

    name = "mlmlfs"
    uses_known = True
    data_concerns = frozenset({"scale", "distance"})
    citation = Citation(
        ("Zhu, Pengfei", "Xu, Qian", "Hu, Qinghua", "Zhang, Changqing", "Zhao, Hong"),
        2018,
        "Multi-label feature selection with missing labels",
        journal="Pattern Recognition",
    )
    choices = (
        "The updates are those of the authors' code. Its step for W smooths the errors F - Y over "
        "the graph, where the objective smooths F, so `objective_` can rise.",
        "Rows are linked if either is among the other's 5 neighbours, by a Gaussian whose width is "
        "the mean distance between rows.",
    )

    penalty: float = param(1, Number(above=0), "the weight that drops features")
    alpha: float = param(0.01, Number(least=0), "the weight that gives near rows similar scores")
    p: float = param(1, Number(above=0, most=2), "the power of the lengths; lower drops more")
    rounds: int = param(20, Whole(), "the rounds of reweighting")
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_side(cls.name, shape)

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        penalty, alpha, p, rounds = map(self._value, ("penalty", "alpha", "p", "rounds"))
        known = np.True_ if self._fit_data.known is None else self._fit_data.known
        width = sum(np.sqrt(block).sum() for block in Distances(X).of(X)) / X.shape[0] ** 2
        L = alpha * laplacian(heat_graph(X, NEIGHBOURS, width or 1.0))
        ridge, T = ReweightedRidge(X, centred=True, laplacian=L), np.where(known, 2 * Y - 1, 0)
        rng = np.random.default_rng(self._value("random_state"))
        W, b, h = rng.random((X.shape[1], Y.shape[1])), rng.random(Y.shape[1]), np.ones(X.shape[1])
        g = reweighting(X @ W + b - T)
        for _ in range(rounds):
            ridge.weigh_rows(g)
            W = ridge.solve(T, penalty * h)
            XW = X @ W
            h, g = p / 2 * lengths(W) ** (p - 2), reweighting(XW + b - T)
            b = g @ (T - XW) / g.sum()
            F = XW + b
            T = np.where(known, T, np.clip(F, -1, 1))
            objective = lengths(F - T).sum() + dot(F, L @ F) + penalty * (lengths(W) ** p).sum()
            self.objective_.append(float(objective))
        if not is_steady(self.objective_):
            note_unfinished(self.name, "rounds", rounds)
        return W
