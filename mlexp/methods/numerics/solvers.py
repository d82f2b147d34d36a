"""Linear systems of penalised least squares, in the smaller of their primal and dual forms."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.errors import DataError, note
from mlexp.methods.base import DataShape
from mlexp.methods.base.shared_work import once
from mlexp.methods.inputs import stored_values
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.design import (
    products,
    scale_rows,
    shifted,
    summed_products,
    typical_values,
)

MOST_SIDE = 10_000
"""The side of the largest square matrix that is factored in every round, or decomposed: 800 MB."""
FACTORED_SIDE = 5000
"""Beyond this side, ridge regression on sparse data is solved by conjugate gradients."""
DECOMPOSED_SIDE = 600
"""Beyond this side, Lanczos iteration finds the largest eigenvalue."""
SPARSE_COST = 12
"""About how many dense multiply-adds cost the same as a sparse one."""
LEAST_PIVOT = 1e-13
"""A pivot below this share of its diagonal entry is mostly rounding error."""
RESIDUAL = 1e-12
MOST_STEPS = 5000


def check_side(name: str, shape: DataShape) -> None:
    """Refuse data on which both the primal and the dual form are too large."""
    if min(shape.rows, shape.features or 0) > MOST_SIDE:
        raise DataError(
            f"{name} needs a square matrix of the rows or of the features, so one of them must "
            f"number at most {MOST_SIDE:,}; there are {shape.rows:,} and {shape.features:,}. Put "
            f"a quicker selector before it: [{{use: wfsam, n_features: 2000}}, {name}, ...]."
        )


def cholesky(square: FloatArray, ridge: float | FloatArray) -> FloatArray:
    """The lower factor of a symmetric matrix with `ridge` added to its diagonal."""
    diagonal = square.diagonal() + ridge
    system = np.array(square.T if square.flags.c_contiguous else square, order="F")
    np.fill_diagonal(system, diagonal)
    factor: FloatArray
    factor, failed = linalg.lapack.dpotrf(system, lower=True, clean=False, overwrite_a=True)
    if failed or not (factor.diagonal() ** 2 > LEAST_PIVOT * diagonal).all():
        raise DataError(
            "The penalty is lost in rounding beside features of this size, so the solution would "
            "be noise. Put minmax or standardize before this step, or strengthen the penalty."
        )
    return factor


def solve(square: FloatArray, ridge: float | FloatArray, right: FloatArray) -> FloatArray:
    """(square + diag(ridge))^-1 right, for a positive semi-definite matrix."""
    solution = linalg.cho_solve((cholesky(square, ridge), True), right, check_finite=False)
    return np.ascontiguousarray(solution)


def conjugate_gradients(
    times: Callable[[FloatArray], FloatArray], diagonal: FloatArray, right: FloatArray
) -> FloatArray:
    """Solve a positive definite system for all columns at once, as SciPy's `cg` does for one."""
    solution, residual = np.zeros(right.shape), right.copy()
    goal = RESIDUAL**2 * summed_products(right, right, 0)
    direction, size = np.zeros(right.shape), np.ones(right.shape[1])
    for _ in range(MOST_STEPS):
        unsolved = summed_products(residual, residual, 0) > goal
        if not unsolved.any():
            return solution
        scaled = residual / diagonal[:, None]
        last_size, size = size, summed_products(residual, scaled, 0) * unsolved
        direction = scaled + divide_or_zero(size, last_size) * direction
        image = times(direction)
        step = divide_or_zero(size, summed_products(direction, image, 0))
        solution += step * direction
        residual -= step * image
    note("A linear system was solved only roughly. Scale the features, or strengthen the penalty.")
    return solution


def largest_eigenvalue(square: FloatArray | LinearOperator) -> float:
    """Of a positive semi-definite matrix."""
    side = square.shape[0]
    if side <= DECOMPOSED_SIDE:
        square = square if isinstance(square, np.ndarray) else square @ np.eye(side)
        return max(float(np.linalg.eigvalsh(square)[-1]), 0.0)
    start = square @ np.random.default_rng(0).standard_normal(side)
    return float(eigsh(square, 1, v0=start, return_eigenvectors=False)[0]) if start.any() else 0.0


def spectral_norm(matrix: FloatArray | LinearOperator) -> float:
    """The largest singular value."""
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    if tall.shape[1] > DECOMPOSED_SIDE:
        tall = aslinearoperator(tall)
    return float(np.sqrt(largest_eigenvalue(tall.T @ tall)))


def is_worth_squaring(X: Matrix) -> bool:
    """Whether a product with X'X costs less than one with X and one with X'."""
    stored = stored_values(X).size * (SPARSE_COST if sparse.issparse(X) else 1)
    return bool(X.shape[1] ** 2 <= 2 * stored and _is_factored(X, X.shape[1]))


