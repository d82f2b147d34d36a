"""A table's label columns as a 0/1 matrix, with the labels that are unknown."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, LabelArray
from mlexp.core.hierarchy import Parents, links_of, with_ancestors
from mlexp.core.labels import as_dense, as_sparse, is_sparse, label_counts, stored
from mlexp.core.roles import Roles
from mlexp.datasets.labels.parents import given_hierarchy, positions_of
from mlexp.datasets.labels.tag_cells import SEPARATORS
from mlexp.datasets.labels.tags import Tags, are_spread, holds_tags, read_tags, spread_tags
from mlexp.datasets.raw_table import RawTable
from mlexp.datasets.values import natural_order, texts_of
from mlexp.errors import DataError, listed, note, shown
from mlexp.io import limits
from mlexp.io.cells import MISSING_NUMBER, number, truth, written

TICKS = frozenset("x × ✓ ✔ ☑ ☒ ✅ √ * +".split())  # noqa: SIM905

_OR_SKIP = "or give `unknown: skip` to leave such cells out of training and metrics."


class Labels(NamedTuple):
    names: list[str]
    Y: Any
    """As in `Dataset`, and so are the fields of that name."""
    known: BoolArray | None
    tags: dict[str, Any] | None = None
    """The form of the tags, if that is what the columns hold."""
    values: dict[str, int | str] | None = None
    """As `Origin.label_values`."""
    candidates: LabelArray | None = None
    parents: Any = None
    ancestors: frozenset[str] = frozenset()
    """The labels that only the hierarchy names."""

    def only(self, kept: list[int]) -> "Labels":
        fields = {name: getattr(self, name) for name in ("Y", "known", "candidates")}
        taken = {name: cells[:, kept] for name, cells in fields.items() if cells is not None}
        return self._replace(names=[self.names[at] for at in kept], **taken)


def read_labels(table: RawTable, indices: list[int], roles: Roles) -> Labels:
    path, names = table.paths[0], [table.columns[index].name for index in indices]
    values = dict(roles.label_values) or _ticks(table, indices)
    is_split = roles.tag_separator is not None
    if len(indices) == 1 and (is_split or (not values and holds_tags(table.columns[indices[0]]))):
        labels = _from_tags(table, _tags(table, indices[0], roles), listed(names), roles)
    elif not values and are_spread(table, indices):
        labels = _from_tags(table, spread_tags(table, indices), listed(names), roles)
    else:
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise DataError(f"{path}: several labels are named {listed(twice)}. Rename them.")
        Y, known = label_cells(table, indices, values, allow_unknown=roles.unknown == "skip")
        candidates = None if table.candidates is None else table.candidates.astype(np.int8)
        labels = Labels(names, Y, known, None, values, candidates)
    labels = _in_hierarchy(table, labels, roles)
    if labels.known is not None and labels.known.all():
        labels = labels._replace(known=None)
    is_plain = labels.known is None and labels.candidates is None
    Y = stored(labels.Y) if is_plain else np.ascontiguousarray(as_dense(labels.Y))
    if labels.known is None:
        return labels._replace(Y=Y)
    if not labels.known.any():
        raise DataError(f"{path}: every label is unknown. Check that {listed(names)} are labels.")
    if Y[labels.known].all():
        raise DataError(
            f"{path}: every label is positive or unknown, so predicting them all would score "
            'perfectly. If an unknown cell means no, say so: `label_values: {"?": 0, "": 0}`.'
        )
    unknown = labels.known.size - int(labels.known.sum())
    note(f"{path}: {unknown:,} of {labels.known.size:,} label cells are unknown, and are skipped.")
    return labels._replace(Y=Y, known=np.ascontiguousarray(labels.known))


def _tags(table: RawTable, index: int, roles: Roles) -> Tags:
    """A path stays whole, whatever its steps look like."""
    separator, cells = roles.tag_separator, table.columns[index].values
    if separator is None:
        tags, step = read_tags(table, index), (roles.hierarchy or "").strip()
        found = tags.form.get("separator")
        is_cut = found and (found.strip() == step or (found == " " and step in tags.names))
        if not (step and is_cut):
            return tags
        marks = (m for m in SEPARATORS if m not in step and any(m in cell for cell in cells))
        separator = next(marks, "")
    return read_tags(table, index, {"kind": "tags", "separator": separator})


def _in_hierarchy(table: RawTable, labels: Labels, roles: Roles) -> Labels:
    """With each row's ancestors, and then without the labels that are too rare."""
    path, hierarchy = table.paths[0], {} if roles.hierarchy is False else table.parents
    if roles.hierarchy:
        hierarchy = given_hierarchy(roles.hierarchy, labels.names)
        if not any(hierarchy.values()):
            raise DataError(
                f"{path}: `hierarchy: {shown(roles.hierarchy)}` gives no label a parent. The "
                f"labels are {listed(labels.names)}."
            )
        added = sorted(hierarchy.keys() - set(labels.names), key=natural_order)
        labels = labels._replace(names=labels.names + added, ancestors=frozenset(added))
    if parents := positions_of(path, hierarchy, labels.names):
        Y, known = closed(labels.Y, labels.known, parents)
        candidates = labels.candidates
        candidates = None if candidates is None else as_dense(closed(candidates, None, parents)[0])
        labels = labels._replace(Y=Y, known=known, candidates=candidates)
    kept = _frequent(table, labels.names, label_counts(labels.Y).tolist(), roles.min_positives)
    if labels.tags and labels.ancestors:
        kept.sort(key=lambda at: natural_order(labels.names[at]))
    if kept != list(range(len(labels.names))):
        labels = labels.only(kept)
    return labels._replace(parents=parents and positions_of(path, hierarchy, labels.names))


