"""Principal component analysis."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

from mlexp.core.arrays import LabelArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.projection import NestedProjection, Solver
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Axes, Solution, all_axes, is_small, leading_axes
from mlexp.methods.parameters import Size, param

FIRST_TRY = 64
"""How many axes of large data to look for first, when a share is asked for."""


class PCA(NestedProjection):
    """Principal component analysis: the directions of greatest variance.

    Centred and exact, also on large sparse data. `eigenvalues_` are those of X'X.
    """

    name = "pca"
    grade = Grade.DEFINED
    citation = Citation(
        ("Pearson, Karl",),
        1901,
        "On lines and planes of closest fit to systems of points in space",
        journal="Philosophical Magazine",
    )
    choices = ("Directions along which the training rows do not vary are never kept.",)
    uses_labels = False

    n_components: int | float | str = param(
        50, Size(), "how many directions to keep, or the share of the variance"
    )

    @classmethod
    def work_group(cls, params: Mapping[str, Any]) -> Hashable:
        return "principal axes"

    def _solver(self, data: Centred, Y: LabelArray) -> Solver:
        if is_small(data):
            return partial(self._first, all_axes(data))
        return partial(self._search, data)

    def _first(self, axes: Axes, size: int | str) -> Solution:
        count = self._count(size, axes.squares, axes.data.squares().sum())
        return axes.squares[:count], axes.leading(count)

    def _search(self, data: Centred, size: int | str) -> Solution:
        if isinstance(size, int):
            return self._first(leading_axes(data, size), size)
        count, total = FIRST_TRY, data.squares().sum()
        while True:
            axes = leading_axes(data, count)
            if len(axes.squares) != count or self._count(size, axes.squares, total) < count:
                return self._first(axes, size)
            count *= 2
