"""Reads a table of numbers as MATLAB, R or NumPy writes it."""

import csv
import re
from pathlib import Path

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.errors import DataError
from mlexp.io.cells import MISSING_NUMBER

SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def read_table(path: Path) -> tuple[FloatArray, list[str]]:
    """The numbers in a .mat or text file, and the column names if it has any."""
    try:
        return (_read_mat(path), []) if path.suffix.lower() == ".mat" else _read_text(path)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from None


def _read_mat(path: Path) -> FloatArray:
    from scipy import io, sparse

    try:
        variables = {key: value for key, value in io.loadmat(path).items() if key[0] != "_"}
        (value,) = variables.values()
        return np.array(value.toarray() if sparse.issparse(value) else value, dtype=np.float64)
    except Exception:  # SciPy has no one exception for a damaged file.
        raise DataError(
            f"{path} must hold one numeric variable. Write it with save(file, 'name', '-v7')."
        ) from None


def _read_text(path: Path) -> tuple[FloatArray, list[str]]:
    content = path.read_bytes()
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    lines = content.decode(encoding, errors="replace").splitlines()
    lines = [line for line in lines if line.strip(" \t,;") and not _is_comment(line)]
    if not lines:
        raise DataError(f"{path} is empty.")
    # A comma comes last, since it may be a decimal one; a tab after it is only spacing.
    sample = lines[-1].strip().replace(",\t", ",")
    separator = next((mark for mark in ";\t," if mark in sample), " ")
    try:
        lines = [line.strip(" ").rstrip(separator) for line in lines]
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise DataError(f"{path} is not a table of numbers: {error}.") from None
    has_names = not all(_is_number(cell) or _marks_a_gap(cell) for cell in rows[0])
    names = rows.pop(0) if has_names and len(rows) > 1 else []
    # R and pandas put row names first, under an empty heading or none.
    if names and (names[0] == "" or len(names) == len(rows[0]) - 1):
        names, rows = names[names[0] == "" :], [row[1:] for row in rows]
    if len({len(row) for row in rows}) > 1:
        raise DataError(f"{path} has rows of different lengths.")
    for number, row in enumerate(rows, start=1):
        if (text := next((cell for cell in row if not _is_number(cell)), None)) is not None:
            raise DataError(f"{path}: row {number} holds {text[:40]!r}, which is not a number.")
    return np.array([[float(cell.replace(",", ".")) for cell in row] for row in rows]), names


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not _marks_a_gap(re.split(r"[\s,;]", line)[0])


def _marks_a_gap(cell: str) -> bool:
    """Taken for a heading or a comment, such a mark would shift a ranking."""
    word = cell.strip().casefold()
    return bool(word and word in MISSING_NUMBER) or bool(SPREADSHEET_ERROR.match(cell))


def _is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True
