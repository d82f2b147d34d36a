"""The family of selectors that rank features by their weights in a penalised regression."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.numerics.descent import is_steady, note_unfinished
from mlexp.methods.numerics.design import design_of
from mlexp.methods.numerics.solvers import check_side
from mlexp.methods.selector import Selector
from mlexp.methods.ties import best_first

EPS = 2.0**-52
"""MATLAB's, which the originals add under each root."""

Rounds = Iterator[tuple[FloatArray, float]]
"""W and the objective after each round, without end."""


class Embedded(Selector):
    """Ranks features by the length of their row of W. After `fit`, `scores_` holds those lengths,
    and `objective_` the objective after each round.

    A member has `max_iter`, and stops once its objective is steady, or a fixed number of `rounds`.
    """

    family = "embedded selectors"
    grade = Grade.DEFINED
    data_concerns = frozenset({"scale"})
    fewest_rounds: ClassVar[int] = 2

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_side(cls.name, shape)

    @property
    def n_iter_(self) -> int:
        return len(self.objective_)

    def _solve(self, X: Matrix, Y: FloatArray) -> Rounds:
        """From the design matrix and the 0/1 labels."""
        raise NotImplementedError

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        design = design_of(X, levels)
        rows = design(X)
        self.check_data(self.get_params(), DataShape(rows.shape[0], rows.shape[1], Y.shape[1]))
        self.objective_: list[float] = []
        limit = "max_iter" if hasattr(self, "max_iter") else "rounds"
        rounds = self._solve(rows, Y.astype(np.float64))
        for _ in range(self._value(limit)):
            W, objective = next(rounds)
            self.objective_.append(float(objective))
            may_stop = limit == "max_iter" and len(self.objective_) >= self.fewest_rounds
            if may_stop and is_steady(self.objective_):
                break
        if not is_steady(self.objective_):
            note_unfinished(self.name, limit, self._value(limit))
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
