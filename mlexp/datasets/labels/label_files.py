"""Joins labels from files of their own to the features: row for row, or by an id in both."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.labels import are_many
from mlexp.datasets.formats.delimited_cells import as_text
from mlexp.datasets.formats.numbers import side_by_side
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.labels.naming import label_columns, loosely
from mlexp.datasets.raw_table import ID_NAME, SAVED_INDEX, RawTable
from mlexp.datasets.values import row_texts
from mlexp.errors import DataError, listed, note, shown
from mlexp.io.cells import number, written


@dataclass(frozen=True, eq=False)
class _Joined(RawTable):
    place_of_labels: Callable[[int], str] = str

    def place(self, row: int) -> str:
        return f"{super().place(row)} with {self.place_of_labels(row)}"


def join_labels(features: RawTable, labels: RawTable, request: Request) -> Labelled:
    """The features, then any columns of the label files that have a role, then the labels."""
    labels = _from_pairs(features, labels) or labels
    _check_rows(features, labels)
    names = labels.names
    ours = {column.name: index for index, column in enumerate(features.columns)}
    # Only ids match in any letter case, since the label `Art` is not the word `art`.
    alike = {loosely(name): index for name, index in ours.items()}
    for index, name in enumerate(names):
        if loosely(name) in alike and (request.keeps_text(name) or _is_id(labels, index)):
            ours.setdefault(name, alike[loosely(name)])
    shared = [index for index, name in enumerate(names) if name in ours]
    keys = [index for index in shared if _is_key(labels, index)]
    if twice := [names[i] for i in shared if i not in keys and not request.keeps_text(names[i])]:
        raise DataError(
            f"{labels.paths[0]}: has {listed(twice)}, and so has {features.paths[0].name}. "
            "Keep the labels out of the features' file, or leave out the file of labels."
        )
    order = np.arange(labels.cells.shape[0])
    keys.sort(key=lambda i: (bool(SAVED_INDEX.fullmatch(names[i])), not _is_distinct(labels, i)))
    if keys:
        named = [index for index in keys if not SAVED_INDEX.fullmatch(names[index])] or keys[:1]
        pairs = [(ours[names[index]], index) for index in named]
        order = _order(features, labels, pairs)
        _mark_as_id(features, pairs[0][0], request)
    others = [index for index in range(len(names)) if names[index] not in ours]
    aside = [i for i in others if request.keeps_text(names[i]) or _is_id(labels, i)]
    chosen = [index for index in others if index not in aside]
    if request.wanted and abs(request.wanted.count) != len(chosen):
        among = label_columns(labels.paths[0], [names[index] for index in chosen], request.wanted)
        chosen = [chosen[position] for position in among]
    if not chosen:
        raise DataError(f"{labels.paths[0]}: holds no labels beside its ids.")
    for index in aside:
        _mark_as_id(labels, index, request)
    columns = features.columns + [labels.columns[index] for index in aside + chosen]
    added = labels.cells[order][:, aside + chosen]
    is_sparse = not isinstance(features.cells, np.ndarray) or are_many(added.shape)
    cells = side_by_side([features.cells, added], is_sparse=is_sparse)
    place = replace(labels, cells=None).place
    joined = _Joined(
        columns,
        cells,
        features.paths,
        features.lines,
        features.training_rows,
        features.habits,
        labels.parents,
        place_of_labels=lambda row: place(int(order[row])),
    )
    return joined, list(range(len(columns) - len(chosen), len(columns)))


def _from_pairs(features: RawTable, pairs: RawTable) -> RawTable | None:
    """A file with a row for each id and label, as each row's id and tags. None for another file."""
    ours = {loosely(name): index for index, name in enumerate(features.names)}
    shared = [index for index, name in enumerate(pairs.names) if loosely(name) in ours]
    if len(pairs.columns) != 2 or len(shared) != 1:
        return None
    key, own = shared[0], ours[loosely(pairs.names[shared[0]])]
    if _is_distinct(pairs, key) or not _is_distinct(features, own):
        return None
    if set(_texts(pairs, 1 - key)) <= {"0", "1"}:
        return None
    ids, tags = _texts(features, own), defaultdict(list)
    if len(set(ids)) < len(ids):
        raise DataError(f"{pairs.paths[0]}: lists labels by id, but the parts share some ids.")
    for name, tag in zip(_texts(pairs, key), row_texts(pairs, 1 - key), strict=True):
        tags[name].append(tag)
    if strangers := tags.keys() - set(ids):
        row = next(row for row, name in enumerate(_texts(pairs, key)) if name in strangers)
        raise DataError(
            f"{pairs.place(row)}: {features.paths[0].name} has no row with the id "
            f"{shown(row_texts(pairs, key)[row])}. Remove such labels, or add their rows."
        )
    lists = [json.dumps(tags[name], ensure_ascii=False) for name in ids]
    named, listing = as_text(pairs.names[key], ids, "id"), as_text(pairs.names[1 - key], lists)
    cells = np.column_stack([named[1], listing[1]])
    return RawTable([named[0], listing[0]], cells, features.paths, features.lines)


