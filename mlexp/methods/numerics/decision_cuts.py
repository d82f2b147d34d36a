"""A threshold for each label, from calibrated held-out probabilities."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from mlexp.core.arrays import BoolArray, FloatArray
from mlexp.core.prediction import DECISION_THRESHOLD
from mlexp.methods.numerics.cut_measures import MEASURES

SMOOTHING = 7
LEAST_OWN_CUT = 0.05
NEVER = 2.0


def cuts_for(measure: str, scores: FloatArray, truth: BoolArray, known: BoolArray) -> FloatArray:
    """A label's best cut for F1 is half the F1 that it reaches (Lipton et al. 2014). Taken from the
    probabilities alone, that is far steadier than a search on a rare label's few positives."""
    if measure == "hamming_loss":
        return np.full(scores.shape[1], DECISION_THRESHOLD)
    falling = -np.sort(-scores * known, axis=0)
    found = falling.cumsum(axis=0)
    own = (found / (np.arange(1, len(found) + 1)[:, None] + found[-1])).max(axis=0)
    if measure == "macro_f1":
        return np.asarray(own)
    # Hundredths, or finer steps where every probability is small.
    grid = np.arange(99, 0, -1) / 100 * min(1, 2 * scores.max())
    values = MEASURES[measure].along(np.searchsorted(-grid, -scores), len(grid), truth, known)
    shared = grid[MEASURES[measure].best(uniform_filter1d(values, SMOOTHING))]
    if measure != "micro_f1":
        return np.full(scores.shape[1], shared)
    return np.asarray((shared + np.maximum(own, min(shared, LEAST_OWN_CUT))) / 2)


def cut_for_precision(precision: float, scores: FloatArray, truth: BoolArray) -> float:
    """The lowest cut on these cells whose precision passes by a standard error."""
    order = np.argsort(-scores, kind="stable")
    counts, falling = np.arange(1, len(order) + 1), scores[order]
    passes = truth[order].cumsum() / counts >= precision + np.sqrt(
        precision * (1 - precision) / counts
    )
    passes &= np.append(falling[1:] < falling[:-1], True)
    return float(falling[passes][-1]) if passes.any() else NEVER
