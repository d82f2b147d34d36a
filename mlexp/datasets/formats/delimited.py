"""CSV and TSV, as spreadsheets, pandas and R save them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from mlexp.datasets.formats.arff_syntax import nominal_values
from mlexp.datasets.formats.delimited_cells import (
    as_declared,
    as_feature,
    as_text,
    column_marks,
)
from mlexp.datasets.formats.delimited_layout import Layout, counts_up, find_layout
from mlexp.datasets.formats.numbers import NumberCodes, number_rows
from mlexp.datasets.labels import Wanted, label_columns
from mlexp.datasets.raw_table import Column, RawTable, check_same_names, stack
from mlexp.errors import DataError, note
from mlexp.io import limits
from mlexp.io.cells import is_number, near_twins, truth
from mlexp.io.delimited import Record, records
from mlexp.io.text import line_blocks, listed, shown

CELLS_PER_BLOCK = 1 << 20

_UNNAMED = re.compile(r"|Unnamed: \d+(?:\.\d+)?|\.\.\.\d+")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum(?:me)?:?|mean|average|gesamt|合计|总计", re.I)
_END_OF_CELL = "\0"


def read(paths: list[Path], texts: list[str], wanted: Wanted | None) -> tuple[RawTable, list[int]]:
    """The table, and the positions of its labels. A pair's columns are typed together."""
    named = wanted.possible_names if wanted else []
    layouts = [find_layout(path, text, named) for path, text in zip(paths, texts, strict=True)]
    check_same_names(paths, layouts[0].names, layouts[-1].names)
    limits.check_columns(paths[0], len(layouts[0].names))
    columns = list(map(_headed, layouts[0].names))

    table, cells = None, _Cells(layouts)
    with suppress(ValueError):
        table = _number_table(layouts, columns)
    if table is None:
        table = cells.read(columns)

    # Empty columns and row numbers are not counted by `labels`.
    unnamed = [index for index, column in enumerate(columns) if not column.name]
    empty = {index for index in unnamed if cells.is_empty(index)}
    row_numbers = {0} if 0 in unnamed and _numbers_rows(table, cells, layouts[0]) else set()
    counted = [index for index in range(len(columns)) if index not in empty | row_numbers]
    chosen = label_columns(paths[0], [columns[index].name for index in counted], wanted)
    labels = [counted[position] for position in chosen]
    _check_header(layouts[0], labels)
    _name_the_unnamed(columns, counted, set(labels))
    if row_numbers:
        columns[0] = Column("(row numbers)", "id")
    table = replace(table, columns=columns)
    if cells.columns:
        _type_columns(table, cells, set(counted), set(labels))
    if not empty:
        return table, labels
    kept = [index for index in range(len(columns)) if index not in empty]
    position = {index: number for number, index in enumerate(kept)}
    table = replace(table, columns=[columns[i] for i in kept], cells=table.cells.take(kept, axis=1))
    return table, [position[index] for index in labels]


def _headed(heading: str) -> Column:
    """A heading such as `bed {mud,sand}` declares a nominal column and the order of its values."""
    if heading.endswith("}"):
        for brace in islice(re.finditer(r" \{", heading), 8):
            if values := nominal_values(heading[brace.end() :]):
                return Column(heading[: brace.start()], "nominal", values)
    return Column("" if _UNNAMED.fullmatch(heading) else heading)


def _number_table(layouts: list[Layout], columns: list[Column]) -> RawTable:
    """Raises ValueError unless every cell is a plain number."""
    codes = NumberCodes(columns)
    if not codes.usable:
        raise ValueError("a heading lists words")
    blocks, lines = [], []
    for layout in layouts:
        separator = None if layout.separator == " " else layout.separator
        numbers = []
        for first, block in line_blocks(layout.text):
            kept = [n for n, line in enumerate(block, first) if line and n >= layout.first_line]
            blocks.append(number_rows([block[n - first] for n in kept], len(columns), separator))
            codes.recode(np.arange(len(columns)), blocks[-1])
            numbers += kept
            limits.check_shape(layout.path, sum(map(len, blocks)), len(columns))
        lines.append(np.array(numbers))
    return RawTable(columns, stack(blocks), [layout.path for layout in layouts], lines)


