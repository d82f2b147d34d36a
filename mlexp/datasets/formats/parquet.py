"""Parquet tables, through pyarrow."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mlexp.datasets.formats.frames import Field, read_fields
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.raw_table import RawTable, check_same_names
from mlexp.errors import DataError
from mlexp.io import limits
from mlexp.io.compression import CHUNK, library_faults, seekable

CELLS_PER_BLOCK = 1 << 18

_KIND = "a Parquet file"


def read(paths: list[Path], request: Request) -> Labelled:
    parts, lines = [], []
    for path in paths:
        with seekable(path) as stream, library_faults(path, _KIND):
            file = _open(path, stream)
            size, cells = _contents(file)
            limits.check_size(path, size, path.stat().st_size)
            limits.check_shape(path, file.metadata.num_rows, _width(file, cells))
            table = file.read(use_threads=False)
            parts.append(_fields(table, _index_names(file), request))
            lines.append(np.arange(1, table.num_rows + 1))
    # pandas stores its index as a column only if it is not 0, 1, 2, so parts may differ in that.
    if len({tuple(field.name for field in part if field.is_index) for part in parts}) > 1:
        parts = [[field for field in part if not field.is_index] for part in parts]
    names = [[field.name for field in part] for part in parts]
    for path, theirs in zip(paths[1:], names[1:], strict=True):
        check_same_names([paths[0], path], names[0], theirs)
    return read_fields(paths, lines, list(map(_joined, zip(*parts, strict=True))), request)


def blocks(path: Path, request: Request) -> Iterator[RawTable]:
    with seekable(path) as stream:
        with library_faults(path, _KIND):
            file = _open(path, stream)
            size, cells = _contents(file)
            limits.check_expansion(path, size, path.stat().st_size)
            batches = file.iter_batches(
                CELLS_PER_BLOCK // _width(file, cells) + 1, use_threads=False
            )
        done = 0
        while True:
            with library_faults(path, _KIND):
                if (batch := next(batches, None)) is None:
                    return
                fields = _fields(batch, _index_names(file), request)
            lines = np.arange(done, done := done + batch.num_rows) + 1
            yield read_fields([path], [lines], fields, request)[0]


def _open(path: Path, stream: BinaryIO) -> Any:
    try:
        from pyarrow import parquet
    except ImportError:
        raise DataError(
            f"{path}: is a Parquet file, which needs pyarrow. "
            "Add the `parquet` extra (pip install pyarrow), or save it as CSV."
        ) from None
    file = parquet.ParquetFile(stream, buffer_size=CHUNK // 16, pre_buffer=False)
    limits.check_columns(path, file.metadata.num_columns)
    return file


def _contents(file: Any) -> tuple[int, int]:
    """The bytes and the values that the file declares."""
    groups = [file.metadata.row_group(at) for at in range(file.metadata.num_row_groups)]
    values = (group.column(at).num_values for group in groups for at in range(group.num_columns))
    return sum(group.total_byte_size for group in groups), sum(values)


def _width(file: Any, cells: int) -> int:
    return int(max(1, file.metadata.num_columns, cells // max(1, file.metadata.num_rows)))


def _index_names(file: Any) -> list[Any]:
    return list((file.schema_arrow.pandas_metadata or {}).get("index_columns", []))


def _fields(table: Any, index_names: list[Any], request: Request) -> list[Field]:
    from pyarrow import types

    fields = []
    for name, column in zip(table.schema.names, table.columns, strict=True):
        column.validate(full=True)
        is_number = types.is_integer(column.type) or types.is_floating(column.type)
        # With gaps, NumPy would round long ids.
        if is_number and not (column.null_count and request.keeps_text(name)):
            values = column.to_numpy(zero_copy_only=False)
        elif types.is_map(column.type):
            values = [None if pairs is None else dict(pairs) for pairs in column.to_pylist()]
        else:
            values = column.to_pylist()
        fields.append(Field(name, values, types.is_dictionary(column.type), name in index_names))
    return fields


def _joined(parts: tuple[Field, ...]) -> Field:
    first, pieces = parts[0], [part.values for part in parts]
    if len(parts) == 1:
        return first
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        values: Any = np.concatenate(pieces)
    else:
        lists = (piece.tolist() if isinstance(piece, np.ndarray) else piece for piece in pieces)
        values = [value for piece in lists for value in piece]
    return Field(first.name, values, first.is_category, first.is_index)
