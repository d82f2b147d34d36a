"""A network's losses, each as its value and its gradient by the outputs z.

`y` holds the 0/1 labels of a batch, and `known` is 1 for a cell that counts.
"""

from typing import Any

import numpy as np
from scipy.special import expit, softmax

Loss = tuple[float, Any]

FLOOR, ASL_FLOOR = 1e-5, 1e-8
"""Under the logarithms, as in the authors' code."""
SMOOTHING = 0.1


def cross_entropy(z: Any, y: Any, known: Any) -> Loss:
    """Summed over a row's labels, and averaged over the rows."""
    value = (known * (np.logaddexp(0, z) - y * z)).sum() / len(z)
    return float(value), known * (expit(z) - y) / len(z)


def an(z: Any, y: Any, known: Any) -> Loss:
    return _weighted_logs(z, y, (1 - y) * known)


def an_ls(z: Any, y: Any, known: Any) -> Loss:
    target = SMOOTHING + (1 - 2 * SMOOTHING) * y
    return _weighted_logs(z, target * known, (1 - target) * known)


def wan(z: Any, y: Any, known: Any) -> Loss:
    return _weighted_logs(z, y, (1 - y) * known / max(1, z.shape[1] - 1))


def epr(z: Any, y: Any, known: Any, expected_labels: float, estimates: Any = None) -> Loss:
    """With `estimates` as soft targets too, it is one of the two halves of `role`."""
    p, (n_rows, n_labels) = expit(z), z.shape
    soft = (0, 0) if estimates is None else (estimates, 1 - estimates)
    value, slope = _weighted_logs(z, y + soft[0], soft[1])
    excess = float(p.sum() / n_rows - expected_labels) / n_labels
    return value + excess**2, slope + 2 * excess * p * (1 - p) / z.size


def role(z: Any, y: Any, known: Any, expected_labels: float, logits: Any) -> tuple[float, Any, Any]:
    """The gradient by the learnt `logits` of the cells comes last."""
    ours, slope = epr(z, y, known, expected_labels, expit(logits))
    theirs, other = epr(logits, y, known, expected_labels, expit(z))
    return (ours + theirs) / 2, slope / 2, other / 2


def em(z: Any, y: Any, known: Any, alpha: float) -> Loss:
    p, weight = expit(z), -alpha * (1 - y)
    value, slope = _weighted_logs(z, y + weight * p, weight * (1 - p))
    through_weights = weight * np.log((1 - p + FLOOR) / (p + FLOOR))
    return value, slope + through_weights * p * (1 - p) / z.size


def asl(z: Any, y: Any, known: Any, gamma_pos: float, gamma_neg: float, clip: float) -> Loss:
    """Summed over the cells. No gradient passes through the two powers."""
    p = expit(z)
    right = np.where(y == 1, p, np.minimum(1 - p + clip, 1))
    weight = known * np.where(y == 1, (1 - right) ** gamma_pos, (1 - right) ** gamma_neg)
    floored = np.maximum(right, ASL_FLOOR)
    by_p = np.where(y == 1, -1.0, 1.0 * (p > clip)) * (right > ASL_FLOOR) / floored
    return -float((weight * np.log(floored)).sum()), (weight * by_p * p * (1 - p)).astype(z.dtype)


def zlpr(z: Any, y: Any, known: Any) -> Loss:
    value, slope = 0.0, np.zeros_like(z)
    for sign, cells in ((-1, y * known), (1, (1 - y) * known)):
        terms = np.pad(np.where(cells == 1, sign * z, -np.inf), ((0, 0), (0, 1)))
        value += float(np.logaddexp.reduce(terms, axis=1).mean())
        slope += sign * softmax(terms, axis=1)[:, :-1] / len(z)
    return value, slope


def _weighted_logs(z: Any, present: Any, absent: Any) -> Loss:
    """The cells' mean of -present log(p) - absent log(1 - p)."""
    p = expit(z)
    value = -(present * np.log(p + FLOOR) + absent * np.log(1 - p + FLOOR)).mean()
    return float(value), (absent / (1 - p + FLOOR) - present / (p + FLOOR)) * p * (1 - p) / z.size
