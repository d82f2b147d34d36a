"""Ratios that stay defined when the divisor is 0, and sums that tie when they should."""

import numpy as np
from numpy.typing import ArrayLike

from mlexp.core.arrays import FloatArray


def divide_or_zero(top: ArrayLike, bottom: ArrayLike) -> FloatArray:
    quotient = np.zeros(np.broadcast(top, bottom).shape)
    return np.divide(top, bottom, out=quotient, where=np.not_equal(bottom, 0))


def as_weights(amounts: FloatArray) -> FloatArray:
    """Each amount's share of the total; equal shares if that is 0."""
    total = amounts.sum()
    return amounts / total if total > 0 else np.full(len(amounts), 1 / len(amounts))


def rounded(sums: ArrayLike) -> FloatArray:
    """Equal sums must be equal numbers, whatever the order of summing, or ties would move."""
    return np.asarray(sums, dtype=np.float64).round(12)


def spanning_one(scores: FloatArray) -> FloatArray:
    """Each row with its extremes moved to 0 and 1. A flat row becomes 0."""
    lowest = scores.min(axis=1, keepdims=True)
    return divide_or_zero(scores - lowest, scores.max(axis=1, keepdims=True) - lowest)
