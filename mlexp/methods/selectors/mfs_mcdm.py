"""MFS-MCDM: ridge weights, ranked as a decision among many criteria."""

import numpy as np
from scipy.special import entr

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.design import design_of
from mlexp.methods.numerics.solvers import Gram
from mlexp.methods.parameters import Number, OneOf, param
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first


class MFSMCDM(Selector):
    """Multi-label feature selection by multi-criteria decision making.

    A feature is better the nearer its ridge weights are to each label's highest, and the farther
    from each label's lowest (TOPSIS). So a large negative weight ranks last.
    """

    name = "mfs_mcdm"
    family = "embedded selectors"
    grade = Grade.DEFINED
    data_concerns = frozenset({"scale"})
    citation = Citation(
        ("Hashemi, Amin", "Dowlatshahi, Mohammad Bagher", "Nezamabadi-pour, Hossein"),
        2020,
        "MFS-MCDM: Multi-label feature selection using multi-criteria decision making",
        journal="Knowledge-Based Systems",
    )
    choices = (
        "The authors' code computes entropy weights and then overwrites their effect, so `equal` "
        "is the default.",
        "A nominal feature has the score of its best value.",
    )

    ridge: float = param(10.0, Number(above=0), "the weight of the squared coefficients")
    weights: str = param("equal", OneOf("equal", "entropy"), "how much each label counts")

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        design, shares = design_of(X, levels), Y.mean(axis=0)
        M = Gram(design(X)).ridge(Y.astype(np.float64), self._value("ridge"))
        if self._value("weights") == "entropy":
            M = M * (entr(shares) + entr(1 - shares))
        to_best, to_worst = (np.linalg.norm(M - end, axis=1) for end in (M.max(0), M.min(0)))
        firsts = np.searchsorted(design.origin, range(X.shape[1]))
        self.scores_ = np.maximum.reduceat(divide_or_zero(to_worst, to_best + to_worst), firsts)
        return best_first(self.scores_)
