"""Eigenvalues by bisection. LAPACK seeks one at a time, but several fit in a vector register."""

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.kernels.jit import bare_kernel

HALVINGS = 56
"""Enough to narrow an interval to the rounding error of its ends."""


@bare_kernel
def bisect_eigenvalues(
    diagonal: FloatArray,
    squares: FloatArray,
    first: int,
    bound: float,
    values: FloatArray,
    pivots: FloatArray,
    below: FloatArray,
) -> None:
    """Fill `values` with a tridiagonal matrix's eigenvalues, ascending from number `first` on.

    `squares[i]` is the square of the entry left of diagonal i: 0 for the first, and only there.
    No eigenvalue is further than `bound` from 0. The last two arrays are scratch, like `values`.
    As many eigenvalues lie below x as pivots of the matrix less x are negative (Sturm).
    """
    count, step = np.uint64(len(values)), bound
    for j in range(count):
        values[j] = 0
    for _ in range(HALVINGS):
        for j in range(count):
            pivots[j], below[j] = 1, 0
        for i in range(len(diagonal)):
            entry, square = diagonal[i] + 0.0, squares[i]  # the sum turns -0 into 0
            for j in range(count):
                # A pivot of 0 makes the next one infinite, which counts as it should.
                pivot = (entry - values[j]) - square / pivots[j]
                pivots[j] = pivot
                below[j] += 1.0 if pivot < 0 else 0.0
        step /= 2
        for j in range(count):
            values[j] += -step if below[j] > first + np.int64(j) else step
