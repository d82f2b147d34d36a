"""The rows of a LIBSVM file, numbered as they are written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix, stack
from mlexp.datasets.formats.numbers import number_rows, sparse_rows
from mlexp.errors import DataError, note, shown
from mlexp.io import limits
from mlexp.io.cells import number
from mlexp.io.text_file import TextFile

_SHAPE = re.compile(
    r"(?:\s*+#.*+)*+\s*+([0-9]{1,30})[ \t]++([0-9]{1,30})(?:[ \t]++([0-9]{1,30}))?[ \t]*+$", re.M
)
_LABELS = re.compile(r"(?:\+?[0-9]{1,18}+(?:\.0*+)?(?:\s*+,\s*+|\s++|$))*+")
_QUERY = re.compile(r"\bqid:\S+")
_WIDEST = limits.MAX_COLUMNS + 1


class Shape(NamedTuple):
    """What the first line declares: `rows features labels`, `rows columns`, or nothing."""

    rows: int | None = None
    features: int | None = None
    labels: int | None = None
    first_line: int = 1


@dataclass(frozen=True)
class Rows:
    X: Matrix
    Y: Matrix
    """Both are as wide as the limit allows, and numbered as in the file."""
    lines: IndexArray
    is_blank: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Rows":
        return Rows(self.X[rows], self.Y[rows], self.lines[rows], self.is_blank[rows])


def declared_shape(text: TextFile) -> Shape:
    if not (found := _SHAPE.match(text.head)):
        return Shape()
    rows, features, labels = int(found[1]), int(found[2]), int(found[3]) if found[3] else None
    limits.check_columns(text.path, max(features, labels or 0))
    limits.check_shape(text.path, rows, 1)
    return Shape(rows, features, labels, found[0].count("\n") + 2)


def row_blocks(text: TextFile, shape: Shape) -> Iterator[Rows]:
    path = text.path
    for block in text.blocks(shape.first_line):
        numbered_lines = enumerate(block.lines, block.first)
        kept = {n: line for n, line in numbered_lines if not line.lstrip().startswith("#")}
        parsed = [_split_row(path, n, line) for n, line in kept.items()]
        X = _features(path, list(kept), [entries for _, entries in parsed])
        tags = np.array([(tag, 1) for tags, _ in parsed for tag in tags], float).reshape(-1, 2)
        limits.check_columns(path, tags.max(initial=0))
        Y = sparse_rows(tags, [len(tags) for tags, _ in parsed], _WIDEST)
        is_blank = np.array([not line.strip() for line in kept.values()], dtype=bool)
        yield Rows(X, Y, np.array(list(kept), dtype=np.int64), is_blank)


def read_file(text: TextFile, shape: Shape) -> Rows:
    found = list(row_blocks(text, shape))
    if all(rows.is_blank.all() for rows in found):
        raise DataError(f"{text.path}: has no rows, so the dataset is empty.")
    whole = Rows(
        stack([rows.X for rows in found]),
        stack([rows.Y for rows in found]),
        np.concatenate([rows.lines for rows in found]),
        np.concatenate([rows.is_blank for rows in found]),
    )
    found.clear()
    return whole[_used_rows(text.path, whole, shape.rows)]


def _used_rows(path: Path, rows: Rows, declared: int | None) -> np.ndarray:
    """A blank line may be a row with no labels and no features. Only a declared count can tell."""
    filled, blank = np.flatnonzero(~rows.is_blank), np.flatnonzero(rows.is_blank)
    if declared is None and len(blank) and blank[0] < filled[-1]:
        note(f"{path}: blank lines, such as line {rows.lines[blank[0]]}, are not counted as rows.")
    if declared is None or declared == len(filled):
        return filled
    if filled[-1] < declared <= len(rows.lines):
        return np.arange(declared)
    raise miscounted(path, declared, len(filled))


def miscounted(path: Path, declared: int, found: int) -> DataError:
    return DataError(
        f"{path}: its first line declares {declared:,} rows, but it has {found:,}. "
        "Mend the first line, or get the file again if it is cut short."
    )


def _split_row(path: Path, line_number: int, line: str) -> tuple[set[int], list[str]]:
    line = line.partition("#")[0].strip()
    if "qid:" in line:
        line = _QUERY.sub("", line).strip()
    labels = _LABELS.match(line)
    assert labels is not None
    entries = line[labels.end() :].split()
    if entries and ":" not in entries[0]:
        raise DataError(
            f"{path}:{line_number}: expected labels such as 1,3, but found {shown(entries[0])}. "
            "Labels are whole numbers from 0 or 1, and none may be unknown."
        )
    tags = labels[0].replace(",", " ").split()
    if len(tags) > labels[0].count(",") + 1:
        raise DataError(
            f"{path}:{line_number}: expected labels with commas between, then index:value pairs, "
            f"but found {shown(labels[0].strip())}."
        )
    return {int(tag.partition(".")[0]) for tag in tags}, entries


def _features(path: Path, lines: list[int], rows: list[list[str]]) -> Matrix:
    counts = list(map(len, rows))
    with suppress(ValueError):
        pairs = number_rows([entry for row in rows for entry in row], 2, ":")
        return sparse_rows(pairs, counts, _WIDEST)
    found = [_pairs(f"{path}:{line}", row) for line, row in zip(lines, rows, strict=True)]
    return sparse_rows(np.concatenate(found), counts, _WIDEST)


def _pairs(place: str, entries: list[str]) -> FloatArray:
    row: dict[float, float] = {}
    for entry in entries:
        index, _, text = entry.partition(":")
        value = np.nan if text.lower() in ("?", "nan", "na") else number(text)
        if value is None or not (index.isascii() and index.isdigit()):
            raise DataError(f"{place}: expected index:value, but found {shown(entry)}.")
        limits.check_columns(place, float(index))
        if float(index) in row:
            raise DataError(f"{place}: feature {index} comes twice in the row. Keep one.")
        row[float(index)] = value
    return np.array(list(row.items())).reshape(-1, 2)
