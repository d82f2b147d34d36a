"""Hides or flips training labels, for studies of missing and noisy labels.

Each cell draws one lot from the seed and the split alone, and the lowest lots are damaged. So every
method sees the same damage, and what is damaged at one level is also damaged at any higher one.
"""

import hashlib
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.core.trial import Damage


def damaged(dataset: Dataset, damage: Damage, seed: int) -> Dataset:
    """The dataset with the labels of one split's training rows damaged. Its test rows stay whole.

    Hidden positives get no mask, since the mask would be a list of them.
    """
    condition, rows = damage.condition, damage.split.train
    labels = dataset.Y[rows]
    known = np.ones(labels.shape, bool) if dataset.known is None else dataset.known[rows]
    target = int(condition.kind == "missing")
    cells = np.flatnonzero(known if condition.of == "entries" else known & (labels == target))
    count = math.floor(Fraction(str(condition.level)) * len(cells) + Fraction(1, 2))
    entropy = hashlib.sha256(f"{seed} {damage.split.name} {condition.kind}".encode()).digest()
    lots = np.random.PCG64(int.from_bytes(entropy)).random_raw(len(cells))
    chosen = cells[np.argpartition(lots, count - 1)[:count]] if count else cells[:0]
    row, label = np.divmod(chosen, labels.shape[1])
    Y = dataset.Y.copy()
    Y[rows[row], label] = 1 - target
    if condition.of != "entries" or not count:
        return replace(dataset, Y=Y)
    hidden = np.zeros(Y.shape, bool)
    hidden[rows[row], label] = True
    mask = ~hidden if dataset.known is None else dataset.known & ~hidden
    return replace(dataset, Y=Y, known=mask, hidden=hidden)
