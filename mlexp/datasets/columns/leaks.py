"""Finds the columns that repeat the labels, and would give the answer away as features."""

from collections.abc import Iterable, Iterator

import numpy as np

from mlexp.core.arrays import FloatArray, LabelArray
from mlexp.core.labels import as_sparse, label_counts, row_keys
from mlexp.datasets.labels.label_matrix import Labels, label_cells
from mlexp.datasets.labels.tags import holds_tags, read_tags
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError, plain

LEAST_AGREEMENT = 0.9
"""Short of 1, since one of two copies may have been corrected here and there."""
FEWEST_ROWS = 5
"""In fewer rows, a column may well match the labels by chance."""
MOST_TAGS_PER_LABEL = 100
MOST_CODED_LABELS = 15


def repeated_labels(table: RawTable, indices: Iterable[int], labels: Labels) -> list[int]:
    """Of these columns, those that hold the labels again, as tags, as digits or as 0/1 columns."""
    if labels.Y.shape[0] < FEWEST_ROWS:
        return []
    position = _by_name(labels.names)
    codes = list(_label_codes(labels.Y))
    found = []
    for index in indices:
        column = table.columns[index]
        label = position.get(plain(column.name)) if labels.tags else None
        if (
            (label is not None and _repeats_label(table, index, labels.Y[:, [label]]))
            or (holds_tags(column) and _lists_labels(table, index, labels, position))
            or (column.kind == "numeric" and _is_among(table, index, codes))
        ):
            found.append(index)
    return found


def _by_name(names: list[str]) -> dict[str, int]:
    """Each label's position under its name, and under that name with an affix such as `is_`."""
    position: dict[str, int] = {}
    for at, name in enumerate(map(plain, names)):
        for affix in ("is", "has", "tag", "label", "class", "genre", "category"):
            position |= dict.fromkeys((affix + name, name.removeprefix(affix)), at)
    return position | {plain(name): at for at, name in enumerate(names)}


def _repeats_label(table: RawTable, index: int, label: LabelArray) -> bool:
    try:
        return _agree(label_cells(table, [index], allow_unknown=True)[0], label)
    except DataError:
        return False


def _lists_labels(table: RawTable, index: int, labels: Labels, position: dict[str, int]) -> bool:
    try:
        tags = read_tags(table, index)
    except DataError:
        return False
    named = [name for name in tags.names if plain(name) in position]
    used = int(np.count_nonzero(counts := label_counts(labels.Y)))
    if named and 2 * len(named) >= min(used, len(tags.names)):
        theirs = labels.Y[:, [position[plain(name)] for name in named]]
        if _agree(tags.matrix(named)[0], theirs):
            return True
    # Under other names, only lists count: a plain category may well decide the labels.
    if max(sum(value == 1 for value in cell.values()) for cell in tags.cells) < 2:
        return False
    sizes = set(counts.tolist()) - {0, labels.Y.shape[0]}
    alike = [name for name, count in zip(tags.names, tags.counts(), strict=True) if count in sizes]
    if not 1 < len(alike) <= MOST_TAGS_PER_LABEL * used:
        return False
    columns = set(row_keys(tags.matrix(alike)[0].T))
    twins = sum(column in columns for column in row_keys(labels.Y.T))
    return twins > 1 and 2 * twins >= used


def _agree(ours: LabelArray, theirs: LabelArray) -> bool:
    ours, theirs = as_sparse(ours), as_sparse(theirs)
    return bool(ours.multiply(theirs).nnz > LEAST_AGREEMENT * (ours + theirs).nnz)


def _label_codes(Y: LabelArray) -> Iterator[FloatArray]:
    """Each row's labels as one number: 101, or 5, in either order."""
    if 2 < Y.shape[1] <= MOST_CODED_LABELS and Y.sum(axis=1).max() > 1:
        for base in (10.0, 2.0):
            worth = base ** np.arange(Y.shape[1])
            yield from (Y @ worth, Y @ worth[::-1])


def _is_among(table: RawTable, index: int, codes: list[FloatArray]) -> bool:
    if not codes or not isinstance(table.cells, np.ndarray):
        return False
    cells = table.cells[:, index]
    return any(code[0] == cells[0] and np.array_equal(code, cells) for code in codes)
