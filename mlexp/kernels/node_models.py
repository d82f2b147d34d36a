"""The linear models of one node of a label tree."""

from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray
from mlexp.kernels.jit import bare_kernel


@bare_kernel
def renumber(columns: IndexArray, slots: IndexArray, originals: IndexArray) -> int:
    """Numbers the columns in use from 0, in place, and returns how many there are.

    `slots` is -1 for every column, before and after. `originals` gets their old numbers.
    """
    count = 0
    for at in range(len(columns)):
        column = columns[at]
        if slots[column] < 0:
            slots[column], originals[count] = count, column
            count += 1
        columns[at] = slots[column]
    for at in range(count):
        slots[originals[at]] = -1
    return count


@bare_kernel
def descend(
    starts: IndexArray,
    columns: IndexArray,
    values: Any,
    signs: LabelArray,
    order: IndexArray,
    ridge: Any,
    weights: Any,
    duals: Any,
    work: Any,
) -> float:
    """One pass of dual coordinate descent for squared hinge loss (Hsieh et al. 2008), on all
    children of a row at once, in 32 bits. Returns the largest change of a margin."""
    width, zero, one, largest = signs.shape[1], np.float32(0), np.float32(1), np.float32(0)
    for row in order:
        length, own_signs, own_duals = ridge, signs[row], duals[row]
        for child in range(width):
            work[child] = zero
        for at in range(starts[row], starts[row + 1]):
            value, own = values[at], weights[columns[at]]
            length += value * value
            for child in range(width):
                work[child] += value * own[child]
        pace, moved = one / length, 0
        for child in range(width):
            sign, dual = np.float32(own_signs[child]), own_duals[child]
            own_duals[child] = max(dual - (sign * work[child] - one + ridge * dual) * pace, zero)
            work[child] = (own_duals[child] - dual) * sign
            moved += work[child] != zero
        if not moved:
            continue
        for child in range(width):
            largest = max(largest, abs(work[child]) * length)
        for at in range(starts[row], starts[row + 1]):
            value, own = values[at], weights[columns[at]]
            for child in range(width):
                own[child] += value * work[child]
    return float(largest)


@bare_kernel
def prune(
    weights: Any,
    least: Any,
    originals: IndexArray,
    ends: IndexArray,
    columns: IndexArray,
    values: Any,
) -> None:
    """Writes the weights of at least that size by child, from `ends`, which it moves on. With no
    room in `values` it only counts."""
    for feature in range(len(weights)):
        own = weights[feature]
        if not len(values):
            for child in range(len(own)):
                ends[child] += abs(own[child]) >= least
            continue
        for child in range(len(own)):
            if abs(own[child]) >= least:
                columns[ends[child]], values[ends[child]] = originals[feature], own[child]
                ends[child] += 1
