"""Parquet tables, through pyarrow."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mlexp.datasets.formats.frames import Field, nesting, read_block, read_fields
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.raw_table import ROW_NUMBERS, RawTable, check_same_names
from mlexp.errors import DataError
from mlexp.io import limits
from mlexp.io.compression import CHUNK, library_faults, seekable

ROWS_PER_BLOCK = 1024
ROWS_PER_PIECE = 16 * ROWS_PER_BLOCK


def read(paths: list[Path], request: Request) -> Labelled:
    parts, lines = [], []
    for path in paths:
        pieces, size, rows = [], 0, 0
        for fields, count, held in _batches(path, request, ROWS_PER_PIECE, is_held=True):
            pieces.append(fields)
            size, rows = size + held, rows + count
            limits.check_size(path, size, path.stat().st_size)
        if not rows:
            raise DataError(f"{path}: has no rows, so the dataset is empty.")
        parts.append(list(map(_joined, zip(*pieces, strict=True))))
        lines.append(np.arange(1, rows + 1))
    # pandas stores its index as a column only if it is not 0, 1, 2, so parts may differ in that.
    if len({tuple(field.name for field in part if field.is_index) for part in parts}) > 1:
        parts = [[field for field in part if not field.is_index] for part in parts]
    check_same_names(paths, [[field.name for field in part] for part in parts])
    return read_fields(paths, lines, list(map(_joined, zip(*parts, strict=True))), request)


def blocks(path: Path, request: Request) -> Iterator[RawTable]:
    done, nestings = 0, dict[str, Any]()
    for fields, _, _ in _batches(path, request, ROWS_PER_BLOCK, is_held=False, only_nested=True):
        nestings |= {f.name: nesting(f.values, nestings.get(f.name)) for f in fields}
    for fields, count, _ in _batches(path, request, ROWS_PER_BLOCK, is_held=False):
        yield read_block(path, np.arange(done, done + count) + 1, fields, nestings, request)
        done += count


def _batches(
    path: Path, request: Request, rows: int, *, is_held: bool, only_nested: bool = False
) -> Iterator[tuple[list[Field], int, int]]:
    """Some rows at a time, with their number and their bytes.

    A column's own metadata is left alone: if it is damaged, pyarrow ends the process.
    """
    with seekable(path) as stream, library_faults(path, "a Parquet file"):
        file = _open(path, stream)
        about = file.metadata
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.check_expansion(path, size, path.stat().st_size)
        if is_held:
            limits.check_shape(path, about.num_rows, about.num_columns)
        index_names = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        nested = [field.name for field in file.schema_arrow if field.type.num_fields]
        columns = nested if only_nested else None
        counters, done = [] if only_nested else _counters(index_names, about.num_rows), 0
        for batch in file.iter_batches(rows, columns=columns, use_threads=False):
            part = slice(done, done := done + batch.num_rows)
            index = [Field(name, np.array(ids[part]), is_index=True) for name, ids in counters]
            yield index + _fields(batch, index_names, request), batch.num_rows, batch.nbytes


def _counters(indices: list[Any], n_rows: int) -> list[tuple[str, range]]:
    """pandas keeps an index that counts evenly in the metadata. Plain row numbers are no ids."""
    return [
        (str(index["name"] or ROW_NUMBERS), ids)
        for index in indices
        if isinstance(index, dict)
        and len(ids := range(index["start"], index["stop"], index["step"])) == n_rows
        and (index["name"] or ids != range(n_rows))
    ]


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


def _fields(table: Any, index_names: list[Any], request: Request) -> list[Field]:
    from pyarrow import types

    fields = []
    for name, column in zip(table.schema.names, table.columns, strict=True):
        column.validate(full=True)
        is_number = _is_number(column.type)
        # With gaps, NumPy would round long ids.
        if is_number and not (column.null_count and request.keeps_text(name)):
            values = column.to_numpy(zero_copy_only=False)
        elif (vectors := _vectors(column)) is not None:
            values = vectors
        elif types.is_map(column.type):
            values = [None if pairs is None else dict(pairs) for pairs in column.to_pylist()]
        else:
            values = column.to_pylist()
        fields.append(Field(name, values, types.is_dictionary(column.type), name in index_names))
    return fields


def _is_number(kind: Any) -> bool:
    from pyarrow import types

    return bool(types.is_integer(kind) or types.is_floating(kind))


def _vectors(column: Any) -> np.ndarray | None:
    """Lists of numbers of one length, such as embeddings, without a Python object for each."""
    if not hasattr(column, "value_lengths") or column.null_count or not len(column):
        return None
    lengths = column.value_lengths().to_numpy()
    if not _is_number(column.type.field(0).type) or not 0 < lengths.min() == lengths.max():
        return None
    return np.asarray(column.flatten().to_numpy(zero_copy_only=False)).reshape(len(column), -1)


def _joined(parts: tuple[Field, ...]) -> Field:
    first, pieces = parts[0], [part.values for part in parts]
    if len(parts) == 1:
        return first
    shapes = {piece.shape[1:] if isinstance(piece, np.ndarray) else None for piece in pieces}
    if len(shapes) == 1 and None not in shapes:
        values: Any = np.concatenate(pieces)
    else:
        lists = (piece.tolist() if isinstance(piece, np.ndarray) else piece for piece in pieces)
        values = [value for piece in lists for value in piece]
    return Field(first.name, values, first.is_category, first.is_index)
