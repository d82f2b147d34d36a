"""GRRO: relevance and redundancy, balanced over all features at once."""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, minres

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.information import CountingSelector
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.feature_pairs import MOST_PAIRED_FEATURES
from mlexp.methods.numerics.information import Counts
from mlexp.methods.numerics.label_cosines import label_cosines
from mlexp.methods.numerics.pair_information import PairInformation
from mlexp.methods.parameters import Number, param
from mlexp.methods.ties import TIE, best_first

FIRST_DIRECTIONS = 4
RESIDUAL = 1e-14
MOST_STEPS = 2000


class GRRO(CountingSelector):
    """Global relevance and redundancy optimisation.

    Ranks by the row sums of Z in (I + alpha G) Z + beta Z R = M, where M[f,l] = I(f;l),
    G[f,g] = I(f;g) with 1 on the diagonal, and R is 1 less the cosine between label columns
    (0 for a label with no positives).

    G is features by features. Beyond 5,000 it holds only the pairs that share a row, and solves by
    MINRES. The rows may then hold 200 million pairs of non-zero values in all.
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

    def _order(self, counts: Counts, count: int) -> IndexArray:
        solve = _by_eigenvectors if counts.n_features <= MOST_PAIRED_FEATURES else _by_iteration
        R = self._value("beta") * _label_distances(counts.Y)
        return best_first(solve(counts, self._value("alpha"), R))


def _by_eigenvectors(counts: Counts, alpha: float, R: FloatArray) -> FloatArray:
    """G and R are symmetric, so in their eigenvectors the equation is a division."""
    G = np.empty((counts.n_features, counts.n_features))
    for feature in range(counts.n_features):
        G[feature] = counts.information(feature)
    np.fill_diagonal(G, 1)
    g, U = linalg.eigh(G.T, overwrite_a=True, driver="evd")
    r, V = linalg.eigh(R)
    divisors = 1 + alpha * g[:, None] + r
    divisors[np.abs(divisors) < TIE] = 0  # singular: take the solution of least norm
    Z = U @ divide_or_zero(U.T @ counts.label_information @ V, divisors) @ V.T
    sums: FloatArray = Z.sum(axis=1)
    return sums


def _by_iteration(counts: Counts, alpha: float, R: FloatArray) -> FloatArray:
    """Only Z1 is wanted, so a few of the directions 1, R1, RR1 and so on stand for the labels."""
    G = PairInformation("grro", *counts.one_hot())
    directions, sums, width = _krylov_basis(R), np.full(counts.n_features, np.inf), FIRST_DIRECTIONS
    while True:
        Q, earlier = directions[:, :width], sums
        sums = _solved(G, alpha, Q.T @ R @ Q, counts.label_information @ Q) @ Q.sum(axis=0)
        if width >= len(R) or np.abs(sums - earlier).max() < TIE / 100:
            return sums
        width *= 2


def _solved(G: PairInformation, alpha: float, R: FloatArray, M: FloatArray) -> FloatArray:
    def left_side(flat: FloatArray) -> FloatArray:
        Z = flat.reshape(M.shape)
        return (Z + alpha * (Z + G.off_diagonal_times(Z)) + Z @ R).ravel()

    system = LinearOperator((M.size, M.size), left_side, dtype=np.float64)
    flat: FloatArray = minres(system, M.ravel(), rtol=RESIDUAL, maxiter=MOST_STEPS)[0]
    if np.abs(left_side(flat) - M.ravel()).max() > TIE * (1 + alpha):
        note("grro: the ranking is approximate, as its solver did not converge. Raise alpha.")
    return flat.reshape(M.shape)


def _krylov_basis(R: FloatArray) -> FloatArray:
    """Orthonormal columns that span 1, then 1 and R1, and so on up to every direction."""
    start = linalg.qr(np.ones((len(R), 1)))[0]
    basis: FloatArray = start @ linalg.hessenberg(start.T @ R @ start, calc_q=True)[1]
    return basis


def _label_distances(Y: LabelArray) -> FloatArray:
    occurs = Y.any(axis=0)
    return (1 - label_cosines(Y.astype(np.float64))) * np.outer(occurs, occurs)
