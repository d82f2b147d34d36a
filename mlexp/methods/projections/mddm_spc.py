"""MDDM with nearly uncorrelated output features."""

import numpy as np
from scipy import linalg
from scipy.sparse import diags
from scipy.sparse.linalg import LinearOperator, cg

from mlexp.core.arrays import FloatArray
from mlexp.errors import note
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.principal_axes import Solution, all_axes, is_small, rounding_error
from mlexp.methods.parameters import Number, param
from mlexp.methods.projections.mddm import MDDM, row_space

RESIDUAL = 1e-11
MOST_STEPS = 5000


class MDDMSpc(MDDM):
    """The directions that depend most on the labels and give nearly uncorrelated features.

    They are the leading solutions of GG'p = e Bp, with G = X'Y, X centred and
    B = mu X'X + (1 - mu) I, scaled so that P'BP = I.
    """

    name = "mddm_spc"

    mu: float = param(
        0.5, Number(least=0, most=1), "1 makes the output uncorrelated, 0 the directions orthogonal"
    )

    def _solve(self, data: Centred, labels: FloatArray) -> Solution:
        solve = _by_whitening if is_small(data) else _by_conjugate_gradients
        return solve(data, labels, self._value("mu"))

    def _constraint(self, data: Centred) -> FloatArray:
        B: FloatArray = self._value("mu") * data.scatter()
        B[np.diag_indices_from(B)] += 1 - self._value("mu")
        return B


def _by_whitening(data: Centred, labels: FloatArray, mu: float) -> Solution:
    """Along the principal axes B is diagonal, so scaling them turns it into I."""
    axes = all_axes(data)
    scales = 1 / np.sqrt(mu * axes.squares + (1 - mu))
    largest = scales[0] * np.sqrt(axes.squares[0] * (labels**2).sum(axis=1).max())
    whitened = axes.weighted_sums(labels) * scales
    eigenvalues, vectors = row_space(whitened, rounding_error(data) * largest)
    return eigenvalues, axes.to_features(vectors * scales[:, None])


def _by_conjugate_gradients(data: Centred, labels: FloatArray, mu: float) -> Solution:
    """With BS = G, an eigenvector a of G'S gives the solution Sa. B is never formed."""
    B = LinearOperator(
        (data.n_features, data.n_features),
        lambda vector: mu * data.scatter_times(vector).ravel() + (1 - mu) * vector,
        dtype=np.float64,
    )
    # Scaling would spread the equal eigenvalues of wide data, which slows the search, and at
    # mu = 1 it would lead into the null space that B may have.
    scale = mu < 1 and data.n_rows > data.n_features
    preconditioner = diags(1 / (mu * data.squares() + (1 - mu))) if scale else None
    G = data.weighted_sums(labels)
    S = np.empty_like(G)
    for label, column in enumerate(G):
        S[label], unfinished = cg(B, column, rtol=RESIDUAL, maxiter=MOST_STEPS, M=preconditioner)
        if unfinished:
            note("mddm_spc: the result is approximate. Lower mu, or standardize the features.")
    values, vectors = linalg.eigh(G @ S.T)
    real = np.flatnonzero(values > 100 * RESIDUAL * abs(values[-1]))[::-1]
    return values[real], S.T @ (vectors[:, real] / np.sqrt(values[real]))
