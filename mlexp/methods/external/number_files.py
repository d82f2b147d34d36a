"""Reads a table of numbers as MATLAB, R or NumPy writes it."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.errors import DataError, shown
from mlexp.io import limits
from mlexp.io.cells import MISSING_NUMBER, decimal_marks, is_number, number, plain_result
from mlexp.io.compression import bare, read_bytes
from mlexp.io.delimited import Record, find_separator, records
from mlexp.io.matfile import read_variables
from mlexp.io.text import decode

SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def read_table(path: Path) -> tuple[FloatArray, list[str]]:
    """The numbers in a .mat or text file, and the column names if it has any."""
    content = read_bytes(path)
    if bare(path).suffix.lower() == ".mat":
        return _only_matrix(path, content), []
    names, rows = _split_header(path, _rows(path, decode(path, content)))
    return _numbers(path, rows), names


def _only_matrix(path: Path, content: bytes) -> FloatArray:
    from scipy import sparse

    # A struct is listed beside its fields.
    values = [value for value in read_variables(path, content).values() if not value.dtype.names]
    if len(values) == 1 and values[0].dtype.kind != "c":
        value = values[0]
        if sparse.issparse(value):
            limits.check_shape(path, *value.shape)
            value = value.toarray()
        with suppress(TypeError, ValueError):
            return np.array(value, dtype=np.float64)
    raise DataError(f"{path} must hold one numeric variable. Write it with save(file, 'name').")


def _rows(path: Path, text: str) -> list[Record]:
    """The rows, without comments, trailing empty cells or leading empty columns."""
    text = "\n".join("" if _is_comment(line) else line.rstrip() for line in text.split("\n"))
    # pandas writes a missing value in a single column as "". Skipping it would shift a ranking.
    text = re.sub(r'(?m)^""$', "NaN", text)
    found = records(path, text, find_separator(path, text) or " ")
    rows = [row for row in found if any(cell.strip(" \t,;") for cell in row.cells)]
    if not rows:
        raise DataError(f"{path} is empty.")
    start = min(next(n for n, cell in enumerate(row.cells) if cell.strip()) for row in rows)
    return [Record(row.line, row.cells[start : row.width]) for row in rows]


def _split_header(path: Path, rows: list[Record]) -> tuple[list[str], list[Record]]:
    names = rows[0].cells
    has_header = len(rows) > 1 and not all(is_number(cell) or _is_missing(cell) for cell in names)
    rows = rows[has_header:]
    for row in rows:
        if len(row.cells) != len(rows[0].cells):
            raise DataError(
                f"{path}:{row.line}: the rows have different lengths: {len(row.cells)} here, "
                f"and {len(rows[0].cells)} on line {rows[0].line}."
            )
    if not has_header:
        return [], rows
    # R and pandas put row names first, under an empty heading or none.
    if names[0] == "" or len(names) == len(rows[0].cells) - 1:
        if names[0] and len({row.cells[0] for row in rows}) < len(rows):
            raise DataError(
                f"{path}:{rows[0].line}: the row has one cell more than the header, and the first "
                "cells repeat, so they are not row names. Write decimals with a point."
            )
        return names[names[0] == "" :], [Record(row.line, row.cells[1:]) for row in rows]
    return names, rows


def _numbers(path: Path, rows: list[Record]) -> FloatArray:
    cells = [cell for row in rows for cell in row.cells]
    marks = decimal_marks(set(cells)) if any("," in cell for cell in cells) else set()

    def value(line: int, cell: str) -> float:
        if "," not in marks and (plain := number(cell)) is not None:
            return plain
        if not is_number(cell):
            raise DataError(f"{path}:{line}: holds {shown(cell)}, which is not a number.")
        try:
            return float(plain_result(cell, marks))
        except ValueError as error:
            raise DataError(f"{path}:{line}: holds {shown(cell)}, {error}") from None

    return np.array([[value(row.line, cell) for cell in row.cells] for row in rows])


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not _is_missing(re.split(r"[\s,;]", line)[0])


def _is_missing(cell: str) -> bool:
    """A missing-value marker. Skipping one as a heading or a comment would shift a ranking."""
    word = cell.strip().casefold()
    return bool(word and word in MISSING_NUMBER) or bool(SPREADSHEET_ERROR.match(cell))
