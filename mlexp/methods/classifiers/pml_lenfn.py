"""PML-LENFN: candidate labels weighted by near and far rows, with a non-linear regulariser."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.metrics.pairwise import euclidean_distances

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.families.linear import POSITIVE, WEIGHT, Linear
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.arithmetic import divide_or_zero, spanning_one
from mlexp.methods.numerics.descent import STEADY, dot, ssq
from mlexp.methods.numerics.design import blocks, products
from mlexp.methods.numerics.graphs import laplacian, nearest, squared_distances
from mlexp.methods.numerics.solvers import check_side, solve
from mlexp.methods.parameters import Either, Nothing, Number, Whole, param, seed_param

RATE, FEWEST_ROUNDS, THRESHOLD = 1e-3, 6, 0.9
FRACTION = Number(least=0, most=1)


class PMLLENFN(Linear):
    """Partial multi-label learning by label enhancement with near and far neighbours.

    A candidate counts more if near rows have it and far rows lack it. A linear model is fitted to
    those weights, and held near a network of one hidden layer. Each row's scores are rescaled to
    span 0 to 1, and 0.9 predicts a label. The authors map the features onto -1 to 1 first.
    """

    name = "pml_lenfn"
    family = "partial labels"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Chen, Yu", "Wu, Yanan", "Han, Na", "Fang, Xiaozhao", "Chen, Bingzhi", "Wen, Jie"),
        2024,
        "Partial multi-label learning based on near-far neighborhood label enhancement and "
        "nonlinear guidance",
        booktitle="ACM International Conference on Multimedia",
    )
    choices = ("As in the authors' code, the first training row is never near or far.",)

    own: float = param(0.7, FRACTION, "the weight of a row's own candidates")
    far: float = param(0.1, FRACTION, "the weight of the far rows; the near ones get the rest")
    band: float = param(0.2, FRACTION, "the share of a row's similarities that is near, or far")
    lambda1: float = param(10.0, POSITIVE, "the weight of the squared weights")
    lambda2: float = param(1.0, WEIGHT, "the weight that gives related labels like weights")
    lambda3: float = param(0.01, POSITIVE, "the ridge of the network's output layer")
    lambda4: float = param(10.0, WEIGHT, "the ridge of its hidden layer")
    hidden: int | None = param(None, Either(Whole(), Nothing()), "its units; null is one a label")
    max_iter: int = param(200, Whole(), "the most rounds")
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_side(cls.name, shape)

    def _has_intercept(self) -> bool:
        return True

    def _predict(self, X: Matrix) -> Prediction:
        scores = spanning_one(self._scores(X))
        return Prediction(scores, scores >= THRESHOLD)

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        l1, l2, l3, l4 = (self._value(f"lambda{number}") for number in range(1, 5))
        J, rng = self._enhanced(X[:, :-1], Y), np.random.default_rng(self._value("random_state"))
        L = laplacian(divide_or_zero(J.T @ J, (J * J).sum(axis=0)[:, None]))
        penalties, label_axes = np.linalg.eigh(l1 * np.eye(len(L)) + l2 * (L + L.T) / 2)
        is_tall = X.shape[0] >= X.shape[1]
        squares, axes = np.linalg.eigh(products(X, X) if is_tall else products(X.T, X.T))
        hidden = self._value("hidden") or Y.shape[1]
        V, U = rng.normal(size=(X.shape[1], hidden)), rng.normal(size=(hidden, Y.shape[1]))
        H = expit(X @ V)
        self.objective_: list[float] = []
        for _ in range(self._value("max_iter")):
            target = (H @ U + J) @ label_axes
            turned = (
                axes.T @ (X.T @ target if is_tall else target) / (2 * squares[:, None] + penalties)
            )
            W = axes @ turned @ label_axes.T
            W = W if is_tall else to_dense(X.T @ W)
            U = solve(H.T @ H, l3, H.T @ (scores := X @ W))
            V -= RATE * (X.T @ (H * (1 - H) * ((H @ U - scores) @ U.T)) + l4 * V)
            errors = ssq(scores - J) + ssq(scores - (H := expit(X @ V)) @ U)
            sizes = l1 * ssq(W) + l2 * dot(W @ L, W) + l3 * ssq(U) + l4 * ssq(V)
            self.objective_.append(now := errors + sizes)
            if len(self.objective_) >= FEWEST_ROUNDS and now > (1 - STEADY) * self.objective_[-2]:
                break
        return np.asarray(W)

    def _enhanced(self, X: Matrix, Y: FloatArray) -> FloatArray:
        own, far, band = map(self._value, ("own", "far", "band"))
        width = np.sqrt(squared_distances(X, nearest(X, 1))).sum() / len(Y) or 1.0
        weights = own * Y
        for rows in blocks(len(Y), len(Y)):
            distances = euclidean_distances(X[rows], X)
            distances[np.arange(len(distances)), np.arange(len(Y))[rows]] = 0
            similar = np.exp(-distances / (2 * width**2))
            lowest = similar.min(axis=1, keepdims=True)
            for weight, others, votes in (
                (1 - own - far, similar >= 1 - band * (1 - lowest), Y),
                (far, similar <= lowest + band * (1 - lowest), 1 - Y),
            ):
                counts = others[:, 1:].sum(axis=1, keepdims=True)
                means = others[:, 1:].astype(np.float64) @ votes[1:] / np.maximum(counts, 1)
                weights[rows] += weight * np.where(counts > 0, means, 1)
        return np.asarray(Y * weights)
