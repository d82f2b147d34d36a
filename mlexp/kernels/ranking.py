"""The ranking metrics of each row, under each way of treating tied scores."""

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.kernels.jit import bare_kernel, helper

# The rows of the result. INDEX: of tied labels, the higher index ranks first.
# WORST: a tie counts against the relevant label. BEST: a tie counts for it.
# MEAN: the mean over all orders of the tied labels.
HIT_INDEX, HIT_WORST, HIT_BEST, HIT_MEAN = 0, 1, 2, 3
DEPTH_INDEX, DEPTH_WORST, DEPTH_MEAN = 4, 5, 6
SWAPS_INDEX, SWAPS_WORST, SWAPS_MEAN = 7, 8, 9
PRECISION_INDEX, PRECISION_WORST, PRECISION_MEAN = 10, 11, 12
RELEVANT = 13


def rank_sums(Y: LabelArray, scores: FloatArray) -> FloatArray:
    """Per data row: is the top label relevant, the worst rank of a relevant label, the pairs in
    the wrong order, the summed precisions, and the number of relevant labels."""
    sums = np.zeros((RELEVANT + 1, len(Y)))
    _add_ranks(Y, scores, sums)
    return sums


@bare_kernel
def _add_ranks(Y: LabelArray, scores: FloatArray, sums: FloatArray) -> None:
    n_rows, n_labels = Y.shape
    for i in range(n_rows):
        truth, row, out = Y[i], scores[i], sums[:, i]
        for label in range(n_labels):
            if not truth[label]:
                continue
            above = above_right = ahead = ahead_right = level = level_right = 0
            for other in range(n_labels):
                is_above = row[other] > row[label]
                is_level = row[other] >= row[label]
                is_ahead = is_above | (is_level & (other >= label))
                above += is_above
                above_right += is_above * truth[other]
                ahead += is_ahead
                ahead_right += is_ahead * truth[other]
                level += is_level
                level_right += is_level * truth[other]
            out[HIT_INDEX] = max(out[HIT_INDEX], 1.0 * (ahead == 1))
            out[HIT_WORST] = max(out[HIT_WORST], 1.0 * (above == 0 and level == level_right))
            out[HIT_BEST] = max(out[HIT_BEST], 1.0 * (above == 0))
            out[DEPTH_INDEX] = max(out[DEPTH_INDEX], ahead)
            out[DEPTH_WORST] = max(out[DEPTH_WORST], level)
            out[SWAPS_INDEX] += ahead - ahead_right
            out[SWAPS_WORST] += level - level_right
            out[PRECISION_INDEX] += ahead_right / ahead
            out[PRECISION_WORST] += level_right / level
            out[RELEVANT] += 1
            tied, tied_right = level - above, level_right - above_right
            out[HIT_MEAN] += (above == 0) / tied
            depth = above + tied_right * (tied + 1) / (tied_right + 1)
            out[DEPTH_MEAN] = max(out[DEPTH_MEAN], depth)
            out[SWAPS_MEAN] += above - above_right + (tied - tied_right) / 2
            others = (tied_right - 1) / max(tied - 1, 1)
            for place in range(tied):
                right = above_right + 1 + place * others
                out[PRECISION_MEAN] += right / (above + place + 1) / tied


@helper
def _count_below(ascending: FloatArray, value: float, or_equal: bool) -> int:
    """`np.searchsorted`, which takes a second to compile."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        if ascending[middle] < value or (or_equal and ascending[middle] == value):
            low = middle + 1
        else:
            high = middle
    return low


def areas_under_curve(Y: LabelArray, scores: FloatArray, ascending: FloatArray) -> FloatArray:
    """Per label, the chance that a positive row outscores a negative one; ties count half.

    `ascending` holds each label's scores, sorted. A label with one class gets NaN.
    """
    positives, areas = np.zeros((2, Y.shape[1]))
    _fill_areas(Y, scores, ascending, positives, areas)
    return areas


@bare_kernel
def _fill_areas(
    Y: LabelArray,
    scores: FloatArray,
    ascending: FloatArray,
    positives: FloatArray,
    midranks: FloatArray,
) -> None:
    n_rows, n_labels = Y.shape
    for i in range(n_rows):
        for label in range(n_labels):
            if Y[i, label]:
                below = _count_below(ascending[label], scores[i, label], False)
                through = _count_below(ascending[label], scores[i, label], True)
                midranks[label] += (below + through + 1) / 2
                positives[label] += 1
    for label in range(n_labels):
        count = positives[label]
        midranks[label] = (midranks[label] - count * (count + 1) / 2) / (count * (n_rows - count))
