"""What the two forms of MDDM share."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.core.citation import Citation
from mlexp.errors import DataError, note
from mlexp.methods.base import DataShape, Grade
from mlexp.methods.families.projection import NestedProjection, Solver
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Solution
from mlexp.methods.numerics.solvers import MOST_SIDE
from mlexp.methods.parameters import OneOf, Size, param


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
        "By default only directions with an eigenvalue above 0 are kept: at most one for each "
        "label. The authors' code returns as many as are asked for, as `beyond_rank: keep` does. "
        "The further ones are arbitrary vectors of the null space, which add noise, and the "
        "figures then depend on the eigensolver.",
    )

    n_components: int | float | str = param(
        0.99, Size(), "how many directions to keep, or the share of the eigenvalues' sum"
    )
    beyond_rank: str = param(
        "drop",
        OneOf("drop", "keep"),
        "whether a count is filled up with directions of eigenvalue 0; for up to 10,000 features",
        omit_default=True,
    )

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        if params.get("beyond_rank") == "keep" and (shape.features or 0) > MOST_SIDE:
            raise DataError(
                f"{cls.name} with beyond_rank: keep needs a features-by-features matrix, and takes "
                f"at most {MOST_SIDE:,} features, not {shape.features:,}. Leave beyond_rank out, "
                "or put a selector first."
            )

    def _constraint(self, data: Centred) -> FloatArray | None:
        """B; None stands for I."""
        return None

    def _solve(self, data: Centred, labels: FloatArray) -> Solution:
        """Every solution with an eigenvalue above 0, for centred labels by rows."""
        raise NotImplementedError

    def _solver(self, data: Centred, Y: LabelArray) -> Solver:
        beyond_rank, labels = self._value("beyond_rank"), (Y - Y.mean(axis=0)).T
        shape = DataShape(data.n_rows, data.n_features, len(labels))
        self.check_data({"beyond_rank": beyond_rank}, shape)
        eigenvalues, directions = self._solve(data, labels)
        rank, every_direction = len(eigenvalues), cache(lambda: self._solve_whole(data, labels))

        def first(size: int | str) -> Solution:
            if beyond_rank == "keep" and isinstance(size, int) and size > rank:
                count = self._capped("n_components", size, data.n_features)
                further = every_direction()[:, rank:count]
                return np.pad(eigenvalues, (0, count - rank)), np.hstack([directions, further])
            count = self._count(size, eigenvalues, eigenvalues.sum())
            return eigenvalues[:count], directions[:, :count]

        return first

    def _solve_whole(self, data: Centred, labels: FloatArray) -> FloatArray:
        """Every direction by falling eigenvalue, found as in the authors' code."""
        note(
            f"{self.name}: the directions beyond the rank are arbitrary, so the figures depend on "
            "the eigensolver, and may differ on another machine."
        )
        G = data.weighted_sums(labels)
        try:
            vectors: FloatArray = linalg.eigh(G.T @ G, self._constraint(data))[1]
        except linalg.LinAlgError:
            raise DataError(
                f"{self.name} cannot scale the directions beyond the rank, as the features depend "
                "on each other. Lower mu, put standardize first, or leave beyond_rank out."
            ) from None
        return vectors[:, ::-1]


def row_space(matrix: FloatArray, noise: float) -> Solution:
    """The eigenpairs of matrix'matrix whose singular values are above `noise`."""
    vectors, lengths, _ = linalg.svd(matrix.T, full_matrices=False)
    real = lengths > noise
    return lengths[real] ** 2, vectors[:, real]
