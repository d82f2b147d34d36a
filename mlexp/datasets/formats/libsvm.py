"""LIBSVM's multi-label text, with or without the first line of extreme-classification files."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.dataset import Dataset
from mlexp.core.experiment import LabelSource
from mlexp.datasets.assemble import make_dataset, numbered
from mlexp.datasets.formats.numbers import number_rows, sparse_rows
from mlexp.datasets.labels import check_count
from mlexp.datasets.raw_table import Column, stack
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.cells import number
from mlexp.io.text import line_blocks, shown

_SHAPE = re.compile(
    r"(?:\s*+#.*+)*+\s*+([0-9]{1,30})[ \t]++([0-9]{1,30})[ \t]++([0-9]{1,30})[ \t]*+$", re.M
)
_LABELS = re.compile(r"(?:\+?[0-9]{1,18}+(?:\.0*+)?(?:\s*+,\s*+|\s++|$))*+")
_QUERY = re.compile(r"\bqid:\S+")
_WIDEST = limits.MAX_COLUMNS + 1


@dataclass(frozen=True)
class _File:
    path: Path
    X: Matrix
    Y: Matrix
    """Both are as wide as the limit allows, and numbered as in the file."""
    lines: list[int]
    declared: tuple[int, int] | None
    """The numbers of features and labels on the first line."""


def read(name: str, paths: list[Path], texts: list[str], labels: LabelSource) -> Dataset:
    files = [_read_file(path, texts.pop(0)) for path in paths]
    declared = files[0].declared
    if files[-1].declared != declared:
        raise DataError(
            f"{paths[1]}: its first line declares other features or labels than {paths[0].name}'s."
        )
    lines = [(file.path, line) for file in files for line in file.lines]

    def place(row: int) -> str:
        return "{}:{}".format(*lines[row])

    def renumbered(matrix: Matrix, kind: str, count: int | None) -> Matrix:
        """Numbers start at 0 if any is 0, and under a declared count unless one equals it."""
        if not matrix.nnz and not count:
            raise DataError(f"{paths[0]}: no row has a {kind}. A row is `1,3 2:0.5 7:1`.")
        low, high = matrix.indices.min(initial=1), int(matrix.indices.max(initial=0))
        first = int(low > 0 and (count is None or high == count))
        if count is None:
            count = high + 1 - first
        elif high - first >= count:
            row = np.searchsorted(matrix.indptr, matrix.indices.argmax(), side="right") - 1
            raise DataError(
                f"{place(row)}: has {kind} {high}, but the first line declares {count} {kind}s."
            )
        if first and kind == "label":
            note(f"{paths[0]}: no label is numbered 0, so the labels are counted from 1.")
        limits.check_columns(paths[0], count)
        parts = (matrix.data, matrix.indices - first, matrix.indptr)
        return type(matrix)(parts, shape=(matrix.shape[0], count))

    X = renumbered(stack([file.X for file in files]), "feature", declared[0] if declared else None)
    Y = renumbered(stack([file.Y for file in files]), "label", declared[1] if declared else None)
    check_count(paths[0], labels, Y.shape[1])
    limits.check_shape(paths[0], len(lines), Y.shape[1], itemsize=1)
    features = [Column(feature) for feature in numbered("feature", X.shape[1])]
    label_names, sizes = numbered("label", Y.shape[1]), [len(file.lines) for file in files]
    Y = Y.astype(np.int8).toarray()
    return make_dataset(name, paths[0], X, Y, features, label_names, sizes, place)


def _read_file(path: Path, text: str) -> _File:
    shape = _SHAPE.match(text)
    rows, start, declared = None, 0, None
    if shape:
        rows, features, labels = map(int, shape.groups())
        limits.check_columns(path, max(features, labels))
        limits.check_shape(path, rows, labels, itemsize=1)
        start, declared = shape.end() + 1, (features, labels)

    x_blocks, y_blocks, blank = [], [], []
    lines: list[int] = []
    for first, block in line_blocks(text, start):
        kept = {n: line for n, line in enumerate(block, first) if not line.lstrip().startswith("#")}
        parsed = [_split_row(path, n, line) for n, line in kept.items()]
        blank += [len(lines) + row for row, line in enumerate(kept.values()) if not line.strip()]
        lines += kept
        x_blocks.append(_features(path, list(kept), [entries for _, entries in parsed]))
        tags = np.array([(tag, 1) for tags, _ in parsed for tag in tags], float).reshape(-1, 2)
        limits.check_columns(path, tags.max(initial=0))
        y_blocks.append(sparse_rows(tags, [len(tags) for tags, _ in parsed], _WIDEST))
    if len(lines) == len(blank):
        raise DataError(f"{path}: has no rows, so the dataset is empty.")
    used = _used_rows(path, lines, blank, rows)
    X, Y = stack(x_blocks)[used], stack(y_blocks)[used]
    return _File(path, X, Y, [lines[row] for row in used], declared)


def _used_rows(path: Path, lines: list[int], blank: list[int], declared: int | None) -> list[int]:
    """A blank line may be a row with no labels and no features. Only a declared count can tell."""
    filled = sorted(set(range(len(lines))) - set(blank))
    if declared is None and blank and blank[0] < filled[-1]:
        note(f"{path}: blank lines, such as line {lines[blank[0]]}, are not counted as rows.")
    if declared in (None, len(filled)):
        return filled
    if declared is not None and filled[-1] < declared <= len(lines):
        return list(range(declared))
    raise DataError(
        f"{path}: its first line declares {declared:,} rows, but it has {len(filled):,}. "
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
