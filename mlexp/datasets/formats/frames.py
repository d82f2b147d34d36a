"""Tables whose cells come with types: JSON records, Parquet files and DataFrames.

Numbers stay numbers, and text is typed as in CSV. A mapping, or a list of numbers of one length,
becomes a column for each entry. Under a name that was asked for, it is kept whole, as its `repr`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.datasets.formats.column_types import COMMA_IN_A_NUMBER, file_marks, type_columns
from mlexp.datasets.formats.delimited_cells import as_feature, as_nominal, as_text
from mlexp.datasets.formats.numbers import as_floats
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import DataError
from mlexp.io import limits
from mlexp.io.cells import written

DEEPEST = 8

_NUMBERS = (int, float, Decimal)
_LISTS = (list, tuple, set, frozenset)


@dataclass(frozen=True)
class Field:
    name: str
    values: Any
    """An array of numbers or of vectors, or a list of plain values with None for a gap."""
    is_category: bool = False
    is_index: bool = False
    """An id that `labels` does not count."""


def read_frame(frame: Any, path: Path, request: Request) -> Labelled:
    fields = []
    for name, series in frame.items():
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
            values = series.to_numpy()
        else:
            cells = zip(series.tolist(), series.isna().tolist(), strict=True)
            values = [None if is_gap else _plain(cell) for cell, is_gap in cells]
        fields.append(Field(str(name), values, is_category=series.dtype.name == "category"))
    return read_fields([path], [np.arange(1, len(frame) + 1)], fields, request)


def read_fields(
    paths: list[Path], lines: Sequence[IndexArray], fields: list[Field], request: Request
) -> Labelled:
    """Each field holds the rows of every part. `lines` number them for messages."""
    for path, numbers in zip(paths, lines, strict=True):
        if not len(numbers) or not fields:
            raise DataError(f"{path}: has no rows, so the dataset is empty.")
    index, fields = [f for f in fields if f.is_index], [f for f in fields if not f.is_index]
    count = request.wanted.count if request.wanted else 0
    alone = {1: fields[:1], -1: fields[-1:]}.get(count, fields * (request.holds == "labels"))
    whole = {field.name for field in alone}
    fields = index + [
        part
        for field in fields
        for part in ([field] if field.name in whole else _flat(paths[0], field, request, DEEPEST))
    ]
    rows = sum(map(len, lines))
    limits.check_table(paths[0], rows, len(fields))
    names = [field.name for field in fields]
    labels = [len(index) + at for at in request.labels_among(paths[0], names[len(index) :])]
    table = RawTable(list(map(Column, names)), np.zeros((rows, len(names))), paths, list(lines))
    is_label, texts = set(labels), {}
    for at, field in enumerate(fields):
        if found := _typed(table, field, request, is_label=at in is_label):
            table.columns[at], table.cells[:, at] = found
        else:
            texts[at] = _texts(field.values)
    has_commas = any(COMMA_IN_A_NUMBER.search("\n".join(cells)) for cells in texts.values())
    marks = file_marks(texts.values()) if has_commas else set()
    type_columns(table, texts, texts.__getitem__, (), marks)
    return table, labels


def nesting(values: Any, known: Any = None, depth: int = DEEPEST) -> Any:
    """One value with the keys of all the mappings among these, or else their first list."""
    if isinstance(values, np.ndarray):
        values = values[:1].tolist()
    for value in values:
        if isinstance(value, dict) and depth and not isinstance(known, _LISTS):
            known = known or {}
            for key, inner in value.items():
                known[key] = nesting([inner], known.get(key), depth - 1)
        elif known is None and isinstance(value, _LISTS):
            known = value
    return known


def read_block(
    path: Path,
    lines: IndexArray,
    fields: list[Field],
    nestings: Mapping[str, Any],
    request: Request,
) -> RawTable:
    """Some rows of a file. With each field's `nesting` in the whole file as an extra row, a block
    of gaps has the columns of the others."""

    def extended(field: Field) -> Field:
        if isinstance(field.values, np.ndarray):
            return replace(field, values=np.concatenate([field.values, field.values[-1:]]))
        return replace(field, values=[*field.values, nestings.get(field.name)])

    more_lines = np.append(lines, lines[-1])
    table, _ = read_fields([path], [more_lines], list(map(extended, fields)), request)
    return replace(table, cells=table.cells[:-1], lines=[lines])


def _typed(
    table: RawTable, field: Field, request: Request, *, is_label: bool
) -> tuple[Column, FloatArray] | None:
    """None for text that has yet to be typed."""
    name, values = field.name, field.values
    is_plain = isinstance(values, np.ndarray) and values.ndim == 1
    if isinstance(values, np.ndarray) and not is_plain:
        values = values.tolist()
    kinds: set[type] = {float} if is_plain else set(map(type, values)) - {type(None)}
    if request.needs_numbers(name):
        if kinds <= {*_NUMBERS, bool}:
            return Column(name), _floats(values)
        return as_feature(name, _texts(values), set(), table.place, is_numeric=True)
    if request.keeps_text(name) or field.is_index:
        return as_text(name, _texts(values), "id" if field.is_index else "string")
    if kinds <= set(_NUMBERS) and not field.is_category:
        return Column(name), _floats(values)
    if is_label or kinds & {*_LISTS, dict}:
        return as_text(name, _texts(values))
    if all(issubclass(kind, (date, time, timedelta)) for kind in kinds):
        return as_text(name, _texts(values), "date")
    if field.is_category:
        cells = _texts(values)
        return as_nominal(name, cells, set(cells))
    return None


def _flat(path: Path, field: Field, request: Request, depth: int) -> Iterator[Field]:
    if isinstance(field.values, np.ndarray):
        if field.values.ndim == 1 or request.mentions(field.name):
            yield field
        else:
            limits.check_columns(path, field.values.shape[1])
            yield from (Field(f"{field.name}{n}", v) for n, v in enumerate(field.values.T, 1))
        return
    known = [value for value in field.values if value is not None]
    if not known or not depth or request.mentions(field.name):
        yield field
    elif all(isinstance(value, dict) for value in known):
        keys = list(dict.fromkeys(key for value in known for key in value))
        limits.check_table(path, len(field.values), len(keys))
        for key in keys:
            inner = [value.get(key) if value else None for value in field.values]
            yield from _flat(path, Field(f"{field.name}.{key}", inner), request, depth - 1)
    elif _are_vectors(known):
        limits.check_table(path, len(field.values), len(known[0]))
        gap = [None] * len(known[0])
        by_entry = zip(*(gap if value is None else value for value in field.values), strict=True)
        for number, entries in enumerate(by_entry, 1):
            yield replace(field, name=f"{field.name}{number}", values=_floats(entries))
    else:
        yield field


def _are_vectors(values: list[Any]) -> bool:
    return (
        all(isinstance(value, (list, tuple)) for value in values)
        and len(set(map(len, values))) == 1
        and len(values[0]) > 0
        and {type(entry) for value in values for entry in value} <= {*_NUMBERS, type(None)}
    )


def _floats(values: Any) -> FloatArray:
    try:
        return as_floats(np.array(values))  # a copy, since a frame is the caller's
    except OverflowError:  # through text, a huge whole number becomes infinite, and is refused
        return np.array([math.nan if value is None else float(str(value)) for value in values])


def _texts(values: Any) -> list[str]:
    """Among lists, a gap is unknown, since an empty list is there to say none."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    gap = "?" if any(isinstance(value, (*_LISTS, dict)) for value in values) else ""
    return [gap if value is None or value != value else cell_text(value) for value in values]


def cell_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = written(value) if isinstance(value, float) else str(value)
    # JSON can spell half of a surrogate pair, which no file could be saved with.
    return text if text.isascii() else text.encode(errors="replace").decode()


def _plain(value: Any) -> Any:
    """Without NumPy's types."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(map(_plain, value), key=str)
    return list(map(_plain, value)) if isinstance(value, _LISTS) else value