def _check_rows(features: RawTable, labels: RawTable) -> None:
    counts = list(map(len, features.lines))
    if len(labels.paths) < len(counts):
        counts = [sum(counts)]
    for path, lines, other, count in zip(
        labels.paths, labels.lines, features.paths, counts, strict=False
    ):
        if len(lines) != count:
            raise DataError(
                f"{path}: has {len(lines):,} rows of labels, but {other.name} has {count:,} rows "
                "of features. They must match row for row."
            )


def _is_id(table: RawTable, index: int) -> bool:
    column = table.columns[index]
    return column.kind == "id" or bool(ID_NAME.fullmatch(column.name) and _is_key(table, index))


def _is_key(table: RawTable, index: int) -> bool:
    """Whether no value comes twice in a part, and some value is not that of a label."""
    texts, column = _texts(table, index), table.columns[index]
    is_named = ID_NAME.fullmatch(column.name) and not set(texts) <= {"0", "1"}
    return column.kind == "id" or bool(is_named) or (_is_distinct(table, index) and len(texts) > 2)


def _is_distinct(table: RawTable, index: int) -> bool:
    parts = np.split(np.array(_texts(table, index), dtype=object), table.starts[1:])
    return all(len(set(part)) == len(part) for part in parts)


def _texts(table: RawTable, index: int) -> list[str]:
    """Spelt so that 7, 7.0 and 007 compare equal, since one file may hold them as numbers."""
    values, cells = table.columns[index].values, table.column(index).tolist()
    if not values:
        return [written(cell) for cell in cells]
    spelt = [text if (n := number(text)) is None else written(n) for text in values]
    spelt = spelt if len(set(spelt)) == len(spelt) else list(values)
    return [spelt[int(cell)] if cell == cell else "nan" for cell in cells]


def _order(features: RawTable, labels: RawTable, pairs: list[tuple[int, int]]) -> IndexArray:
    """Which row of labels goes with each row of features, by the ids at these pairs of columns."""
    names = [labels.columns[theirs].name for _, theirs in pairs]
    starts = labels.starts.tolist()
    parts = np.searchsorted(starts, np.arange(labels.cells.shape[0]), side="right").tolist()
    wanted = list(zip(parts, *(_texts(features, ours) for ours, _ in pairs), strict=True))
    held = list(zip(parts, *(_texts(labels, theirs) for _, theirs in pairs), strict=True))
    row_of = {key: row for row, key in enumerate(held)}
    is_shuffled = wanted != held and len(row_of) == len(held) and row_of.keys() == set(wanted)
    is_index = SAVED_INDEX.fullmatch(names[0])
    if is_shuffled and not is_index:
        note(
            f"{labels.paths[0]}: its rows are in another order, and are matched by {listed(names)}."
        )
        return np.array([row_of[key] for key in wanted])
    # An index may have been reset in one file alone. Only two orders of the same one are suspect.
    if wanted != held and (is_shuffled or not is_index):
        row = next(row for row, key in enumerate(wanted) if key != held[row])
        cells = zip(names, held[row][1:], wanted[row][1:], strict=True)
        name, theirs, ours = next(found for found in cells if found[1] != found[2])
        raise DataError(
            f"{labels.place(row)}: {shown(name)} is {shown(theirs)}, but at {features.place(row)} "
            f"it is {shown(ours)}. Give both files the same rows, in the same order."
        )
    return np.arange(len(held))


def _mark_as_id(table: RawTable, index: int, request: Request) -> None:
    column = table.columns[index]
    if request.keeps_text(column.name):
        return
    if column.values:
        table.columns[index] = replace(column, kind="id")
    elif isinstance(table.cells, np.ndarray):
        table.columns[index], table.cells[:, index] = as_text(
            column.name, _texts(table, index), "id"
        )