class _Cells:
    """The files' cells as text. Each column is one joined string, to save memory."""

    def __init__(self, layouts: list[Layout]) -> None:
        self._layouts = layouts
        self.columns: list[str] = []

    def read(self, columns: list[Column]) -> RawTable:
        """Gather the cells, and return a table of zeros with their shape."""
        pieces: list[list[str]] = [[] for _ in columns]
        lines = []
        for layout in self._layouts:
            rows, numbers = _rows(layout), []
            while block := list(islice(rows, 1 + CELLS_PER_BLOCK // len(columns))):
                numbers += [record.line for record in block]
                limits.check_shape(layout.path, len(numbers), len(columns))
                by_column = zip(*(record.cells for record in block), strict=False)
                for piece, cells in zip(pieces, by_column, strict=False):
                    piece.append(_END_OF_CELL.join(cells))
            lines.append(np.array(numbers))
        self.columns = [_END_OF_CELL.join(piece) for piece in pieces]
        zeros = np.zeros((sum(map(len, lines)), len(columns)))
        return RawTable(columns, zeros, [layout.path for layout in self._layouts], lines)

    def __getitem__(self, index: int) -> list[str]:
        return self.columns[index].split(_END_OF_CELL)

    def is_empty(self, index: int) -> bool:
        return bool(self.columns) and not self.columns[index].replace(_END_OF_CELL, "").strip()


def _rows(layout: Layout) -> Iterator[Record]:
    width, held = len(layout.names), None

    def checked(record: Record) -> Record:
        if len(record.cells) < width or record.width > width:
            raise DataError(
                f"{layout.path}:{record.line}: the row has {len(record.cells)} cells, but the "
                f"table has {width} columns. Mend or remove the row, which starts "
                f"{shown(record.cells[0])}; a cell that holds {layout.separator!r} needs quotes."
            )
        return record

    for record in records(layout.path, layout.text, layout.separator):
        if record.line >= layout.first_line:
            if held:
                yield checked(held)
            held = record
    assert held is not None
    word = next(filter(None, map(str.strip, held.cells)))
    if _TOTAL.fullmatch(word) and layout.text.count(word) == 1 and held.line > layout.first_line:
        note(f"{layout.path}:{held.line}: skipped as a row of totals ({shown(word)}).")
    else:
        yield checked(held)


def _numbers_rows(table: RawTable, cells: _Cells, layout: Layout) -> bool:
    """Whether the unnamed first column is an index, as pandas and R write one."""
    first = cells[0] if cells.columns else [f"{cell:.17g}" for cell in table.cells[:, 0]]
    # A spreadsheet may have formatted 3 as 3.00.
    first = [re.sub(r"[.,]0+$", "", cell.strip()) for cell in first[: len(table.lines[0])]]
    if layout.header_line:
        is_index = all(cell.isdigit() or not is_number(cell) for cell in first)
        return is_index and 2 * len(set(first)) > len(first) and any(first)
    counts = ([str(start + row) for row in range(len(first))] for start in (0, 1))
    return len(first) >= 5 and first in counts


def _check_header(layout: Layout, labels: list[int]) -> None:
    """A first row of data with one mistyped cell looks like a header."""
    if not layout.header_line:
        note(f"{layout.path}: has no header, so line {layout.first_line} is read as data.")
    if 2 * sum(map(is_number, layout.names)) <= len(layout.names):
        return
    looks_like_labels = any(truth(layout.names[index]) in (-1, 0, 1) for index in labels)
    if looks_like_labels and not counts_up(layout.names):
        word = next((name for name in layout.names if not is_number(name)), "")
        raise DataError(
            f"{layout.path}:{layout.header_line}: cannot tell whether this is the header, or a row "
            f"with {shown(word)} among its numbers. Mend the row, or give the labels names."
        )
    note(f"{layout.path}: line {layout.header_line} is read as the header, though mostly numbers.")


def _name_the_unnamed(columns: list[Column], counted: list[int], labels: set[int]) -> None:
    numbers = {"label": count(1), "feature": count(1)}
    for index in counted:
        kind = "label" if index in labels else "feature"
        name = f"{kind}{next(numbers[kind])}"
        columns[index] = replace(columns[index], name=columns[index].name or name)


def _type_columns(table: RawTable, cells: _Cells, counted: set[int], labels: set[int]) -> None:
    """Fill the table's cells, and set each column's type."""
    features = sorted(counted - labels)
    marks: set[str] = set()
    if any(re.search(r"\d,\d", cells.columns[index]) for index in features):
        marks = marks.union(*(column_marks(set(cells[index])) for index in features))
    if "," in marks:
        note(f"{table.paths[0]}: a comma in a number is read as its decimal mark.")
    guessed = []
    for index in sorted(counted):
        column, texts = table.columns[index], cells[index]
        if index in labels:
            column, values = as_text(column.name, texts)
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
        if twins := near_twins(column.values):
            note(
                f"{table.paths[0]}: {shown(column.name)} has values that look alike, and are kept "
                f"apart: {listed(twins)}."
            )
