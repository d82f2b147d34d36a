"""Damages a split's training rows as a protocol's condition says. Its test rows stay whole.

Each cell or row draws one lot from the seed and the split alone, and the lowest lots are damaged.
So every method sees the same damage, and what is damaged at one level is also at any harsher one.
"""

import hashlib
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy import sparse

from mlexp.core.arrays import BoolArray, IndexArray, stack
from mlexp.core.conditions import Condition
from mlexp.core.dataset import Dataset
from mlexp.core.trial import Damage

BLOCK_CELLS = 2**22


def damaged(dataset: Dataset, damage: Damage, seed: int) -> Dataset:
    condition, rows = damage.condition, damage.split.train
    entropy = hashlib.sha256(f"{seed} {damage.split.name} {condition.key}".encode()).digest()
    harm = {
        "candidates": _with_false_labels,
        "single_positive": _with_one_positive,
        "labelled": _with_few_labelled,
        "feature_noise": _with_swapped_values,
    }.get(condition.key, _with_flipped_cells)
    return harm(dataset, rows, condition, np.random.PCG64(int.from_bytes(entropy)))


def _with_flipped_cells(
    dataset: Dataset, rows: IndexArray, condition: Condition, lots: np.random.PCG64
) -> Dataset:
    """Hidden positives get no mask, since the mask would be a list of them."""
    labels, known = dataset.Y[rows], _known(dataset, rows)
    target = int(condition.kind == "missing")
    cells = np.flatnonzero(known if condition.of == "entries" else known & (labels == target))
    count = _share(condition.level, len(cells))
    drawn = lots.random_raw(len(cells))
    chosen = cells[np.argpartition(drawn, count - 1)[:count]] if count else cells[:0]
    row, label = np.divmod(chosen, labels.shape[1])
    if condition.of == "entries" and count:
        return _hiding(dataset, (rows[row], label))
    Y = dataset.Y.copy()
    Y[rows[row], label] = 1 - target
    return replace(dataset, Y=Y)


def _with_false_labels(
    dataset: Dataset, rows: IndexArray, condition: Condition, lots: np.random.PCG64
) -> Dataset:
    Y, level = dataset.Y.copy(), condition.level
    sizes = Y[rows].sum(axis=1, keepdims=True)
    counts = {
        "candidates": level,
        "candidates_fill_to": level - sizes,
        "candidates_share": np.ceil(np.round(level * sizes, 9)),
    }[condition.kind]
    Y[rows] |= _lowest_in_rows(_known(dataset, rows) & (Y[rows] == 0), counts, lots)
    return replace(dataset, Y=Y)


def _with_one_positive(
    dataset: Dataset, rows: IndexArray, condition: Condition, lots: np.random.PCG64
) -> Dataset:
    """The other cells hold 0. A mask would only repeat the labels, and leave no negative."""
    Y = dataset.Y.copy()
    Y[rows] = _lowest_in_rows(Y[rows] == 1, 1, lots)
    return replace(dataset, Y=Y)


def _with_few_labelled(
    dataset: Dataset, rows: IndexArray, condition: Condition, lots: np.random.PCG64
) -> Dataset:
    order = np.argsort(lots.random_raw(len(rows)), kind="stable")
    unlabelled = np.zeros(len(dataset.Y), bool)
    unlabelled[rows[order[max(1, _share(condition.level, len(rows))) :]]] = True
    return replace(_hiding(dataset, unlabelled), unlabelled=unlabelled)


def _with_swapped_values(
    dataset: Dataset, rows: IndexArray, condition: Condition, lots: np.random.PCG64
) -> Dataset:
    """A value comes from its own column, so it suits any scale, category and sparsity."""
    X, parts, is_training = dataset.X, [], np.isin(np.arange(dataset.X.shape[0]), rows)
    for start in range(0, X.shape[0], step := 1 + BLOCK_CELLS // X.shape[1]):
        block = X[start : start + step]
        block = block.toarray() if sparse.issparse(X) else block.copy()
        drawn = lots.random_raw(block.size).reshape(block.shape)
        is_struck = (drawn < condition.level * 2.0**64) & is_training[start : start + step, None]
        if is_struck.any():
            sources = rows[(drawn[is_struck] % np.uint64(len(rows))).astype(np.int64)]
            block[is_struck] = np.asarray(X[sources, np.nonzero(is_struck)[1]]).ravel()
        parts.append(sparse.csr_matrix(block) if sparse.issparse(X) else block)
    # A step would otherwise learn from the undamaged text, in place of its words' counts.
    return replace(dataset, X=stack(parts), texts=None)


def _lowest_in_rows(cells: BoolArray, counts: object, lots: np.random.PCG64) -> BoolArray:
    """Of these cells, so many in each row, or all that it has."""
    order = np.lexsort((lots.random_raw(cells.size).reshape(cells.shape), ~cells))
    chosen: BoolArray = cells & np.less(np.argsort(order, axis=1), np.asarray(counts))
    return chosen


def _hiding(dataset: Dataset, cells: tuple[IndexArray, IndexArray] | BoolArray) -> Dataset:
    hidden = np.zeros(dataset.Y.shape, bool)
    hidden[cells] = True
    known = ~hidden if dataset.known is None else dataset.known & ~hidden
    return replace(dataset, Y=dataset.Y * ~hidden, known=known, hidden=hidden)


def _known(dataset: Dataset, rows: IndexArray) -> BoolArray:
    shape = len(rows), dataset.Y.shape[1]
    return np.ones(shape, bool) if dataset.known is None else dataset.known[rows]


def _share(level: float, total: int) -> int:
    return math.floor(Fraction(str(level)) * total + Fraction(1, 2))
