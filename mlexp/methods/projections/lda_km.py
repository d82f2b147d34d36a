"""LDA-Km: discriminant analysis and k-means, each on the other's result."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import linalg, sparse

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import DataError
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.families.projection import Projection
from mlexp.methods.numerics.kmeans import clusters_from, k_means
from mlexp.methods.numerics.principal_axes import NEGLIGIBLE, Axes, Solution, all_axes
from mlexp.methods.parameters import Either, Nothing, Number, Whole, param, seed_param

MOST_DIMENSIONS = 8000
"""The side of the largest square matrix that it decomposes: 512 MB."""


class LDAKm(Projection):
    """Adaptive dimension reduction by discriminant analysis and k-means.

    It starts from k-means on the leading principal components. Then it finds the directions that
    best part the clusters, and clusters again along them, until no row moves. It uses no labels.
    After `fit`: each training row's cluster in `labels_`, and the number of rounds in `n_iter_`.
    """

    name = "lda_km"
    grade = Grade.DEFINED
    citation = Citation(
        ("Ding, Chris", "Li, Tao"),
        2007,
        "Adaptive dimension reduction using discriminant analysis and K-means clustering",
        booktitle="International Conference on Machine Learning",
    )
    choices = (
        "The within-cluster scatter gets a ridge, by default 0.001 of the mean eigenvalue of the "
        "total scatter within the span of the rows.",
        "Each direction is scaled so that its variance within the clusters, with the ridge, is 1.",
    )
    uses_labels = False

    n_clusters: int = param(50, Whole(), "how many clusters to form")
    n_components: int | None = param(
        None, Either(Whole(), Nothing()), "how many directions to keep; null is n_clusters - 1"
    )
    ridge: float = param(0.001, Number(least=1e-12), "as a share of the mean eigenvalue")
    max_iter: int = param(100, Whole(), "the most rounds")
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        if min(shape.rows, shape.features or 0) > MOST_DIMENSIONS:
            raise DataError(
                f"lda_km needs at most {MOST_DIMENSIONS:,} rows or as few features, and there are "
                f"{shape.rows:,} by {shape.features:,}. Put pca before it."
            )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data = self._centre(X, levels)
        self.check_data({}, DataShape(data.n_rows, data.n_features, 0))
        self.labels_: IndexArray = np.zeros(data.n_rows, dtype=np.int64)
        self.n_iter_ = 0
        if not data.n_features:
            self._keep(np.empty(0), np.empty((0, 0)))
            return
        axes = all_axes(data)
        n_clusters = self._capped(
            "n_clusters", self._value("n_clusters"), data.count_distinct_rows()
        )
        most, wanted = max(1, min(n_clusters - 1, len(axes.squares))), self._value("n_components")
        eigenvalues, directions = self._alternate(axes, min(wanted or most, most), n_clusters)
        if wanted:
            self._capped("n_components", wanted, len(eigenvalues))
        self._keep(eigenvalues, axes.to_features(directions))

    def _alternate(self, axes: Axes, count: int, n_clusters: int) -> Solution:
        """Eigenvalues and directions in the coordinates of `axes`."""
        rows = axes.times(np.eye(len(axes.squares), count))
        clusters = clusters_from(rows, k_means(rows, n_clusters, self._value("random_state")))
        while self.n_iter_ < self._value("max_iter"):
            self.labels_, self.n_iter_ = clusters, self.n_iter_ + 1
            members = sparse.csr_matrix((np.ones(len(rows)), (clusters, np.arange(len(rows)))))
            sizes = np.bincount(clusters)[:, None]
            means = axes.weighted_sums(members) / sizes
            eigenvalues, directions = self._discriminants(axes, means * np.sqrt(sizes), count)
            if len(eigenvalues):
                clusters = clusters_from(axes.times(directions), means @ directions)
            if np.array_equal(clusters, self.labels_):
                break
        return eigenvalues, directions

    def _discriminants(self, axes: Axes, between: FloatArray, count: int) -> Solution:
        """The leading eigenpairs of (Sb, Sw + ridge), for Sb = between'between.

        They share their vectors with (Sb, St + ridge), and St is diagonal here.
        """
        scales = 1 / np.sqrt(axes.squares + self._value("ridge") * axes.squares.mean())
        _, lengths, vectors = linalg.svd(between * scales, full_matrices=False)
        shares = lengths[:count][lengths[:count] >= NEGLIGIBLE] ** 2
        within = np.maximum(1 - shares, np.finfo(float).eps)
        directions = scales[:, None] * vectors[: len(shares)].T * np.sqrt(axes.data.n_rows / within)
        return shares / within, directions
