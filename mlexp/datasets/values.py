"""A column's cells as text, numbers or categories, whichever way its file declared it."""

import re
from collections.abc import Sequence

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError, shown
from mlexp.io.cells import (
    MISSING,
    MISSING_NUMBER,
    choose_reading,
    decimal_marks,
    gaps_among,
    number,
    one_spelling,
    readings,
    tidy,
    truth,
    written,
)


def texts_of(table: RawTable, index: int, missing: str = "") -> tuple[list[str], IndexArray]:
    """The texts that the column holds, and each row's place among them."""
    column = table.columns[index]
    distinct, codes = np.unique(table.column(index), return_inverse=True)

    def text(cell: float) -> str:
        if cell != cell:
            return missing
        return column.values[int(cell)].strip() if column.values else written(cell)

    return [text(cell) for cell in distinct.tolist()], codes


def without_point(text: str) -> str:
    """pandas and spreadsheets write 7 as 7.0 once a column has a gap or a format."""
    return match[1] if (match := re.fullmatch(r"(-?\d+)[.,]0{1,2}", text)) else text


def natural_order(name: str) -> list[tuple[int, str]]:
    """Sorts `2` before `10`."""
    pieces = re.split("([0-9]+)", name)
    return [(len(piece) if at % 2 else 0, piece) for at, piece in enumerate(pieces)]


def as_numbers(table: RawTable, index: int) -> FloatArray:
    if table.columns[index].kind == "numeric":
        return table.column(index)
    texts, codes = texts_of(table, index)
    marks, values = decimal_marks(texts), np.full(len(texts), np.nan)
    for code, text in enumerate(texts):
        try:
            if found := readings(text):
                values[code] = float(choose_reading(found, marks))
            elif text.casefold() in ("true", "false"):
                values[code] = truth(text)
            elif text.casefold() not in MISSING_NUMBER:
                raise ValueError("but is numeric. Write a number, or leave the cell empty.")
        except ValueError as error:
            place, name = table.first_place(codes == code), table.columns[index].name
            raise DataError(f"{place}: {shown(name)} holds {shown(text)}, {error}") from None
    return values[codes]


def as_categories(table: RawTable, index: int) -> tuple[tuple[str, ...], FloatArray]:
    """The column's values in sorted order, and each row's code."""
    texts, codes = texts_of(table, index)
    gaps = gaps_among(texts)
    values = [None if text in gaps else without_point(tidy(text)) for text in texts]
    spelling = one_spelling(value for value in values if value is not None)
    values, known = [value and spelling[value] for value in values], set(spelling.values())
    are_numbers = all(number(value) is not None for value in known)
    ordered = sorted(known, key=lambda v: (number(v) if are_numbers else v.casefold(), v))
    code_of: dict[str | None, float] = {value: code for code, value in enumerate(ordered)}
    return tuple(ordered), np.array([code_of.get(value, np.nan) for value in values], float)[codes]


def match_categories(
    table: RawTable, index: int, categories: Sequence[str]
) -> tuple[FloatArray, list[str]]:
    """Each row's code among `categories`, and the values that are not among them (NaN)."""
    exact = {tidy(value): code for code, value in enumerate(categories)}
    exact |= {value: code for code, value in enumerate(categories)}
    loose: dict[object, int | None] = {}
    for code, value in enumerate(categories):
        key = _meaning(value)
        loose[key] = None if key in loose else code
    texts, codes = texts_of(table, index)
    found, unseen = np.full(len(texts), np.nan), []
    for at, text in enumerate(texts):
        match = exact.get(text, exact.get(without_point(tidy(text))))
        if match is None and text.casefold() in MISSING:
            continue
        if match is None and (match := loose.get(_meaning(text))) is None:
            unseen.append(text)
        else:
            found[at] = match
    return found[codes], unseen


def _meaning(value: str) -> object:
    """The same for `7` and `007`, for `TRUE` and `1`, and for `Red` and `red`."""
    word = tidy(value).casefold()
    if word.isdecimal():
        return int(word) if len(word) < 100 else word
    if word in ("true", "false", "yes", "no"):
        return truth(word)
    return word if (plain := number(word)) is None else plain


def required_texts(table: RawTable, index: int, role: str) -> tuple[list[str], IndexArray]:
    """As `texts_of`, for a column that may have no gaps."""
    texts, codes = texts_of(table, index)
    gaps = np.isin(texts, list(gaps_among(texts)))[codes]
    if gaps.any():
        raise DataError(
            f"{table.first_place(gaps)}: {shown(table.columns[index].name)} is missing, "
            f"so the row has no {role}. Fill it in, or remove the row."
        )
    return [tidy(text) for text in texts], codes


def row_texts(table: RawTable, index: int) -> list[str]:
    texts, codes = texts_of(table, index)
    return [texts[code] for code in codes]
