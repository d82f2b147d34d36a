"""DEC: a projection and a clustering, each improved in turn."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import ConfigError, note
from mlexp.methods.base import Grade
from mlexp.methods.families.projection import Projection
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.eigenpairs import last_eigenpairs
from mlexp.methods.numerics.kmeans import k_means
from mlexp.methods.numerics.principal_axes import Axes, Solution, all_axes, is_small, sketched_axes
from mlexp.methods.parameters import Either, Number, OneOf, Whole, param, seed_param
from mlexp.methods.projections.dec_clusters import least_error, moves, nearest
from mlexp.methods.projections.dec_sizes import (
    SUBSPACE_PER_COMPONENT,
    auto_clusters,
    auto_components,
)

LEAST_SUBSPACE = 200
COUNT_OR_AUTO = Either(Whole(), OneOf("auto"))
TIE_BREAK = 1e-9
"""At balance 1 all but the first eigenvalues are 0. This much of St orders them by variance."""


class DEC(Projection):
    """Discriminative embedded clustering: directions that keep clusters of rows apart.

    With St the total and Sw the within-cluster scatter, it maximises tr(Q'(St - balance Sw)Q)
    over orthonormal directions Q and the clusters, in turn. It uses no labels. Balance 0 is PCA,
    1 the orthogonal centroid method and 2 the maximum margin criterion. From balance 1 on, at
    most `n_clusters` - 1 directions are of use, so it needs enough clusters.

    After `fit`: `n_clusters_`, `n_components_`, each training row's cluster in `labels_`, the
    number of rounds in `n_iter_` and the objective after each in `objectives_`.
    """

    name = "dec"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Hou, Chenping", "Nie, Feiping", "Yi, Dongyun", "Tao, Dacheng"),
        2015,
        "Discriminative embedded clustering: a framework for grouping high dimensional data",
        journal="IEEE Transactions on Neural Networks and Learning Systems",
    )
    choices = (
        "It starts from PCA and one k-means++ run.",
        "The comparison rule takes the best of `draws` random assignments if its error is below "
        "that of the nearest centres, each measured from its own cluster means.",
        "An empty cluster is refilled with the row farthest from its centre.",
        "It stops when no row moves, when the objective changes by under `tol` relatively, or "
        "after `max_iter` rounds.",
        "Directions along which the training rows do not vary are never kept.",
        "At balance 1, directions that the objective cannot tell apart are taken by variance.",
        "With over 2,000 rows and over 2,000 features it works inside a leading principal "
        "subspace of 4 x n_components dimensions, at least 200, and says so; see `subspace`.",
        "`n_components: auto` counts the singular values above Gavish and Donoho's (2014) noise "
        "threshold, and at least those that hold half of the variance. From balance 1 on it stays "
        "below a given n_clusters. Inside a subspace it is a quarter of the subspace.",
        "`n_clusters: auto` is 4 x n_components, lowered to leave 5 rows for each cluster, but "
        "never below n_components + 1.",
    )
    uses_labels = False

    n_components: int | str = param(50, COUNT_OR_AUTO, "how many directions to keep")
    n_clusters: int | str = param(50, COUNT_OR_AUTO, "how many clusters to form")
    balance: float = param(2.0, Number(least=0), "lambda, the weight of the clustering error")
    subspace: int | str = param(
        "auto",
        Either(Whole(), OneOf("auto", "all")),
        "how many leading principal directions to work in; all is exact, at any cost",
    )
    draws: int = param(10, Whole(0), "random assignments tried in each round")
    max_iter: int = param(100, Whole(), "the most rounds")
    tol: float = param(1e-6, Number(least=0), "the relative change of the objective that stops it")
    random_state: int | None = seed_param()

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return "principal axes"

    @property
    def objective_(self) -> FloatArray:
        """`objectives_`, by the name that every iterative method has."""
        return self.objectives_

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data = self._centre(X, levels)
        self.labels_: IndexArray = np.zeros(data.n_rows, dtype=np.int64)
        self.n_clusters_, self.n_iter_, self.objectives_ = 1, 0, np.empty(0)
        if not data.n_features:
            self._keep(np.empty(0), np.empty((0, 0)))
            return
        rng = np.random.default_rng(self._value("random_state"))
        axes = self._axes(data, rng)
        count, self.n_clusters_ = self._sizes(axes)
        eigenvalues, directions = self._alternate(axes, count, rng)
        self._keep(eigenvalues, axes.to_features(directions))

    def _axes(self, data: Centred, rng: np.random.Generator) -> Axes:
        size, count = self._value("subspace"), self._value("n_components")
        if size == "auto" and not is_small(data):
            size = max(LEAST_SUBSPACE, 0 if count == "auto" else SUBSPACE_PER_COMPONENT * count)
        if isinstance(size, str) or size >= data.most_dimensions:
            return all_axes(data)
        if count != "auto" and size < count:
            raise ConfigError(f"dec: subspace must be at least n_components, {count}, not {size}.")
        axes = sketched_axes(data, size, rng)
        if not axes.hold_all_variance:
            note(
                f"dec: the result is approximate, as it is sought in a leading principal subspace "
                f"of {size} dimensions. Raise subspace to come closer."
            )
        return axes

    def _sizes(self, axes: Axes) -> tuple[int, int]:
        """The numbers of components and of clusters."""
        count, n_clusters = self._value("n_components"), self._value("n_clusters")
        distinct = axes.data.count_distinct_rows()
        if n_clusters != "auto":
            n_clusters = self._capped("n_clusters", n_clusters, distinct)
        if count != "auto":
            count = self._capped("n_components", count, len(axes.squares))
        elif n_clusters != "auto" and self._value("balance") >= 1:
            count = min(auto_components(axes), max(1, n_clusters - 1))
        else:
            count = auto_components(axes)
        if n_clusters == "auto":
            n_clusters = min(auto_clusters(count, axes.data.n_rows), distinct)
        return count, n_clusters

    def _alternate(self, axes: Axes, count: int, rng: np.random.Generator) -> Solution:
        """Eigenvalues and directions in the coordinates of `axes`, where St is diagonal."""
        rows = axes.times(np.eye(len(axes.squares), count))
        n_clusters, n_rows = self.n_clusters_, len(rows)
        centres = k_means(rows, n_clusters, self._value("random_state"))
        self.labels_, sums = np.full(n_rows, -1), np.zeros((n_clusters, len(axes.squares)))
        objectives: list[float] = []
        while len(objectives) < self._value("max_iter"):
            drawn = rng.integers(n_clusters, size=(self._value("draws"), n_rows))
            clusters = least_error(rows, np.vstack([nearest(rows, centres), drawn]), n_clusters)
            if np.array_equal(clusters, self.labels_):
                break
            sums += axes.weighted_sums(moves(self.labels_, clusters, n_clusters))
            self.labels_, sizes = clusters.copy(), np.bincount(clusters)[:, None]
            means = sums / sizes
            eigenvalues, directions = _best_directions(
                axes.squares, means * np.sqrt(sizes), self._value("balance"), count
            )
            objectives.append(eigenvalues.sum())
            change = abs(objectives[-1] - objectives[-2]) if len(objectives) > 1 else np.inf
            if change < self._value("tol") * abs(objectives[-1]):
                break
            rows, centres = axes.times(directions), means @ directions
        self.n_iter_, self.objectives_ = len(objectives), np.array(objectives)
        return eigenvalues, directions


def _best_directions(
    total: FloatArray, between: FloatArray, balance: float, count: int
) -> Solution:
    """The leading eigenpairs of St - balance Sw, for St = diag(total) and Sb = between'between."""
    matrix = linalg.blas.dsyrk(balance, between.T, lower=True)
    matrix[np.diag_indices(len(total))] += (1 - balance or TIE_BREAK) * total
    values, vectors = last_eigenpairs(matrix, count)
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])
