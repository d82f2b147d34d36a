"""LLSF: a lasso for each label, in which unrelated labels share few features."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.linear import (
    POSITIVE,
    WEIGHT,
    Progress,
    Regression,
    SparseLinear,
    intercept_param,
    step_size,
)
from mlexp.methods.numerics.descent import Iterate, dot, momentum, soft
from mlexp.methods.numerics.label_cosines import label_cosines
from mlexp.methods.numerics.solvers import spectral_norm
from mlexp.methods.parameters import Whole, param


class LLSF(SparseLinear):
    """Learning label-specific features.

    It descends on ssq(XW - Y)/2 + alpha tr(WRW')/2 + beta sum|W|, where R is 1 less the cosines
    between labels. A score of 0.5 predicts a label. The authors' demo is `[unit_rows, llsf]`.
    A fitted model has `coef_`, `objective_`, and `features_`: the features that each label uses.
    """

    name = "llsf"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Huang, Jun", "Li, Guorong", "Huang, Qingming", "Wu, Xindong"),
        2015,
        "Learning label specific features for multi-label classification",
        booktitle="IEEE International Conference on Data Mining",
    )
    choices = (
        "R has negative eigenvalues, so the objective need not have a minimum, and the result "
        "depends on the steps. They are those of the authors' code.",
        "As in that code, the loss that `tol` watches has no halves and counts the non-zero "
        "weights, and the fit also stops if it turns negative.",
        "A label with no positive row counts as all ones in the cosines.",
    )

    alpha: float = param(2**-5, WEIGHT, "the weight that keeps unrelated labels' features apart")
    beta: float = param(2**-3, WEIGHT, "the weight of the lasso penalty")
    ridge: float = param(0.1, POSITIVE, "the penalty of the ridge start; the authors' gamma")
    max_iter: int = param(100, Whole(), "the most rounds")
    tol: float = param(1e-4, WEIGHT, "stop when the loss changes by no more than this")
    intercept: bool = intercept_param(False)

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        data = Regression(X, Y, self._value("ridge"))
        R = self._value("alpha") * (1 - label_cosines(Y))
        return specific_weights(data, R, self._value("beta"), self._progress(relative=False))


def specific_weights(
    data: Regression, R: FloatArray, beta: float, progress: Progress
) -> FloatArray:
    """LLSF's W. R includes alpha."""
    step = step_size(data.gram.norm(), spectral_norm(R)) / 2**0.5
    Ws, GWs = Iterate(data.start), Iterate(data.gram.times(data.start))
    for weight in momentum(progress.max_iter):
        V = Ws.ahead(weight)
        W = Ws.move_to(soft(V - step * (GWs.ahead(weight) - data.XY + V @ R), step * beta))
        smooth = data.error(W, GWs.move_to(data.gram.times(W))) + dot(W, W @ R)
        objective = smooth / 2 + beta * np.abs(W).sum()
        if progress.is_done(objective, smooth + beta * int(np.count_nonzero(W))):
            break
    return Ws.now