def closed(Y: Any, known: BoolArray | None, parents: Parents) -> tuple[Any, BoolArray | None]:
    """With the ancestors of each row's labels. Those beyond Y's columns come last, and are unknown
    where a descendant is."""

    def widened(cells: Any) -> Any:
        cells = as_sparse(cells).copy()
        cells.resize(cells.shape[0], len(parents))
        return with_ancestors(cells, links_of(parents))

    whole = widened(Y)
    if known is None:
        return stored(whole), None
    of_added = as_dense(widened(~known)[:, Y.shape[1] :]) == 0
    return as_dense(whole), np.hstack([known, of_added]) | (as_dense(whole) == 1)


def _ticks(table: RawTable, indices: Sequence[int]) -> dict[str, int | str] | None:
    """If no cell says no, the columns are tick boxes, and an empty cell does."""
    cells: set[str] = set()
    for index in indices:
        cells.update(text.casefold() for text in texts_of(table, index)[0])
        if not all(not text or text in TICKS or truth(text) == 1 for text in cells):
            return None
    if "" not in cells or len(cells) == 1 or not table.has_empty_cells:
        return None
    return {cell: int(bool(cell)) for cell in sorted(cells & {"", *TICKS})}


def _key(cell: str) -> str:
    return cell.strip().casefold() if (value := number(cell)) is None else written(value)


def label_cells(
    table: RawTable,
    indices: Sequence[int],
    values: Mapping[str, int | str] | None = None,
    *,
    allow_unknown: bool,
) -> tuple[Any, BoolArray | None]:
    """Columns that hold one label each, and which cells are known: None if all are."""
    is_plain = not values and all(table.columns[at].values in ((), ("0", "1")) for at in indices)
    if (
        is_plain
        and is_sparse(table.cells)
        and np.isin((Y := table.cells[:, indices]).data, (0, 1)).all()
    ):
        return stored(Y == 1), None
    limits.check_shape(table.paths[0], table.cells.shape[0], len(indices), itemsize=1)
    by_label = np.empty((len(indices), table.cells.shape[0]), dtype=np.int8)
    unknown_code = 2
    meanings = dict.fromkeys(MISSING_NUMBER, unknown_code) if allow_unknown else {}
    for cell, meaning in (values or {}).items():
        meanings[_key(cell)] = unknown_code if meaning == "unknown" else int(meaning)
    for position, index in enumerate(indices):
        if not (values or table.columns[index].values):
            cells = table.column(index)
            if ((cells == 0) | (cells == 1)).all():
                by_label[position] = cells
                continue
        texts, codes = texts_of(table, index)
        meant = [
            meanings.get(_key(t), truth(t) if truth(t) in (-1, 0, 1) else np.nan) for t in texts
        ]
        if (wrong := np.isnan(meant)[codes]).any():
            text = texts[codes[wrong.argmax()]]
            raise _not_a_label(table.first_place(wrong), table.columns[index].name, text)
        by_label[position] = np.array(meant)[codes]
    if (by_label == -1).any() and (by_label == 0).any():
        rarer = min((-1, 0), key=lambda value: np.count_nonzero(by_label == value))
        position, row = np.argwhere(by_label == rarer)[0]
        raise DataError(
            f"{table.place(row)}: label {shown(table.columns[indices[position]].name)} is {rarer}, "
            "and the labels hold both -1 and 0, so one of the two may mean unknown. "
            "Use 0 and 1, or -1 and +1. Or say what it means: `label_values: {-1: unknown}`."
        )
    has_unknown = by_label.max(initial=0) == unknown_code
    known = np.ascontiguousarray((by_label != unknown_code).T) if has_unknown else None
    return np.ascontiguousarray((by_label == 1).T, dtype=np.int8), known


def _from_tags(table: RawTable, tags: Tags, columns: str, roles: Roles) -> Labels:
    place, tags = f"{table.paths[0]}: {columns}", tags.spelt_as()
    limits.check_columns(place, len(names := tags.names))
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


def _not_a_label(place: str, name: str, text: str) -> DataError:
    if text.casefold() in MISSING_NUMBER:
        return DataError(
            f"{place}: label {shown(name)} is unknown ({shown(text) if text else 'empty'}). "
            f"An unknown label is never read as 0: fill it in, remove the row, {_OR_SKIP} "
            f'If it means no, give `label_values: {{"{text}": 0}}`.'
        )
    return DataError(
        f"{place}: label {shown(name)} holds {shown(text)}, but a label is 0 or 1 (or -1/+1, "
        "true/false, yes/no). Mend the value, say what it means in `label_values`, or check that "
        "this column is a label."
    )
