"""GLFS: features for single labels and for groups of labels, on labels smoothed within groups."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator
from sklearn.metrics.pairwise import cosine_similarity

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.embedded import Embedded, Rounds, lengths, reweighting
from mlexp.methods.numerics.descent import Iterate, momentum, soft, ssq
from mlexp.methods.numerics.kmeans import distances, k_means
from mlexp.methods.numerics.solvers import ReweightedRidge, largest_eigenvalue
from mlexp.methods.parameters import Number, Whole, param, seed_param

LABEL_GROUPS = 5


class GLFS(Embedded):
    """Group-preserving label-specific feature selection.

    It regresses on W + M, where W is sparse for each label and M for each k-means group of labels.
    The targets are the labels, smoothed within k-means groups of rows. It ranks by rows of W + M.
    """

    name = "glfs"
    citation = Citation(
        ("Zhang, Jia", "Wu, Hanrui", "Jiang, Min", "others"),
        2023,
        "Group-preserving label-specific feature selection for multi-label learning",
        journal="Expert Systems with Applications",
    )
    choices = (
        f"There are {LABEL_GROUPS} groups of labels, or one for each if there are fewer.",
        "The defaults are those of the authors' demo on medical.",
    )

    alpha: float = param(0.2, Number(above=0), "the pull of a row's targets to its group's mean")
    mix: float = param(0.4, Number(least=0, most=1), "the share of related labels; their lambda")
    beta: float = param(1000, Number(least=0), "the weight that drops a label's own features")
    gamma: float = param(10, Number(above=0), "the weight that drops a label group's features")
    n_groups: int = param(8, Whole(), "groups of rows")
    max_iter: int = param(200, Whole(), "the most rounds")
    random_state: int | None = seed_param()

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        beta, gamma, seed = map(self._value, ("beta", "gamma", "random_state"))
        of_labels, ridge = _groups(Y.T, LABEL_GROUPS, seed), ReweightedRidge(X, centred=True)
        of_rows = [
            (rows, _RowGroup(Y[rows], len(Y), self._value("alpha"), self._value("mix")))
            for rows in _groups(X, self._value("n_groups"), seed)
        ]
        gram = LinearOperator((X.shape[1],) * 2, lambda v: X.T @ _centred(X @ v), dtype=np.float64)
        step = 1 / (2**0.5 * largest_eigenvalue(gram) + 1e-9)
        W, M = np.random.default_rng(seed).random((2, X.shape[1], Y.shape[1]))
        Ws, Z = Iterate(W), Y.copy()
        for weight in momentum(self._value("max_iter")):
            V = Ws.ahead(weight)
            W = Ws.move_to(soft(V - step * (X.T @ _centred(X @ (V + M) - Z)), step * beta))
            penalty, rest = beta * int(np.count_nonzero(W)), Z - X @ W
            for labels in of_labels:
                M[:, labels] = ridge.solve(rest[:, labels], gamma * reweighting(M[:, labels]))
                penalty += gamma * lengths(M[:, labels]).sum()
            scores = X @ (W + M)
            for rows, group in of_rows:
                Z[rows], cost = group.targets(scores[rows])
                penalty += cost
            yield W + M, ssq(_centred(scores - Z)) + penalty


class _RowGroup:
    def __init__(self, Y: FloatArray, n_all: int, alpha: float, mix: float) -> None:
        self._Y, self._n_all, self._mean = Y, n_all, Y.mean(axis=0, keepdims=True)
        self._pull = alpha * cosine_similarity(Y, self._mean)
        self._B = (1 - mix) * np.eye(Y.shape[1]) + mix * cosine_similarity(Y.T)
        self._values, self._axes = np.linalg.eigh(self._B @ self._B.T)

    def targets(self, scores: FloatArray) -> tuple[FloatArray, float]:
        """Its rows of Z, and their cost. In the axes of BB', each column's system is a diagonal
        less a constant, which the Sherman-Morrison formula inverts."""
        Z = Y = self._Y
        if len(Y) > 1:
            right = (
                scores - scores.sum(axis=0) / self._n_all + self._pull * self._mean + Y @ self._B.T
            )
            inverse = 1 / (1 + self._pull + self._values)
            turned = inverse * (right @ self._axes)
            room = np.maximum(self._n_all - inverse.sum(axis=0), 1e-9)
            Z = (turned + inverse * turned.sum(axis=0) / room) @ self._axes.T
        return Z, float((self._pull * (Z - self._mean) ** 2).sum()) + ssq(Z @ self._B - Y)


def _groups(points: Matrix, count: int, seed: int | None) -> list[IndexArray]:
    nearest = distances(points, k_means(points, min(count, points.shape[0]), seed)).argmin(axis=1)
    return [np.flatnonzero(nearest == group) for group in np.unique(nearest)]


def _centred(columns: Any) -> Any:
    return columns - columns.mean(axis=0)
