"""Pairs of labels in the wrong order, for searches that score many candidates at once."""

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.kernels.jit import kernel


@kernel
def count_misordered_pairs(scores: FloatArray, Y: LabelArray) -> FloatArray:
    """Candidates by rows: the (relevant, irrelevant) pairs where the first is not scored higher.

    `scores` is candidates by rows by labels.
    """
    n_candidates, n_rows, n_labels = scores.shape
    counts = np.zeros((n_candidates, n_rows))
    for candidate in range(n_candidates):
        for i in range(n_rows):
            row, truth, count = scores[candidate, i], Y[i], 0
            for relevant in range(n_labels):
                if truth[relevant]:
                    for other in range(n_labels):
                        count += (truth[other] == 0) & (row[other] >= row[relevant])
            counts[candidate, i] = count
    return counts
