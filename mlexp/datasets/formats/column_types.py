"""Gives a table's columns of text their types, and says what was assumed."""

import re
from collections.abc import Callable, Collection, Iterable

from mlexp.datasets.formats.delimited_cells import as_declared, as_feature, as_text, column_marks
from mlexp.datasets.raw_table import Column, RawTable
from mlexp.errors import listed, note, shown
from mlexp.io.cells import near_twins

COMMA_IN_A_NUMBER = re.compile(r"\d,\d")


def file_marks(columns: Iterable[list[str]]) -> set[str]:
    """The decimal marks that some columns prove."""
    return {mark for cells in columns for mark in column_marks(set(cells))}


def type_columns(
    table: RawTable,
    indices: Iterable[int],
    texts_of: Callable[[int], list[str]],
    verbatim: Collection[int],
    marks: set[str],
) -> None:
    """Fill in these columns and their cells. The `verbatim` ones stay text, as do ids."""
    if "," in marks:
        table.habits["decimal_comma"] = True
        note(f"{table.paths[0]}: a comma in a number is read as its decimal mark.")
    guessed = []
    for index in indices:
        column, texts = table.columns[index], texts_of(index)
        if index in verbatim:
            column, values = as_text(column.name, texts)
        elif column.kind == "id":
            column, values = as_text(column.name, texts, "id")
        elif column.values and (codes := as_declared(column, texts)) is not None:
            values = codes
        else:
            column, values = as_feature(column.name, texts, marks, table.place)
            if column.kind == "nominal":
                guessed.append(index)
        table.columns[index], table.cells[:, index] = column, values
    nominal = [table.columns[index] for index in guessed if not table.is_id(index)]
    if nominal:
        note(f"{table.paths[0]}: read as nominal: {listed([column.name for column in nominal])}.")
    for column in nominal:
        note_twins(table, column)


def note_twins(table: RawTable, column: Column) -> None:
    if twins := near_twins(column.values):
        note(
            f"{table.paths[0]}: {shown(column.name)} has values that look alike, and are kept "
            f"apart: {listed(twins)}."
        )
