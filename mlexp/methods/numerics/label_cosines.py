"""How alike the training labels are."""

import numpy as np

from mlexp.core.arrays import FloatArray


def label_cosines(Y: FloatArray) -> FloatArray:
    """The cosines between 0/1 columns. One with no positive row counts as a column of ones."""
    Y = np.where(Y.any(axis=0), Y, 1.0)
    shared = Y.T @ Y
    cosines: FloatArray = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
    return cosines
