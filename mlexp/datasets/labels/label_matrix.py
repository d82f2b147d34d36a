"""A table's label columns as a 0/1 matrix, with the labels that are unknown."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, LabelArray
from mlexp.core.roles import Roles
from mlexp.datasets.labels.tags import Tags, are_spread, holds_tags, read_tags, spread_tags
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import DataError, listed, note, shown
from mlexp.io import limits
from mlexp.io.cells import MISSING_NUMBER, truth

_OR_SKIP = "or give `unknown: skip` to leave such cells out of training and metrics."


class Labels(NamedTuple):
    names: list[str]
    Y: LabelArray
    known: BoolArray | None
    tags: dict[str, Any] | None = None
    """The form of the tags, if that is what the columns hold."""


def read_labels(table: RawTable, indices: list[int], roles: Roles) -> Labels:
    path, names = table.paths[0], [table.columns[index].name for index in indices]
    if len(indices) == 1 and holds_tags(table.columns[indices[0]]):
        labels = _from_tags(table, read_tags(table, indices[0]), listed(names), roles)
    elif are_spread(table, indices):
        labels = _from_tags(table, spread_tags(table, indices), listed(names), roles)
    else:
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise DataError(f"{path}: several labels are named {listed(twice)}. Rename them.")
        Y, known = label_cells(table, indices, allow_unknown=roles.unknown == "skip")
        kept = _frequent(table, names, Y.sum(axis=0).tolist(), roles.min_positives)
        if len(kept) < len(names):
            Y, known = Y.take(kept, axis=1), None if known is None else known.take(kept, axis=1)
        labels = Labels([names[at] for at in kept], Y, known)
    if labels.known is None or labels.known.all():
        return labels._replace(known=None)
    if not labels.known.any():
        raise DataError(f"{path}: every label is unknown. Check that {listed(names)} are labels.")
    unknown = labels.known.size - int(labels.known.sum())
    note(f"{path}: {unknown:,} of {labels.known.size:,} label cells are unknown, and are skipped.")
    return labels


def label_cells(
    table: RawTable, indices: Sequence[int], *, allow_unknown: bool
) -> tuple[LabelArray, BoolArray | None]:
    """Columns that hold one label each, and which cells are known: None if all are."""
    limits.check_shape(table.paths[0], table.cells.shape[0], len(indices), itemsize=1)
    by_label = np.empty((len(indices), table.cells.shape[0]), dtype=np.int8)
    unknown_code = 2
    for position, index in enumerate(indices):
        column = table.columns[index]
        cells = meant = table.column(index)
        unknown = np.isnan(cells)
        if column.values:
            codes = np.where(unknown, -1, cells).astype(np.intp)
            meant = np.array([*map(truth, column.values), np.nan])[codes]
            gaps = [value.strip().casefold() in MISSING_NUMBER for value in column.values]
            unknown = np.array([*gaps, True])[codes]
        wrong = (meant != 0) & (np.abs(meant) != 1) & ~(unknown & allow_unknown)
        if wrong.any():
            row = int(wrong.argmax())
            raise _not_a_label(table.place(row), column, cells[row])
        by_label[position] = np.where(unknown, unknown_code, meant)
    if (by_label == -1).any() and (by_label == 0).any():
        rarer = min((-1, 0), key=lambda value: np.count_nonzero(by_label == value))
        position, row = np.argwhere(by_label == rarer)[0]
        raise DataError(
            f"{table.place(row)}: label {shown(table.columns[indices[position]].name)} is {rarer}, "
            "and the labels hold both -1 and 0, so one of the two may mean unknown. "
            "Use 0 and 1, or -1 and +1, and leave an unknown label empty."
        )
    has_unknown = by_label.max(initial=0) == unknown_code
    known = np.ascontiguousarray((by_label != unknown_code).T) if has_unknown else None
    return np.ascontiguousarray((by_label == 1).T, dtype=np.int8), known


def _from_tags(table: RawTable, tags: Tags, columns: str, roles: Roles) -> Labels:
    place = f"{table.paths[0]}: {columns}"
    kept = _frequent(table, tags.names, tags.counts(), roles.min_positives) if tags.names else []
    names = [tags.names[at] for at in kept]
    limits.check_table(place, max(len(tags.codes), len(tags.cells)), len(names), itemsize=1)
    Y, known = tags.matrix(names)
    if known is not None and roles.unknown != "skip":
        raise DataError(
            f"{table.first_place(~known.all(axis=1))}: the tags in {columns} are unknown. "
            f"Fill them in, remove the row, {_OR_SKIP}"
            + " An empty cell means no labels."
            * (tags.form["kind"] != "vector")
        )
    if not names:
        raise DataError(f"{place} holds no tags. Check that it is the column of labels.")
    for remark in tags.remarks:
        note(f"{place} {remark}.")
    return Labels(names, Y, known, tags.form)


def _frequent(table: RawTable, names: list[str], counts: list[int], least: int) -> list[int]:
    kept = [at for at, count in enumerate(counts) if count >= least]
    if not kept:
        raise DataError(
            f"{table.paths[0]}: `min_positives: {least}` leaves no labels, since the most frequent "
            f"is in {max(counts):,} rows. Lower it."
        )
    if dropped := [name for name, count in zip(names, counts, strict=True) if count < least]:
        note(
            f"{table.paths[0]}: dropped {len(dropped):,} of {len(names):,} labels, with fewer than "
            f"{least:,} positive rows: {listed(dropped)}."
        )
    return kept


def _not_a_label(place: str, column: Column, cell: float) -> DataError:
    text = "?" if np.isnan(cell) else column.values[int(cell)] if column.values else f"{cell:g}"
    if text.strip().casefold() in MISSING_NUMBER:
        return DataError(
            f"{place}: label {shown(column.name)} is unknown ({shown(text) if text else 'empty'}). "
            f"An unknown label is never read as 0: fill it in, remove the row, {_OR_SKIP}"
        )
    return DataError(
        f"{place}: label {shown(column.name)} holds {shown(text)}, but a label is 0 or 1 "
        "(or -1/+1, true/false, yes/no). Mend the value, or check that this column is a label."
    )
