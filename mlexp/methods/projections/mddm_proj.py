"""MDDM with orthonormal directions."""

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Solution, rounding_error
from mlexp.methods.projections.mddm import MDDM, row_space


class MDDMProj(MDDM):
    """The orthonormal directions that depend most on the labels.

    They are the leading eigenvectors of GG', with G = X'Y and X centred.
    """

    name = "mddm_proj"

    def _solve(self, data: Centred, labels: FloatArray) -> Solution:
        largest = np.sqrt(data.squares().max() * (labels**2).sum(axis=1).max())
        return row_space(data.weighted_sums(labels), rounding_error(data) * largest)
