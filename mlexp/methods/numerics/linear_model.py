"""Fitted linear models, as plain arrays."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.kernels.rows import to_sparse


@dataclass
class Linear:
    weights: FloatArray
    """Features by outputs."""
    intercepts: FloatArray

    def __call__(self, rows: Matrix) -> FloatArray:
        # Unlike BLAS, a sparse product sums in one fixed order, so equal rows get equal scores.
        values: FloatArray = to_sparse(rows) @ self.weights + self.intercepts
        return values

    def predict_proba(self, rows: Matrix) -> FloatArray:
        """Rows by classes. A single output is the log odds of the second of two."""
        values = self(rows)
        shares: FloatArray = (
            expit(np.hstack([-values, values])) if values.shape[1] == 1 else softmax(values, axis=1)
        )
        return shares
