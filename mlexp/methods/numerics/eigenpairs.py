"""The largest eigenpairs of a symmetric matrix, of which only the lower triangle is read."""

from contextlib import suppress

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from mlexp.core.arrays import FloatArray
from mlexp.kernels.bisection import bisect_eigenvalues
from mlexp.methods.numerics.principal_axes import Solution

FEW_EIGENPAIRS = 0.2
"""Above this share of the eigenpairs, finding them all is quicker."""
LEAST_COUPLING = 1e-10
"""As a share of the norm. A smaller entry splits a tridiagonal matrix, as tied eigenvalues do."""
SAFE_NORMS = (1e-100, 1e100)
BLOCK = 32


def last_eigenpairs(lower: FloatArray, count: int) -> Solution:
    """In ascending order."""
    side = len(lower)
    if count < FEW_EIGENPAIRS * side:
        if found := _by_bisection(lower, count):
            return found
        # LAPACK's search for a part of the spectrum can fail, or fall short, on tied eigenvalues.
        with suppress(linalg.LinAlgError):
            part = (side - count, side - 1)
            values, vectors = linalg.eigh(lower, subset_by_index=part, check_finite=False)
            if len(values) == count:
                return values, vectors
    values, vectors = linalg.eigh(lower, driver="evd", check_finite=False)
    return values[-count:], vectors[:, -count:]


def _by_bisection(lower: FloatArray, count: int) -> Solution | None:
    """LAPACK's own route, but with all eigenvalues bisected at once. None in a delicate case."""
    side = len(lower)
    reflectors, diagonal, beside, factors, _ = lapack.dsytrd(lower, lower=1, lwork=BLOCK * side)
    bound = np.abs(diagonal).max() + 2 * np.abs(beside).max()
    if not SAFE_NORMS[0] < bound < SAFE_NORMS[1] or np.abs(beside).min() < LEAST_COUPLING * bound:
        return None
    # Whole vector registers are quicker than a remainder.
    values, pivots, below = np.empty((3, -(-count // BLOCK) * BLOCK))
    bisect_eigenvalues(
        diagonal, np.append(0, beside**2), side - count, bound, values, pivots, below
    )
    one_block = np.ones(side, np.int32), np.full(side, side, np.int32)
    vectors, failures = lapack.dstein(diagonal, beside, values[:count], *one_block)
    if failures:
        return None
    vectors[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], factors, vectors[1:], 2**14)[0]
    return values[:count], vectors
