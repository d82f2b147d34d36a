"""A file's rows a block at a time, with or without labels, for prediction."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlexp.datasets.formats import (
    arff,
    delimited_blocks,
    excel,
    fasttext,
    json_rows,
    libsvm,
    parquet,
)
from mlexp.datasets.formats.delimited_layout import text_layout
from mlexp.datasets.formats.detect import binary_format, text_format
from mlexp.datasets.formats.request import Request
from mlexp.datasets.labels.naming import loosely, wanted_by
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError
from mlexp.io.compression import bare
from mlexp.io.text_file import TextFile


def read_blocks(
    path: Path,
    as_text: Sequence[str] = (),
    numeric: Sequence[str] = (),
    *,
    label_count: int = 0,
    **habits: Any,
) -> Iterator[RawTable]:
    """Every column of the file, in tables whose codes for text hold within each table alone.

    Where a format declares no types, `as_text` columns keep their cells as written, and `numeric`
    ones must hold numbers. Names such as `feature12` among them give the width of a file without
    names. `label_count` is `labels` as a count, which places the labels of a table with no header.
    `habits` are the training file's.

    MATLAB, NumPy and Excel files, one JSON value, and text that is not UTF-8 are read whole.
    """
    wanted = wanted_by(label_count) if label_count else None
    request = Request(wanted, tuple(as_text), tuple(numeric), "features", **habits)
    is_empty = True
    try:
        for table in _blocks(path, request):
            is_empty = False
            yield table
    except MemoryError:
        raise DataError(f"{path}: does not fit in memory. Save it as CSV in UTF-8.") from None
    if is_empty:
        raise DataError(f"{path}: has no rows.")


def _blocks(path: Path, request: Request) -> Iterator[RawTable]:
    kind = binary_format(path)
    if kind == "Parquet":
        return parquet.blocks(path, request)
    if kind == "Excel":
        layouts = excel.layouts(path, request)
        return (table for one in layouts for table in delimited_blocks.blocks(one, request))
    if kind != "text":
        return iter([_matrices(path, kind, request)])
    text = TextFile(path, request.encoding, in_blocks=True)
    kind = text_format(text, has_labels_named=not _is_text_alone(request))
    if kind == "ARFF":
        return arff.blocks(text, request)
    if kind == "JSON":
        return json_rows.blocks(text, request)
    if kind == "LIBSVM":
        return libsvm.blocks(text, request)
    headings = re.split(r"[\t,;|]", text.head.lstrip().partition("\n")[0].replace('"', ""))
    is_headed = bare(path).suffix.lower() in (".csv", ".tsv") or "text" in map(loosely, headings)
    if kind == "fastText" or (_is_text_alone(request) and not is_headed):
        return fasttext.blocks(text, request)
    return delimited_blocks.blocks(text_layout(text, request), request)


def _is_text_alone(request: Request) -> bool:
    return {fasttext.TEXT} <= set(request.names) <= {fasttext.TEXT, fasttext.TAGS}


def _matrices(path: Path, kind: str, request: Request) -> RawTable:
    from mlexp.datasets.formats import arrays

    read = arrays.read_matlab if kind == "MATLAB" else arrays.read_numpy
    try:
        table, labels = read([path], replace(request, wanted=None, holds="both"))
    except DataError:  # no sound labels are in it
        table, labels = read([path], request)
        if request.highest("column"):
            shift = max(0, request.wanted.count if request.wanted else 0)
            shift *= len(table.columns) < request.highest("column")
            columns = [
                replace(column, name=f"column{number}")
                for number, column in enumerate(table.columns, 1 + shift)
            ]
            table = replace(table, columns=columns)
    width, expected = len(table.columns) - len(labels), request.highest("feature")
    if expected and width != expected:
        raise DataError(
            f"{path}: has {width} features, but {expected} are needed, with one instance per row."
        )
    return table
