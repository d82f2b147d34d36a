"""Tie-breaking for all methods: gains within 1e-10 are equal, and the lowest index wins."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray

TIE = 1e-10


def first_best(gains: FloatArray) -> int:
    return int(np.argmax(gains >= gains.max() - TIE))


def best_first(gains: FloatArray) -> IndexArray:
    """All indices by falling gain. A run of gains, each within `TIE` of the next, is one tie."""
    order = np.argsort(-gains, kind="stable")
    falling = gains[order]
    group = np.zeros(len(gains), dtype=np.int64)
    group[1:] = np.cumsum(falling[1:] < falling[:-1] - TIE)
    return order[np.lexsort((order, group))]
