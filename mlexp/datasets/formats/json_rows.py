"""JSON Lines, and JSON in the shapes that pandas and other programs write."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlexp.datasets.formats.frames import Field, cell_text, nesting, read_block, read_fields
from mlexp.datasets.formats.request import Labelled, Request, numbered
from mlexp.datasets.labels.naming import Wanted
from mlexp.datasets.part_names import FEATURES, LABELS, ordered_parts
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError, listed, note, plain, shown
from mlexp.io import limits
from mlexp.io.text_file import TextFile

RECORDS_PER_BLOCK = 1024

_BETWEEN_VALUES = re.compile(r"(?:[\s,]++|(?://|#|```).*+)*+")
_ROW_KEY = re.compile(r"[0-9]+")


class _Part(NamedTuple):
    path: Path
    rows: list[Any]
    lines: list[int]
    """In a file of one value, the rows' numbers."""


def read(texts: list[TextFile], request: Request) -> Labelled:
    return _table([part for text in texts for part in _parts(text, request)], request)


def blocks(text: TextFile, request: Request) -> Iterator[RawTable]:
    """Records may leave keys out, so the keys are gathered from the whole file first."""
    if not _is_one_to_a_line(text):
        yield read([text], request)[0]
        return
    keys = nesting(row for _, row in _lines(text) if isinstance(row, dict))
    rows = _lines(text)
    while block := list(islice(rows, RECORDS_PER_BLOCK)):
        part = _Part(text.path, [row for _, row in block], [line for line, _ in block])
        yield _table([part], request, keys)[0]


def _table(parts: list[_Part], request: Request, whole: dict[str, Any] | None = None) -> Labelled:
    """`whole` is the `nesting` of the file that these rows are a block of."""
    paths, lines = [part.path for part in parts], [np.array(part.lines) for part in parts]
    rows = [row for part in parts for row in part.rows]
    if rows and request.holds == "labels" and not any(isinstance(row, dict) for row in rows):
        return read_fields(paths, lines, [Field("labels", rows)], request)
    if rows and all(map(_is_task, rows)):
        rows = _task_records(parts)
    is_unnamed = bool(rows) and isinstance(rows[0], list)
    for part in parts:
        for line, row in zip(part.lines, part.rows, strict=True):
            if not isinstance(row, list if is_unnamed else dict) or (
                is_unnamed and len(row) != len(rows[0])
            ):
                raise DataError(
                    f"{part.path}:{line}: expected a record like the others, such as "
                    f'{{"depth": 1.5, "tags": ["frog"]}}, but found {shown(str(row))}.'
                )
    if is_unnamed:
        names = numbered("feature" if request.holds == "features" else "column", len(rows[0]))
        columns = map(list, zip(*rows, strict=True))
        return read_fields(paths, lines, list(map(Field, names, columns)), request)
    keys = list(whole or dict.fromkeys(key for row in rows for key in row))
    limits.check_table(paths[0], len(rows), len(keys))
    if request.wanted is None and request.holds == "both" and len(keys) == 2:
        x, y = sorted(keys, key=lambda key: plain(key) in LABELS)
        if plain(x) in FEATURES and plain(y) in LABELS:
            request = replace(request, wanted=Wanted("its keys", names=(y,)))
    fields = [Field(cell_text(key), [row.get(key) for row in rows]) for key in keys]
    if whole:
        return read_block(paths[0], lines[0], fields, whole, request), []
    return read_fields(paths, lines, fields, request)


def _is_task(row: Any) -> bool:
    """As Label Studio exports them."""
    kinds = {"data": dict, "annotations": list}
    return isinstance(row, dict) and all(isinstance(row.get(k), kind) for k, kind in kinds.items())


def _task_records(parts: list[_Part]) -> list[dict[str, Any]]:
    """Each task's id and data, and each control's tags. Those of a skipped task are unknown."""
    records, chosen = [], []
    for part in parts:
        for line, task in zip(part.lines, part.rows, strict=True):
            try:
                answers = [_answers(a) for a in task["annotations"] if not a.get("was_cancelled")]
            except (AttributeError, KeyError, TypeError):
                raise DataError(f"{part.path}:{line}: its annotations are damaged.") from None
            if any(other != answers[0] for other in answers):
                raise DataError(
                    f"{part.path}:{line}: the task has annotations that disagree. Keep one of them."
                )
            records.append({"id": task.get("id"), **task["data"]})
            chosen.append(answers[0] if answers else None)
    controls = dict.fromkeys(name for answer in chosen for name in answer or ())
    for record, answer in zip(records, chosen, strict=True):
        record |= {name: None if answer is None else answer.get(name, []) for name in controls}
    return records


