"""From a table's columns to a dataset: labels made 0 or 1, and ids and text set aside."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mlexp.core.arrays import LabelArray, Matrix
from mlexp.core.dataset import Dataset, Split
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.datasets.tags import holds_tags, read_tags
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.cells import MISSING_NUMBER, truth
from mlexp.io.text import listed, shown


def from_table(name: str, table: RawTable, labels: list[int]) -> Dataset:
    if len(labels) == 1 and holds_tags(table.columns[labels[0]]):
        Y, label_names = read_tags(table, labels[0])
    else:
        label_names = [table.columns[index].name for index in labels]
        limits.check_shape(table.paths[0], table.cells.shape[0], len(labels), itemsize=1)
        Y = _table_labels(table, labels)
    features = _features(table, set(labels))
    dense = isinstance(table.cells, np.ndarray)
    return make_dataset(
        name,
        table.paths[0],
        table.cells.take(features, axis=1) if dense else table.cells[:, features],
        Y,
        [table.columns[index] for index in features],
        label_names,
        [len(lines) for lines in table.lines],
        table.place,
    )


def make_dataset(
    name: str,
    path: Path,
    X: Matrix,
    Y: LabelArray,
    features: Sequence[Column],
    label_names: list[str],
    part_sizes: list[int],
    place: Callable[[int], str],
) -> Dataset:
    """The last checks, which every format shares. `place` says where a row came from."""
    if not features:
        raise DataError(f"{path}: has no features beside its labels, ids and text columns.")
    if twice := [label for label, count in Counter(label_names).items() if count > 1]:
        raise DataError(f"{path}: several labels are named {listed(twice)}. Rename them.")
    if isinstance(X, np.ndarray):
        X = stored = np.ascontiguousarray(X, dtype=np.float64)
    else:
        X.sum_duplicates()
        X.eliminate_zeros()
        stored = X.data
    if np.isinf(stored).any():
        rows, columns = (abs(X) == np.inf).nonzero()
        raise DataError(
            f"{place(rows[0])}: {shown(features[columns[0]].name)} is infinite. "
            "Give it a finite value, or mark it as missing."
        )
    split = None
    if len(part_sizes) == 2:
        split = Split("given", np.arange(part_sizes[0]), np.arange(part_sizes[0], len(Y)))
    feature_names = [column.name for column in features]
    return Dataset(name, X, Y, feature_names, label_names, [c.values for c in features], split)


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def _table_labels(table: RawTable, labels: list[int]) -> LabelArray:
    by_label = np.empty((len(labels), table.cells.shape[0]), dtype=np.int8)
    for position, index in enumerate(labels):
        column = table.columns[index]
        cells = meant = table.column(index)
        if column.values:
            meanings = np.array([*map(truth, column.values), np.nan])
            meant = meanings[np.where(np.isnan(cells), -1, cells).astype(np.intp)]
        if (wrong := np.flatnonzero((meant != 0) & (np.abs(meant) != 1))).size:
            raise _not_a_label(table.place(wrong[0]), column, cells[wrong[0]])
        by_label[position] = meant
    if (by_label == -1).any() and (by_label == 0).any():
        rarer = min((-1, 0), key=lambda value: np.count_nonzero(by_label == value))
        position, row = np.argwhere(by_label == rarer)[0]
        raise DataError(
            f"{table.place(row)}: label {shown(table.columns[labels[position]].name)} is {rarer}, "
            "and the labels hold both -1 and 0, so one of the two may mean unknown. "
            "Use 0 and 1, or -1 and +1."
        )
    return np.ascontiguousarray((by_label == 1).T, dtype=np.int8)


def _not_a_label(place: str, column: Column, cell: float) -> DataError:
    text = "?" if np.isnan(cell) else column.values[int(cell)] if column.values else f"{cell:g}"
    if text.casefold() in MISSING_NUMBER:
        return DataError(
            f"{place}: label {shown(column.name)} is unknown ({shown(text) if text else 'empty'}). "
            "An unknown label is never read as 0: fill it in, or remove the row."
        )
    return DataError(
        f"{place}: label {shown(column.name)} holds {shown(text)}, but a label is 0 or 1 "
        "(or -1/+1, true/false, yes/no). Mend the value, or check that this column is a label."
    )


def _features(table: RawTable, labels: set[int]) -> list[int]:
    features, set_aside = [], defaultdict(list)
    for index, column in enumerate(table.columns):
        if index in labels:
            continue
        kind = "id" if table.is_id(index) else column.kind
        if kind in ("numeric", "nominal"):
            features.append(index)
        else:
            set_aside[kind].append(column.name)
    if set_aside:
        kinds = [
            f"{kind} column{'s' * (len(names) > 1)} {listed(names)}"
            for kind, names in set_aside.items()
        ]
        note(f"{table.paths[0]}: set aside, not used as features: {'; '.join(kinds)}.")
    return features
