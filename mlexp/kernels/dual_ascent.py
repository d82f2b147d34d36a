"""Dual coordinate ascent for logistic regression, on all labels of a row at once."""

import math
from typing import Any

from mlexp.core.arrays import IndexArray, LabelArray
from mlexp.kernels.jit import bare_kernel, inlined


@inlined
def _new_margin(margin: float, without: float, reach: float, target: float) -> float:
    """Solves t = without + reach (target - sigmoid(t)), by Newton's steps within a bracket."""
    low, high = without + reach * (target - 1), without + reach * target
    for _ in range(50):
        p = 1 / (1 + math.exp(-margin))
        excess = margin - without - reach * (target - p)
        if excess > 0:
            high = min(high, margin)
        else:
            low = max(low, margin)
        step = excess / (1 + reach * p * (1 - p))
        margin -= step
        if abs(step) < 0.3:
            break
        if not low < margin < high:
            margin = (low + high) / 2
    return min(max(margin, low), high)


@bare_kernel
def ascend(
    starts: IndexArray,
    columns: IndexArray,
    values: Any,
    signs: LabelArray,
    order: IndexArray,
    cost: float,
    shrink: Any,
    weights: Any,
    duals: Any,
    work: Any,
) -> float:
    """One pass over these rows of a CSR matrix. Returns the largest change of a margin.

    `signs` is 0 for a cell to skip. The last row of `weights` holds the intercepts. The others
    count as moved towards 0 by `shrink`, which is how an L1 penalty enters the dual.
    """
    n_labels, largest, intercepts = signs.shape[1], 0.0, weights[-1]
    for row in order:
        length = 1.0
        for label in range(n_labels):
            work[label] = intercepts[label]
        for at in range(starts[row], starts[row + 1]):
            value, own = values[at], weights[columns[at]]
            length += value * value
            for label in range(n_labels):
                work[label] += value * (own[label] - min(max(own[label], -shrink), shrink))
        for label in range(n_labels):
            margin, change = work[label], 0.0
            if signs[row, label]:
                without = margin - duals[row, label] * length
                target = 1.0 * (signs[row, label] > 0)
                change = _new_margin(margin, without, cost * length, target) - margin
                largest = max(largest, abs(change))
            work[label] = change / length
            duals[row, label] += work[label]
            intercepts[label] += work[label]
        for at in range(starts[row], starts[row + 1]):
            value, own = values[at], weights[columns[at]]
            for label in range(n_labels):
                own[label] += value * work[label]
    return largest
