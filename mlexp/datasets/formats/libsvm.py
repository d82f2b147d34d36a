"""LIBSVM's multi-label text, and the sparse matrices of extreme-classification files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import Matrix, stack
from mlexp.datasets.formats.libsvm_rows import declared_shape, miscounted, read_file, row_blocks
from mlexp.datasets.formats.numbers import side_by_side
from mlexp.datasets.formats.request import Labelled, Request, numbered
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.text_file import TextFile


class Numbering(NamedTuple):
    """The number of the first column, which is 0 or 1, and how many columns there are."""

    first: int
    width: int


def read(texts: list[TextFile], request: Request) -> Labelled:
    paths, shapes = [text.path for text in texts], list(map(declared_shape, texts))
    for path, shape in zip(paths, shapes, strict=True):
        if (shape.features, shape.labels) != (shapes[0].features, shapes[0].labels):
            raise DataError(
                f"{path}: its first line declares other features or labels than {paths[0].name}'s."
            )
    files = list(map(read_file, texts, shapes))
    X, Y = stack([file.X for file in files]), stack([file.Y for file in files])
    table = RawTable([], X, paths, [file.lines for file in files])
    kind = "label" if request.holds == "labels" else "feature"
    sides = {kind: (X, _numbering(paths[0], kind, _extent(X), shapes[0].features, request))}
    if request.holds == "both":
        labels = _numbering(paths[0], "label", _extent(Y), shapes[0].labels, request)
        request.check_own_labels(paths[0], labels.width)
        sides["label"] = Y, labels
    elif Y.nnz:
        raise DataError(f"{paths[0]}: marks its own labels, so no file of labels goes with it.")
    if "label" in sides and sides["label"][1].first and not request.counted_from:
        note(f"{paths[0]}: no label is numbered 0, so the labels are counted from 1.")
    table = _filled(table, sides)
    table.habits["counted_from"] = {kind: side[1].first for kind, side in sides.items()}
    count = sides["label"][1].width if "label" in sides else 0
    return table, list(range(len(table.columns) - count, len(table.columns)))


def blocks(text: TextFile, request: Request) -> Iterator[RawTable]:
    """As wide as the names asked for."""
    shape, sides = declared_shape(text), {}
    for kind, (low, high) in _extents(text).items():
        if kind == "label" and high < 0:
            continue
        if kind in request.counted_from:
            sides[kind] = _numbering(text.path, kind, (low, high), None, request)
            continue
        count = request.highest(kind) or (shape.features if kind == "feature" else shape.labels)
        first = int(low > 0 and (shape.rows is None or high == count))
        if first and count and high < count:
            note(f"{text.path}: no {kind} is numbered 0, so they are counted from 1.")
        sides[kind] = Numbering(first, max(count or 0, high + 1 - first))
    has_blank_rows = False
    if shape.rows is not None:
        filled = sum(np.count_nonzero(~rows.is_blank) for rows in row_blocks(text, shape))
        has_blank_rows = bool(filled < shape.rows)
    done = 0
    for rows in row_blocks(text, shape):
        is_declared = done + np.arange(len(rows.lines)) < (shape.rows or 0)
        rows = rows[~rows.is_blank | (has_blank_rows & is_declared)]
        done += len(rows.lines)
        if len(rows.lines):
            matrices = {"feature": rows.X, "label": rows.Y}
            table = RawTable([], rows.X, [text.path], [rows.lines])
            yield _filled(table, {kind: (matrices[kind], sides[kind]) for kind in sides})
    if shape.rows not in (None, done):
        raise miscounted(text.path, shape.rows or 0, done)


def _extent(matrix: Matrix) -> tuple[int, int]:
    """The lowest number, or 1; and the highest, or -1."""
    return int(matrix.indices.min(initial=1)), int(matrix.indices.max(initial=-1))


def _extents(text: TextFile) -> dict[str, tuple[int, int]]:
    found = {"feature": (1, -1), "label": (1, -1)}
    for rows in row_blocks(text, declared_shape(text)):
        for kind, (low, high) in zip(found, map(_extent, (rows.X, rows.Y)), strict=True):
            found[kind] = min(low, found[kind][0]), max(high, found[kind][1])
    return found


def _numbering(
    path: Path, kind: str, extent: tuple[int, int], count: int | None, request: Request
) -> Numbering:
    """Numbers start at 0 if any is 0, and under a declared count unless one equals it."""
    low, high = extent
    if (first := request.counted_from.get(kind)) is not None:
        if low < first:
            raise DataError(f"{path}: has a {kind} 0, but in training they counted from 1.")
        return Numbering(first, max(request.highest(kind), high + 1 - first))
    if high < 0 and not count:
        raise DataError(
            f"{path}: no row has a {kind}. A row is `1,3 2:0.5 7:1`. "
            "If the labels are in a file of their own, name it with --labels."
        )
    first = int(low > 0 and (count is None or high == count))
    return Numbering(first, high + 1 - first if count is None else count)


def _filled(table: RawTable, sides: dict[str, tuple[Matrix, Numbering]]) -> RawTable:
    """The table, with these matrices side by side as its cells."""
    matrices = []
    columns: list[Column] = []
    for kind, (matrix, (first, count)) in sides.items():
        limits.check_columns(table.paths[0], count)
        if (high := _extent(matrix)[1]) - first >= count:
            row = np.searchsorted(matrix.indptr, matrix.indices.argmax(), side="right") - 1
            raise DataError(
                f"{table.place(int(row))}: has {kind} {high}, but the first line declares "
                f"{count} {kind}s."
            )
        parts = (matrix.data, matrix.indices - first, matrix.indptr)
        matrices.append(type(matrix)(parts, shape=(matrix.shape[0], count)))
        columns += map(Column, numbered(kind, count))
    return RawTable(columns, side_by_side(matrices, is_sparse=True), table.paths, table.lines)
