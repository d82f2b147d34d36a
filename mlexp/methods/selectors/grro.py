"""GRRO: relevance and redundancy, balanced over all features at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import linalg

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.facts import DataShape
from mlexp.methods.families.information import CountingSelector, check_feature_limit
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.information import Counts
from mlexp.methods.parameters import Number, param
from mlexp.methods.ties import TIE, best_first


class GRRO(CountingSelector):
    """Global relevance and redundancy optimisation.

    Ranks by the row sums of Z in (I + alpha G) Z + beta Z R = M, where M[f,l] = I(f;l),
    G[f,g] = I(f;g) with 1 on the diagonal, and R is 1 less the cosine between label columns
    (0 for a label with no positives). G is features by features, so it takes at most 5,000.
    """

    name = "grro"
    grade = Grade.DEFINED
    citation = Citation(
        ("Zhang, J.", "Lin, Y.", "Jiang, M.", "Li, S.", "Tang, Y.", "Tan, K. C."),
        2020,
        "Multi-label feature selection via global relevance and redundancy optimization",
        booktitle="IJCAI",
    )

    alpha: float = param(100, Number(least=0), "the weight of redundancy between features")
    beta: float = param(0.1, Number(least=0), "the weight of distance between labels")

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_feature_limit(cls.name, shape.features or 0)

    def _order(self, counts: Counts, count: int) -> IndexArray:
        check_feature_limit(self.name, counts.n_features)
        G = np.empty((counts.n_features, counts.n_features))
        for feature in range(counts.n_features):
            G[feature] = counts.information(feature)
        np.fill_diagonal(G, 1)

        # G and R are symmetric, so in their eigenvectors the equation is a division.
        g, U = linalg.eigh(G.T, overwrite_a=True, driver="evd")
        r, V = linalg.eigh(_label_distances(counts.Y))
        divisors = 1 + self._value("alpha") * g[:, None] + self._value("beta") * r
        divisors[np.abs(divisors) < TIE] = 0  # singular: take the solution of least norm
        Z = U @ divide_or_zero(U.T @ counts.label_information @ V, divisors) @ V.T
        return best_first(Z.sum(axis=1))


def _label_distances(Y: LabelArray) -> FloatArray:
    columns = Y.astype(np.float64)
    together = columns.T @ columns
    lengths = np.sqrt(np.outer(together.diagonal(), together.diagonal()))
    return divide_or_zero(lengths - together, lengths)
