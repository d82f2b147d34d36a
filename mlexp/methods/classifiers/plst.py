"""PLST: regression on the principal components of the labels."""

from typing import ClassVar

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.base.shared_work import once
from mlexp.methods.families.linear import POSITIVE, Signed
from mlexp.methods.numerics.solvers import Gram
from mlexp.methods.parameters import Size, count_of, param


class PLST(Signed):
    """Principal label space transformation.

    With Z the centred -1/+1 labels, the orthonormal directions V minimise ssq(Z - ZVV'). Ridge
    regression predicts ZV, and V' maps that back. With all directions it is ridge regression.
    """

    name = "plst"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Tai, Farbound", "Lin, Hsuan-Tien"),
        2012,
        "Multilabel classification with principal label space transformation",
        journal="Neural Computation",
    )
    choices: ClassVar[tuple[str, ...]] = (
        "The authors sweep `n_components`. Its default is that of MLC_toolbox.",
        "The regression's intercept is penalised, and the features are not centred.",
        "A score above 0 predicts the label.",
    )

    n_components: int | float | str = param(
        "50%", Size(), "how many directions to keep, or a share of the labels"
    )
    ridge: float = param(0.1, POSITIVE, "the weight of the squared coefficients")

    def _scatter(self, X: Matrix, Z: FloatArray) -> FloatArray:
        """The labels-by-labels matrix whose leading eigenvectors are the directions."""
        return Z.T @ Z

    def _has_intercept(self) -> bool:
        return True

    def _solve(self, X: Matrix, Y: FloatArray) -> FloatArray:
        ridge, count = self._value("ridge"), count_of(self.n_components, Y.shape[1])
        if count > Y.shape[1]:
            note(f"{self.name}: n_components is capped at {Y.shape[1]}, the number of labels.")
        means = 2 * Y.mean(axis=0) - 1

        def for_every_size() -> tuple[FloatArray, FloatArray]:
            Z = 2 * Y - 1 - means
            return Gram(X).ridge(Z, ridge), linalg.eigh(self._scatter(X, Z))[1][:, ::-1]

        W, directions = once((self.name, ridge), [X, Y], for_every_size)
        V = np.ascontiguousarray(directions[:, :count])
        W = W @ V @ V.T
        W[-1] += means
        return W
