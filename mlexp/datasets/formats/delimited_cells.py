"""Infers the type of a CSV column: numbers in any local spelling, categories, dates or text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.datasets.raw_table import ID_NAME, Column
from mlexp.errors import DataError, shown
from mlexp.io.cells import (
    MISSING,
    MISSING_NUMBER,
    choose_reading,
    decimal_marks,
    gaps_among,
    one_spelling,
    readings,
    tidy,
    truth,
)

MOST_CATEGORIES = 20
"""A column is free text if its distinct values exceed both this and half of its rows."""

Kind = Literal["string", "date", "id"]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}|\d{{4}}年\d+月\d+日"
    rf"|\d{{1,2}}[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}},? \d{{4}})(?:[t ]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)
_BYTES = re.compile(r"b'[^']*'")
_WITH_UNIT = re.compile(r"[-+]?[0-9][0-9.,]*+ ?([^\d\s.,_-][^\d]{0,8})")


def column_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that a column proves. The points in a date prove nothing."""
    marked = (cell for cell in cells if "," in cell or "." in cell)
    return decimal_marks(cell for cell in marked if not _DATE.fullmatch(cell))


def as_text(name: str, cells: list[str], kind: Kind = "string") -> tuple[Column, FloatArray]:
    codes: dict[str, int] = {}
    code_of = {cell: codes.setdefault(cell.strip(), len(codes)) for cell in dict.fromkeys(cells)}
    return Column(name, kind, tuple(codes)), _coded(cells, code_of)


def without_bytes_marks(cells: list[str]) -> list[str]:
    """pandas saves the nominal values that SciPy read from an ARFF file as `b'mud'`."""
    if cells[0].startswith("b'") and all(map(_BYTES.fullmatch, set(cells))):
        return [cell[2:-1] for cell in cells]
    return cells


def as_declared(column: Column, cells: list[str]) -> FloatArray | None:
    """The codes, if every cell is missing or among the values that the heading lists."""
    code_of = {value.strip(): float(code) for code, value in enumerate(column.values)}
    code_of |= {value: float(code) for code, value in enumerate(column.values)}
    others = set(cells) - code_of.keys()
    if any(cell.strip().casefold() not in MISSING for cell in others):
        return None
    return _coded(cells, code_of | dict.fromkeys(others, np.nan))


def as_feature(
    name: str,
    cells: list[str],
    file_marks: set[str],
    place: Callable[[int], str],
    *,
    is_numeric: bool = False,
) -> tuple[Column, FloatArray]:
    """`file_marks` are the decimal marks that the whole file proves, if any is a comma."""
    if "," not in file_marks and "_" not in "".join(cells):
        with suppress(ValueError):
            return Column(name), np.array(cells, dtype=np.float64)

    counts = Counter(cells)
    known = [cell for cell in counts if cell.strip().casefold() not in MISSING_NUMBER]
    numbers = {cell: found for cell in known if (found := readings(cell))}
    if is_numeric:
        flags = (cell for cell in known if cell.strip().casefold() in ("true", "false"))
        numbers |= {cell: dict.fromkeys(".,", str(truth(cell))) for cell in flags}
    words = [cell for cell in known if cell not in numbers]

    def refuse(cell: str, fault: str) -> DataError:
        return DataError(f"{place(cells.index(cell))}: {shown(name)} holds {shown(cell)}{fault}")

    def most(among: Iterable[str]) -> bool:
        return 2 * sum(counts[cell] for cell in among) >= sum(counts[cell] for cell in known)

    if not words:
        value_of = dict.fromkeys(counts, np.nan)
        marks = {mark for found in numbers.values() if len(found) == 1 for mark in found}
        marks = marks or file_marks
        for cell, found in numbers.items():
            try:
                value_of[cell] = float(choose_reading(found, marks))
            except ValueError as error:
                raise refuse(cell, f", {error}") from None
        return Column(name), _coded(cells, value_of)
    if is_numeric:
        raise refuse(words[0], ", but must be a number. Leave the cell empty if it is missing.")
    if most(cell for cell in words if _DATE.fullmatch(cell.strip())):
        return as_text(name, cells, "date")
    if most(numbers) and not ID_NAME.fullmatch(name):
        raise refuse(
            words[0],
            " among numbers. Write a plain number, or leave the cell empty if it is missing. "
            "If the column is no number, name it under `nominal` or `ignore`.",
        )
    if 2 * len(known) > len(cells):
        units = Counter(unit[1] for cell in words if (unit := _WITH_UNIT.fullmatch(cell.strip())))
        if 2 * max(units.values(), default=0) > len(known):
            raise refuse(words[0], ", a number with a unit. Move the unit to the heading.")
        if len(known) > MOST_CATEGORIES:
            return as_text(name, cells, "id" if ID_NAME.fullmatch(name) else "string")
    return as_nominal(name, cells, counts)


def as_nominal(name: str, cells: list[str], distinct: Iterable[str]) -> tuple[Column, FloatArray]:
    gaps = gaps_among(distinct)
    value_of = {cell: tidy(cell) for cell in distinct if cell not in gaps}
    spelling = one_spelling(value_of.values())
    value_of = {cell: spelling[value] for cell, value in value_of.items()}
    values = sorted(set(value_of.values()), key=lambda value: (value.casefold(), value))
    position = {value: float(code) for code, value in enumerate(values)}
    code_of = {cell: position[value_of[cell]] if cell in value_of else np.nan for cell in distinct}
    return Column(name, "nominal", tuple(values)), _coded(cells, code_of)


def _coded(cells: list[str], code_of: dict[str, float] | dict[str, int]) -> FloatArray:
    return np.fromiter(map(code_of.__getitem__, cells), np.float64, len(cells))
