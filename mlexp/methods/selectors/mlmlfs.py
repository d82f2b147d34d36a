"""MLMLFS: robust regression that fills in unknown labels as it selects features."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.embedded import Embedded, Rounds, lengths, reweighting
from mlexp.methods.numerics.descent import dot
from mlexp.methods.numerics.distances import Distances
from mlexp.methods.numerics.graphs import heat_graph, laplacian
from mlexp.methods.numerics.solvers import ReweightedRidge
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

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        penalty, alpha, p = map(self._value, ("penalty", "alpha", "p"))
        known = np.True_ if self._fit_data.known is None else self._fit_data.known
        width = sum(np.sqrt(block).sum() for block in Distances(X).of(X)) / X.shape[0] ** 2
        L = alpha * laplacian(heat_graph(X, NEIGHBOURS, width or 1.0))
        ridge, T = ReweightedRidge(X, centred=True, laplacian=L), np.where(known, 2 * Y - 1, 0)
        rng = np.random.default_rng(self._value("random_state"))
        W, b, h = rng.random((X.shape[1], Y.shape[1])), rng.random(Y.shape[1]), np.ones(X.shape[1])
        g = reweighting(X @ W + b - T)
        while True:
            ridge.weigh_rows(g)
            W = ridge.solve(T, penalty * h)
            XW = X @ W
            h, g = p / 2 * lengths(W) ** (p - 2), reweighting(XW + b - T)
            b = g @ (T - XW) / g.sum()
            F = XW + b
            T = np.where(known, T, np.clip(F, -1, 1))
            yield W, lengths(F - T).sum() + dot(F, L @ F) + penalty * (lengths(W) ** p).sum()
