"""MCLS: a Laplacian score over the rows that are near in both features and numeric labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import DataError, note
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.families.embedded import EPS
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.design import (
    design_of,
    scale_rows,
    shifted,
    summed_products,
    typical_values,
    unit_rows,
)
from mlexp.methods.numerics.graphs import laplacian, links, nearest, squared_distances
from mlexp.methods.numerics.label_manifold import numeric_labels, reconstruction
from mlexp.methods.parameters import Whole, param
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first

MOST_ROWS = 15_000
"""The factors of its sparse rows-by-rows matrix can fill in much of it."""
TIED = 1e-12
"""Squared distances within this share of each other differ by rounding alone."""


class MCLS(Selector):
    """Manifold-based constraint Laplacian score.

    Labels become numbers that each row's neighbours reconstruct as they do its features. A
    feature's score is its smoothness over the rows that are near in both spaces, times the ratio
    of its squared differences between neighbours to those between other rows. A fitted selector
    has `scores_`, which are NaN for constant features. It takes at most 15,000 training rows.
    """

    name = "mcls"
    family = "embedded selectors"
    grade = Grade.DEFINED
    data_concerns = frozenset({"scale", "distance"})
    citation = Citation(
        ("Huang, Rui", "Jiang, Weidong", "Sun, Guangling"),
        2018,
        "Manifold-based constraint Laplacian score for multi-label feature selection",
        journal="Pattern Recognition Letters",
    )
    choices = (
        "As in the authors' code, the highest score ranks first, although the second factor is "
        "high for a feature that differs between neighbours. Constant features rank last.",
        "A singular local Gram matrix gets 0.001 times its trace on its diagonal. The code does so "
        "only if k exceeds the features, and otherwise zeroes what is not finite.",
        "Where the numeric labels are not unique, they are those nearest to -1/+1.",
        "A nominal feature of more than two values has the best score of its values.",
    )

    k: int = param(5, Whole(), "how many neighbours")

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        if shape.rows > MOST_ROWS:
            raise DataError(
                f"mcls factors a rows-by-rows matrix for each label, and takes at most "
                f"{MOST_ROWS:,} training rows, not {shape.rows:,}. Use mdfs or rfs."
            )

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        self.check_data({}, DataShape(X.shape[0], X.shape[1], Y.shape[1]))
        design, k = design_of(X, levels), self._value("k")
        rows = design(X)
        candidates = nearest(rows, k + 1)
        neighbours = candidates[:, :k]
        U = unit_rows(numeric_labels(reconstruction(rows, neighbours), 2.0 * Y - 1))
        S = _adaptive_graph(rows, candidates).multiply(_adaptive_graph(U, nearest(U, k + 1)))
        scores = _smoothness(unit_rows(rows), sparse.csr_matrix(S)) * _contrast(rows, neighbours)
        self.scores_ = np.fmax.reduceat(scores, np.searchsorted(design.origin, range(X.shape[1])))
        relative = divide_or_zero(self.scores_, np.fmax.reduce(np.abs(self.scores_), initial=0))
        if not np.nan_to_num(relative).any():
            note(
                "mcls: no rows are near in both features and labels, so all features tie, and the "
                "first are kept. Raise k, or put minmax first."
            )
        return best_first(np.where(np.isnan(self.scores_), -2, relative))


def _adaptive_graph(X: Matrix, candidates: IndexArray) -> Matrix:
    """Links each row to all its candidates but the last, by how much nearer they are than it."""
    distances = squared_distances(X, candidates)
    gaps = distances[:, -1:] - distances
    gaps[gaps < TIED * distances] = 0
    graph = links(candidates, gaps / (gaps.sum(axis=1, keepdims=True) + EPS))
    return (graph + graph.T) / 2


def _smoothness(X: Matrix, S: Matrix) -> FloatArray:
    """For each column f, less its mean weighted by the degrees g: f'Sf / sum(g f^2)."""
    X, g = shifted(X, typical_values(X)), np.asarray(S.sum(axis=1)).ravel()
    of_mean = divide_or_zero((X.T @ g) ** 2, g.sum())
    spread = summed_products(X, scale_rows(X, g), 0) - of_mean
    return (summed_products(X, S @ X, 0) - of_mean) / np.where(spread < 1e-12, 1e4, spread)


def _contrast(X: Matrix, neighbours: IndexArray) -> FloatArray:
    """Each column's squared differences between neighbours, over those between other rows.

    It is NaN if the latter do not differ.
    """
    X, graph = shifted(X, typical_values(X)), links(neighbours)
    near = summed_products(X, laplacian(graph.maximum(graph.T)) @ X, 0)
    total = X.shape[0] * summed_products(X, X, 0) - np.asarray(X.sum(axis=0)).ravel() ** 2
    return near / np.where(total - near > 1e-12 * total, total - near, np.nan)
