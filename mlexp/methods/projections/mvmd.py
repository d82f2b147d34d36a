"""MVMD: a mix of PCA and MDDM."""

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray
from mlexp.core.citation import Citation
from mlexp.methods.families.eigen_projection import EigenProjection
from mlexp.methods.numerics.principal_axes import Axes, Solution
from mlexp.methods.parameters import Number, param


class MVMD(EigenProjection):
    """The directions that maximise both the features' variance and their dependence on the labels.

    They are the leading eigenvectors of (1 - beta) X'X + beta X'YY'X, with X and the -1/+1 labels Y
    centred. The rows or the features must number at most 10,000.
    """

    name = "mvmd"
    citation = Citation(
        ("Xu, Jianhua", "Liu, Jiali", "Yin, Jing", "Sun, Chengyu"),
        2016,
        "A multi-label feature extraction algorithm via maximizing feature variance and "
        "feature-label dependence simultaneously",
        journal="Knowledge-Based Systems",
    )
    choices = (
        "The defaults are those of the authors' code. As there, the two terms are not brought to "
        "one scale, so the labels' term, which grows faster with the rows, tends to lead.",
    )

    beta: float = param(0.5, Number(least=0, most=1), "0 gives `pca`, and 1 `mddm_proj`")

    def _solve(self, axes: Axes, Y: FloatArray) -> Solution:
        beta, G = self._value("beta"), axes.weighted_sums(2 * (Y - Y.mean(axis=0)).T)
        mix = beta * G.T @ G
        mix[np.diag_indices_from(mix)] += (1 - beta) * axes.squares
        solution: Solution = linalg.eigh(mix, driver="evd")
        return solution
