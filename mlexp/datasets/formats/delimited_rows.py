"""Gathers a table's cells: plain numbers in bulk, and the other columns as text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.datasets.formats.delimited_cells import without_bytes_marks
from mlexp.datasets.formats.delimited_layout import Layout
from mlexp.datasets.formats.numbers import DenseRows, compiled_rows, is_large, number_rows
from mlexp.errors import DataError, note, shown
from mlexp.io import limits
from mlexp.io.cells import is_number
from mlexp.io.delimited import Record
from mlexp.io.text_file import Block

CELLS_PER_BLOCK = 1 << 16
FEWEST_ROWS_PER_BLOCK = 32

_TOTAL = re.compile(r"(?:grand )?totals?:?|sum(?:me)?:?|mean|average|gesamt|合计|总计", re.I)
_END_OF_CELL = "\0"


class Cells:
    """The cells of some files that have the same columns.

    `numbers` holds every column that is not in `texts`. There, each is one joined string, to
    save memory.
    """

    def __init__(self, layouts: list[Layout], as_text: Collection[int]) -> None:
        self._layouts = layouts
        self.width = len(layouts[0].names)
        self.numbers = np.empty((0, self.width))
        self.lines: list[IndexArray] = []
        self.texts: dict[int, str] = {}
        unread: Iterable[int] = range(self.width)
        with suppress(ValueError):
            unread = self._read_numbers(as_text)
        self.gather(unread)

    def __getitem__(self, index: int) -> list[str]:
        return without_bytes_marks(self.texts[index].split(_END_OF_CELL))

    def is_empty(self, index: int) -> bool:
        return index in self.texts and not self.texts[index].replace(_END_OF_CELL, "").strip()

    def gather(self, indices: Iterable[int]) -> None:
        """Go through the files again, for the text of these columns."""
        pieces: dict[int, list[str]] = {index: [] for index in indices if index not in self.texts}
        if not pieces:
            return
        lines = []
        for layout in self._layouts:
            numbers: list[int] = []
            for block in row_blocks(layout):
                numbers += [record.line for record in block]
                limits.check_shape(layout.path, len(numbers), self.width)
                for index, piece in pieces.items():
                    piece.append(_END_OF_CELL.join([record.cells[index] for record in block]))
            lines.append(np.array(numbers))
        self.texts |= {index: _END_OF_CELL.join(pieces.pop(index)) for index in list(pieces)}
        if not self.lines or not all(map(np.array_equal, lines, self.lines)):
            # A row of totals or a second header was among the rows that were read in bulk.
            self.lines, self.numbers = lines, np.zeros((sum(map(len, lines)), self.width))
            self.gather(range(self.width))

    def _read_numbers(self, as_text: Collection[int]) -> list[int]:
        """Returns the columns that hold more than numbers. Raises ValueError at unusual rows."""
        texts = [layout.text for layout in self._layouts if layout.text]
        if len(texts) < len(self._layouts):
            raise ValueError("not plain text")
        dense, unread, lines = DenseRows(texts, self.width), np.zeros(self.width, bool), []
        pieces: dict[int, list[str]] = {}
        has_bare_row = False
        for layout, text in zip(self._layouts, texts, strict=True):
            numbers = []
            for block in text.blocks(layout.first_line):
                if is_large(texts):
                    parsed = compiled_rows(block, layout.separator, dense.free, allows_empty=True)
                    rows, block_lines = parsed.rows, parsed.lines
                    unread |= parsed.unread
                    # With no number in it, a row may be blank, as `"",""` is.
                    has_bare_row |= bool(unread.any() and np.isnan(rows).all(axis=1).any())
                    if not len(dense.filled):  # columns that start as text need no second pass
                        pieces = {
                            index: [] for index in {*as_text, *np.flatnonzero(unread).tolist()}
                        }
                    for index, piece in pieces.items() if len(rows) else ():
                        piece.append(_END_OF_CELL.join(_unquoted(parsed.texts(index), layout)))
                else:
                    rows, block_lines = self._plain_rows(block, layout.separator)
                dense.add(rows)
                numbers.append(block_lines)
            lines.append(np.concatenate(numbers))
        self.numbers, self.lines = dense.filled, lines
        joined = {index: _END_OF_CELL.join(pieces.pop(index)) for index in list(pieces)}
        if not (has_bare_row or any(map(self._may_hold_remarks, joined, joined.values()))):
            self.texts = joined
        return np.flatnonzero(unread).tolist()

    def _may_hold_remarks(self, index: int, joined: str) -> bool:
        """Whether a cell may belong to a second header or a row of totals."""
        heading = "".join(_headings([self._layouts[0].names[index]]))
        words = _headings(list(set(joined.split(_END_OF_CELL))))
        return heading in words or any(map(_TOTAL.fullmatch, words))

    def _plain_rows(self, block: Block, separator: str) -> tuple[FloatArray, IndexArray]:
        kept = {number: line for number, line in enumerate(block.lines, block.first) if line}
        rows = number_rows(list(kept.values()), self.width, separator.strip(" ") or None)
        return rows, np.array(list(kept), dtype=np.int64)


def _unquoted(cells: list[str], layout: Layout) -> list[str]:
    parse = partial(csv.reader, delimiter=layout.separator)
    return [next(parse([cell]))[0] if cell.startswith('"') else cell for cell in cells]


def row_blocks(layout: Layout) -> Iterator[list[Record]]:
    rows, count = _rows(layout), FEWEST_ROWS_PER_BLOCK + CELLS_PER_BLOCK // len(layout.names)
    return iter(lambda: list(islice(rows, count)), [])


def _rows(layout: Layout) -> Iterator[Record]:
    width, held = len(layout.names), None

    def checked(record: Record) -> Record:
        if len(record.cells) != width and (len(record.cells) < width or record.width > width):
            raise DataError(
                f"{layout.path}:{record.line}: the row has {len(record.cells)} cells, but the "
                f"table has {width} columns. Mend or remove the row, which starts "
                f"{shown(record.cells[0])}; a cell that holds {layout.separator!r} needs quotes."
            )
        return record

    for record in _without_headers(layout):
        if held:
            yield checked(held)
        held = record
    if held is None:
        raise DataError(f"{layout.path}: has a header but no rows, so the dataset is empty.")
    word = next(filter(None, map(str.strip, held.cells)))
    if _TOTAL.fullmatch(word) and held.line > layout.first_line and _occurs_once(layout, word):
        note(f"{layout.path}:{held.line}: skipped as a row of totals ({shown(word)}).")
    else:
        yield checked(held)


def _occurs_once(layout: Layout, word: str) -> bool:
    return sum(" ".join(record.cells).count(word) for record in layout.records()) == 1


def _without_headers(layout: Layout) -> Iterator[Record]:
    """The rows of data. Files that were joined end to end repeat their header among them."""
    headings = _headings(layout.names) if not all(map(is_number, _headings(layout.names))) else []
    known, telling = set(headings), layout.names.index(next(filter(None, layout.names), ""))
    repeats = 0
    for record in layout.records():
        if record.line < layout.first_line:
            continue
        cell = "".join(_headings(record.cells[telling : telling + 1]))
        if cell not in known or len(known) < 2 or set(found := _headings(record.cells)) != known:
            yield record
        elif found != headings:
            raise DataError(
                f"{layout.path}:{record.line}: repeats the header, with the columns in another "
                "order. Put the columns of the joined files in one order."
            )
        elif (repeats := repeats + 1) == 1:
            note(f"{layout.path}:{record.line}: skipped, as is any other repeat of the header.")


def _headings(cells: list[str]) -> list[str]:
    return [heading for cell in cells if (heading := cell.strip('\ufeff" \t').casefold())]