class Gram:
    """X'X, which is formed only where that pays. The fits of a job share its costly parts."""

    def __init__(self, X: Matrix) -> None:
        self.X = X
        self._is_primal = X.shape[1] <= X.shape[0]
        self._is_factored = _is_factored(X, min(X.shape))
        self._is_squared = is_worth_squaring(X)
        self._squares: dict[bool, FloatArray] = {}

    def times(self, W: FloatArray) -> FloatArray:
        product: FloatArray = self._square(True) @ W if self._is_squared else self._through(W)
        return product

    def norm(self) -> float:
        def find() -> float:
            if self._is_factored:
                return largest_eigenvalue(self._square(self._is_primal))
            return spectral_norm(aslinearoperator(self.X)) ** 2

        return once("gram norm", [self.X], find)

    def ridge(self, targets: FloatArray, penalty: float) -> FloatArray:
        """(X'X + penalty I)^-1 X' targets."""
        X = self.X
        if not self._is_factored:
            diagonal = summed_products(X, X, 0) + penalty
            return conjugate_gradients(
                lambda W: self._through(W) + penalty * W, diagonal, X.T @ targets
            )
        if self._is_primal:
            return solve(self._square(True), penalty, X.T @ targets)
        return products(X, solve(self._square(False), penalty, targets))

    def _through(self, W: FloatArray) -> FloatArray:
        return products(self.X, self.X @ W)

    def _square(self, primal: bool) -> FloatArray:
        if primal not in self._squares:
            X = self.X if primal else self.X.T
            self._squares[primal] = once(("gram", primal), [self.X], lambda: products(X, X))
        return self._squares[primal]


class ReweightedRidge:
    """Solves (X'PX + diag(penalties)) W = X'PT again and again, as the weights change.

    P is diag(row weights) plus a fixed graph Laplacian. With `centred`, X is taken less its
    weighted mean.
    """

    def __init__(self, X: Matrix, *, centred: bool, laplacian: Matrix | None = None) -> None:
        self._X = shifted(X, typical_values(X)) if centred else X
        self._is_centred, self._laplacian = centred, laplacian
        self._is_primal = X.shape[1] <= X.shape[0]
        self._coupled: FloatArray | float = 0.0
        if self._is_primal and laplacian is not None:
            self._coupled = products(self._X, laplacian @ self._X)
        self.weigh_rows(np.ones(X.shape[0]))

    def weigh_rows(self, weights: FloatArray) -> None:
        self._weights = weights
        self._shares = weights / weights.sum() * self._is_centred
        self._mean = self._X.T @ self._shares
        self._square: FloatArray | None = None

    def solve(self, T: FloatArray, penalties: FloatArray) -> FloatArray:
        if not self._is_primal:
            return self._transposed_times(self._dual(T, penalties)) / penalties[:, None]
        if self._square is None:
            weighted = scale_rows(self._X, np.sqrt(self._weights))
            self._square = products(weighted, weighted) + self._coupled
            if self._is_centred:
                self._square -= np.outer(self._weights.sum() * self._mean, self._mean)
        return solve(self._square, penalties, self._transposed_times(self._weighted(T)))

    def _dual(self, T: FloatArray, penalties: FloatArray) -> FloatArray:
        columns = scale_rows(self._X.T, 1 / np.sqrt(penalties))
        kernel = products(columns, columns)
        if self._is_centred:
            kernel -= self._shares @ kernel
            kernel -= (kernel @ self._shares)[:, None]
            T = T - self._shares @ T
            # Centring leaves the kernel singular along the weights. The targets have no part
            # there, so filling that direction in changes nothing but the conditioning.
            kernel += kernel.diagonal().mean()
        if self._laplacian is None:
            return solve(kernel, 1 / self._weights, T)
        system = self._weighted(kernel)
        system[np.diag_indices_from(system)] += 1
        # Rows of equal size keep very uneven weights from passing for a singular system.
        sizes = np.abs(system).max(axis=1, keepdims=True)
        dual: FloatArray = linalg.solve(system / sizes, self._weighted(T) / sizes)
        return dual

    def _weighted(self, T: FloatArray) -> FloatArray:
        weighted = self._weights[:, None] * T
        return weighted if self._laplacian is None else weighted + self._laplacian @ T

    def _transposed_times(self, T: FloatArray) -> FloatArray:
        return products(self._X, T) - np.outer(self._mean, T.sum(axis=0))


def _is_factored(X: Matrix, side: int) -> bool:
    return side <= FACTORED_SIDE or side**2 <= stored_values(X).size