def _answers(annotation: Any) -> dict[str, list[str]]:
    tags: dict[str, set[str]] = {}
    for result in annotation["result"]:
        found = result.get("value", {}).get(result.get("type"))
        for tag in found if isinstance(found, list) else ():
            name = "/".join(tag) if isinstance(tag, list) else str(tag)  # a taxonomy gives paths
            tags.setdefault(result["from_name"], set()).add(name)
    return {name: sorted(found) for name, found in tags.items()}


def _parts(text: TextFile, request: Request) -> list[_Part]:
    path = text.path
    values = list(_lines(text) if _is_one_to_a_line(text) else _values(path, text.whole()))
    if len(values) != 1:
        return [_Part(path, [value for _, value in values], [line for line, _ in values])]
    document = values[0][1]
    found = [document]
    if isinstance(document, dict) and (names := ordered_parts(path, list(document))):
        found = [document[name] for name in names]
    by_part = [_rows(path, part, request) for part in found]
    return [_Part(path, rows, list(range(1, len(rows) + 1))) for rows in by_part]


def _rows(path: Path, document: Any, request: Request) -> list[Any]:
    """The records in a file's one value."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        names, rows = document["columns"], document["data"]
        if not (isinstance(names, list) and isinstance(rows, list)) or not all(
            isinstance(row, list) and len(row) == len(set(map(str, names))) == len(names)
            for row in rows
        ):
            raise DataError(f"{path}: each row of `data` needs one value for each of `columns`.")
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    lists = [key for key, value in document.items() if _holds_records(value)]
    if len(lists) == 1 and not request.mentions(lists[0]):
        if others := [key for key in document if key not in (lists[0], "schema")]:
            note(f"{path}: the rows are read from {shown(lists[0])}, without {listed(others)}.")
        return list(document[lists[0]])
    if values and all(isinstance(value, list) for value in values):
        if len(set(map(len, values))) > 1:
            sizes = [f"{key}: {len(value)}" for key, value in document.items()]
            raise DataError(f"{path}: its lists differ in length ({listed(sizes)}). Keep columns.")
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if not values or not all(isinstance(value, dict) for value in values):
        return [document]
    is_by_column = any(map(request.mentions, document)) or (
        all(map(_ROW_KEY.fullmatch, values[0])) and not all(map(_ROW_KEY.fullmatch, document))
    )
    if not is_by_column:
        return values
    row_keys = dict.fromkeys(key for column in values for key in column)
    limits.check_shape(path, len(row_keys), len(values))
    return [{name: column.get(key) for name, column in document.items()} for key in row_keys]


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _is_one_to_a_line(text: TextFile) -> bool:
    firsts = list(islice(filterfalse(_BETWEEN_VALUES.fullmatch, text.lines()), 2))
    try:
        return len(firsts) == 2 and len(list(_values(text.path, firsts[0]))) == 1
    except DataError:
        return False


def _lines(text: TextFile) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.lines(), 1):
        yield from _values(text.path, line, number)


def _values(path: Path, text: str, line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each value in the text, with the line that it starts on."""
    first, start, end = line, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise DataError(
                f"{path}:{first + error.lineno - 1}: is not valid JSON at character {error.colno} "
                f"({error.msg}). Mend it, or get the file again if it is cut short."
            ) from None
        except (ValueError, RecursionError) as error:
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise DataError(f"{path}:{line}: cannot be read as JSON: {reason}.") from None
        yield line, value


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        twice = next(
            key for (key, _), kept in zip(pairs, [*mapping, None], strict=False) if key != kept
        )
        raise ValueError(f"the key {shown(twice)} comes twice in one record. Keep one")
    return mapping


_DECODER = json.JSONDecoder(object_pairs_hook=_mapping, strict=False)
