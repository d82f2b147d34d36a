"""RFS: regression with the l2,1 norm on both its errors and its weights."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.embedded import Embedded, Rounds, lengths, reweighting
from mlexp.methods.numerics.solvers import ReweightedRidge
from mlexp.methods.parameters import Number, Whole, param


class RFS(Embedded):
    """Robust feature selection.

    It minimises |XW - Y|21 + gamma |W|21, where |.|21 sums the rows' lengths, and ranks features by
    their rows of W. The rows or the features must number at most 10,000.
    """

    name = "rfs"
    citation = Citation(
        ("Nie, Feiping", "Huang, Heng", "Cai, Xiao", "Ding, Chris"),
        2010,
        "Efficient and robust feature selection via joint l2,1-norms minimization",
        booktitle="Advances in Neural Information Processing Systems",
    )
    choices = (
        "Labels are 0/1, and there is no intercept. MLC_toolbox's version has one.",
        "It runs a fixed number of rounds of reweighted least squares, from unit weights.",
    )

    gamma: float = param(1, Number(above=0), "the weight that drops features")
    rounds: int = param(50, Whole(), "the rounds of reweighting")

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        gamma = self._value("gamma")
        ridge, penalties = ReweightedRidge(X, centred=False), np.ones(X.shape[1])
        while True:
            W = ridge.solve(Y, gamma * penalties)
            errors = X @ W - Y
            ridge.weigh_rows(reweighting(errors))
            penalties = reweighting(W)
            yield W, lengths(errors).sum() + gamma * lengths(W).sum()
