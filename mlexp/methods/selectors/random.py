"""Features picked at random."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.methods.base import Grade
from mlexp.methods.parameters import seed_param
from mlexp.methods.selector import Selector


class RandomSelector(Selector):
    """A seeded random order: the floor that any selector must beat."""

    name = "random"
    grade = Grade.DEFINED
    uses_labels = False

    random_state: int | None = seed_param()

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        return np.random.default_rng(self._value("random_state")).permutation(X.shape[1])
