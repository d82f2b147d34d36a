"""MLSI: latent semantic indexing that reconstructs the labels too."""

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray
from mlexp.core.citation import Citation
from mlexp.methods.families.eigen_projection import RIDGE, EigenProjection
from mlexp.methods.numerics.principal_axes import Axes, Solution
from mlexp.methods.numerics.solvers import cholesky, solve
from mlexp.methods.parameters import Number, param


class MLSI(EigenProjection):
    """Multi-label informed latent semantic indexing.

    With X and the -1/+1 labels Y centred, and C = (1 - beta) XX' + beta YY' + 0.1 I, the directions
    are the leading solutions of X'Xp = e Bp for B = X'C^-1 X + 0.1 I, scaled so that P'BP = I. The
    rows or the features must number at most 10,000.
    """

    name = "mlsi"
    citation = Citation(
        ("Yu, Kai", "Yu, Shipeng", "Tresp, Volker"),
        2005,
        "Multi-label informed latent semantic indexing",
        booktitle="ACM SIGIR Conference on Research and Development in Information Retrieval",
    )
    choices = ("It is the linear form, with the defaults and ridges of Jianhua Xu's code.",)

    beta: float = param(0.5, Number(least=0, most=1), "the weight of the labels, against features")

    def _solve(self, axes: Axes, Y: FloatArray) -> Solution:
        beta, squares = self._value("beta"), axes.squares
        labels = 2 * beta**0.5 * (Y - Y.mean(axis=0))
        # Woodbury's identity, twice. Without the labels' term, C is diagonal along the axes.
        G, diagonal = axes.weighted_sums(labels.T), (1 - beta) * squares + RIDGE
        F = G / diagonal
        inner = (labels.T @ labels - (1 - beta) * F @ G.T) / RIDGE
        B = -F.T @ solve(inner, 1, F)
        B[np.diag_indices_from(B)] += squares / diagonal
        factor = cholesky(B, RIDGE)
        whitened = linalg.solve_triangular(factor, np.diag(np.sqrt(squares)), lower=True)
        values, vectors = linalg.eigh(whitened @ whitened.T, driver="evd")
        return values, linalg.solve_triangular(factor, vectors, lower=True, trans="T")
