"""The family of selectors that rank features by their weights in a penalised regression."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.numerics.design import design_of
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first

EPS = 2.0**-52
"""MATLAB's, which the originals add under each root."""


class Embedded(Selector):
    """Ranks features by the length of their row of W. After `fit`, `scores_` holds those lengths,
    and `objective_` the objective after each round."""

    family = "embedded selectors"
    grade = Grade.DEFINED
    data_concerns = frozenset({"scale"})

    @property
    def n_iter_(self) -> int:
        return len(self.objective_)

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        """W, from the design matrix and the 0/1 labels. It appends to `objective_`."""
        raise NotImplementedError

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        design = design_of(X, levels)
        rows = design(X)
        self.check_data(self.get_params(), DataShape(rows.shape[0], rows.shape[1], Y.shape[1]))
        self.objective_: list[float] = []
        W = self._solve(rows, Y.astype(np.float64))
        self.scores_ = np.hypot.reduceat(
            np.hypot.reduce(np.abs(W), axis=1), np.searchsorted(design.origin, range(X.shape[1]))
        )
        # The penalty leaves many rows tiny, but their order still tells: ties are relative.
        return best_first(np.log(np.maximum(self.scores_, np.finfo(float).smallest_subnormal)))


def lengths(W: FloatArray) -> FloatArray:
    """The rows' lengths, kept above 0. Their sum is |W|21."""
    result: FloatArray = np.sqrt(np.einsum("ij,ij->i", W, W) + EPS)
    return result


def reweighting(W: FloatArray) -> FloatArray:
    """The weights under which the rows' squares have the gradient of |W|21 at this W."""
    return 0.5 / lengths(W)
