"""MLDA: linear discriminant analysis, with each row shared among related labels."""

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray
from mlexp.core.citation import Citation
from mlexp.methods.families.eigen_projection import RIDGE, EigenProjection
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.centring import VECTORS_PER_PASS
from mlexp.methods.numerics.label_cosines import label_cosines
from mlexp.methods.numerics.principal_axes import Axes, Solution, rounding_error
from mlexp.methods.numerics.solvers import cholesky


class MLDA(EigenProjection):
    """Multi-label linear discriminant analysis.

    A row's weights in the classes are its labels times the labels' cosines, over its number of
    labels. With Sb and Sw the scatter between and within these classes, the directions are the
    leading solutions of Sb p = e Bp for B = Sw + 0.1 I, scaled so that P'BP = I. There are fewer
    than labels. The rows or the features must number at most 10,000.
    """

    name = "mlda"
    citation = Citation(
        ("Wang, Hua", "Ding, Chris", "Huang, Heng"),
        2010,
        "Multi-label linear discriminant analysis",
        booktitle="European Conference on Computer Vision",
    )
    choices = (
        "The default size and the ridge are those of Jianhua Xu's code.",
        "Labels with no positive row are left out, where that code gives them a faint class. Rows "
        "with no label have no weight.",
        "The scatters are taken about the weighted mean, and the output about the plain one.",
    )

    def _solve(self, axes: Axes, Y: FloatArray) -> Solution:
        Y, side = Y[:, Y.any(axis=0)], len(axes.squares)
        if not Y.size:
            return np.empty(0), np.empty((side, 0))
        Z = divide_or_zero(Y @ label_cosines(Y), Y.sum(axis=1, keepdims=True))
        weights, sizes, sums = Z.sum(axis=1), Z.sum(axis=0)[:, None], axes.weighted_sums(Z.T)
        within = _weighted_scatter(axes, weights) - sums.T @ (sums / sizes)
        factor = cholesky(within, RIDGE)

        def whitened(rows: FloatArray) -> FloatArray:
            columns: FloatArray = linalg.solve_triangular(factor, rows.T, lower=True)
            return columns

        between = np.sqrt(sizes) * (sums / sizes - sums.sum(axis=0) / sizes.sum())
        vectors, lengths, _ = linalg.svd(whitened(between), full_matrices=False)
        noise = rounding_error(axes.data) * np.abs(whitened(np.sqrt(axes.squares)[None])).max()
        real = np.flatnonzero(lengths > noise)[: Y.shape[1] - 1]
        directions = linalg.solve_triangular(factor, vectors[:, real], lower=True, trans="T")
        return lengths[real] ** 2, directions


def _weighted_scatter(axes: Axes, weights: FloatArray) -> FloatArray:
    """X' diag(weights) X in the axes, a few at a time so that sparse rows are not filled in."""
    side = len(axes.squares)
    scatter = np.empty((side, side))
    for start in range(0, side, VECTORS_PER_PASS):
        chosen = np.eye(side, min(VECTORS_PER_PASS, side - start), -start)
        scatter[start : start + VECTORS_PER_PASS] = axes.weighted_sums(
            weights * axes.times(chosen).T
        )
    return scatter
