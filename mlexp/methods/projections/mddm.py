"""What the two forms of MDDM share."""

from scipy import linalg

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.projection import NestedProjection, Solver
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Solution
from mlexp.methods.parameters import Size, param


class MDDM(NestedProjection):
    """With G = X'Y, the leading solutions of GG'p = e Bp, scaled so that P'BP = I."""

    grade = Grade.VERIFIED
    citation = Citation(
        ("Zhang, Y.", "Zhou, Z.-H."),
        2010,
        "Multilabel dimensionality reduction via dependence maximization",
        journal="ACM Transactions on Knowledge Discovery from Data",
    )
    choices = (
        "The labels' kernel is linear.",
        "Only directions with an eigenvalue above 0 are kept: at most one for each label.",
    )

    n_components: int | float | str = param(
        0.99, Size(), "how many directions to keep, or the share of the eigenvalues' sum"
    )

    def _solve(self, data: Centred, labels: FloatArray) -> Solution:
        """Every solution with an eigenvalue above 0, for centred labels by rows."""
        raise NotImplementedError

    def _solver(self, data: Centred, Y: LabelArray) -> Solver:
        eigenvalues, directions = self._solve(data, (Y - Y.mean(axis=0)).T)

        def first(size: int | str) -> Solution:
            count = self._count(size, eigenvalues, eigenvalues.sum())
            return eigenvalues[:count], directions[:, :count]

        return first


def row_space(matrix: FloatArray, noise: float) -> Solution:
    """The eigenpairs of matrix'matrix whose singular values are above `noise`."""
    vectors, lengths, _ = linalg.svd(matrix.T, full_matrices=False)
    real = lengths > noise
    return lengths[real] ** 2, vectors[:, real]
