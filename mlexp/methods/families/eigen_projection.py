"""The family of projections that solve one whole eigenproblem in the rows' principal axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.families.projection import NestedProjection, Solver
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Axes, Solution, all_axes
from mlexp.methods.numerics.solvers import check_side
from mlexp.methods.parameters import Size, param

RIDGE = 0.1
"""What Xu's code adds to the diagonal of each matrix that it inverts."""
LEAST_EIGENVALUE = 1e-10
"""As a share of the largest. Xu's code keeps no direction below it."""


class EigenProjection(NestedProjection):
    """Every solution lies in the span of the centred rows, where X'X is diagonal. So the problem
    is only as large as the lesser of the rows and the features."""

    grade = Grade.DEFINED

    n_components: int | float | str = param(
        0.999, Size(), "how many directions to keep, or the share of the eigenvalues' sum"
    )

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_side(cls.name, shape)

    def _solve(self, axes: Axes, Y: FloatArray) -> Solution:
        """The eigenpairs in any order, with their directions in the axes' coordinates."""
        raise NotImplementedError

    def _solver(self, data: Centred, Y: LabelArray) -> Solver:
        self.check_data({}, DataShape(data.n_rows, data.n_features, Y.shape[1]))
        axes = all_axes(data)
        values, vectors = self._solve(axes, Y.astype(np.float64))
        order = np.argsort(-values, kind="stable")
        order = order[values[order] > LEAST_EIGENVALUE * values.max(initial=0)]
        values = values[order]

        def first(size: int | str) -> Solution:
            count = self._count(size, values, values.sum())
            return values[:count], axes.to_features(vectors[:, order[:count]])

        return first
