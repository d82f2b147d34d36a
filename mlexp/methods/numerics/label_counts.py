"""How common the labels are, going by the cells that are known."""

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray, LabelArray
from mlexp.core.labels import label_counts
from mlexp.methods.numerics.arithmetic import divide_or_zero


def label_shares(Y: LabelArray, known: BoolArray | None) -> FloatArray:
    """Each label's share of the rows in which it is known; 0 if there are none."""
    if known is None:
        return divide_or_zero(label_counts(Y), Y.shape[0])
    return divide_or_zero((Y * known).sum(axis=0), known.sum(axis=0))


def labels_by_row(Y: LabelArray, known: BoolArray | None) -> FloatArray:
    """Each row's number of labels. An unknown one counts as its share of the other rows."""
    cells = Y if known is None else np.where(known, Y, label_shares(Y, known))
    counts: FloatArray = cells.sum(axis=1, dtype=np.float64)
    return counts
