"""Fits a table to a page: the type size, whether it is turned, and where it is divided.

Lengths are points in a document with 10-point type.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mlexp.report.formats.latex_text import Speller
from mlexp.report.table import Cell, Table

BOLD = 1.16
LONGEST_CELL = 130
"""A wider column wraps."""
LONGEST_HEADING = 20
"""A heading with more letters takes two lines."""


class Size(NamedTuple):
    command: str
    em: float
    line: float
    gap: float
    """On each side of a column."""


SIZES = (
    Size("small", 9.35, 11.5, 5),
    Size("footnotesize", 8.55, 10, 4),
    Size("scriptsize", 8, 8.5, 2.5),
)


class Layout(NamedTuple):
    size: Size
    width: float
    pages: list[list[Table]]
    """The panels of each float."""
    wraps: list[list[list[float]]]
    """For each column of those, the share of the line at which it wraps, or 0."""


def fitted(
    table: Table, spell: Speller, width: float, height: float, sizes: Sequence[Size] = SIZES
) -> Layout:
    """The fewest floats, then the fewest panels, then upright, then the largest type."""
    best: tuple[tuple[int, int], Layout] | None = None
    for layout in table.layouts():
        widest = _widest(layout, spell)
        for size in sizes:
            page = _Page(spell, size, width, height)
            widths = page.widths(layout, widest)
            panels = [layout] if layout.prose else layout.panels(width, widths)
            floats = page.floats(panels)
            cost = len(floats), len(panels)
            if best is None or cost < best[0]:
                wraps = [[page.wraps(panel) for panel in some] for some in floats]
                best = cost, Layout(size, sum(widths), floats, wraps)
            if cost == (1, 1):
                return best[1]
    assert best is not None
    return best[1]


def heading_lines(cell: Cell, spell: Speller) -> list[Cell]:
    """A long heading, broken at the space nearest its middle that is not within a LaTeX name."""
    text = cell.text
    spaces = [at for at, letter in enumerate(text) if letter == " " and len(text) > LONGEST_HEADING]
    for at in sorted(spaces, key=lambda at: abs(2 * at - len(text))):
        if f"{spell(text[:at])} {spell(text[at + 1 :])}" == spell(text):
            return [Cell(text[:at]), cell._replace(text=text[at + 1 :])]
    return [cell]


def _widest(table: Table, spell: Speller) -> list[float]:
    """Each column's width in ems."""
    return [
        max(_ems(cell, spell) for cell in (*heading_lines(head, spell), *cells))
        for head, *cells in zip(*table.rows, strict=True)
    ]


def _ems(cell: Cell, spell: Speller) -> float:
    figure = spell.ems(cell.figure) + 0.4 * (cell.numeric and cell.text.startswith("-"))
    return figure * (BOLD if cell.mark == "best" else 1) + spell.ems(cell.flags + cell.tail)


class _Page(NamedTuple):
    spell: Speller
    size: Size
    width: float
    height: float

    def widths(self, table: Table, ems: Sequence[float]) -> list[float]:
        gaps = 2 * self.size.gap
        widths = [min(em * self.size.em, LONGEST_CELL) + gaps for em in ems]
        if table.prose:
            widths[-1] = self.width - sum(widths[:-1])
        return widths

    def wraps(self, table: Table) -> list[float]:
        ems = _widest(table, self.spell)
        rooms = [width - 2 * self.size.gap for width in self.widths(table, ems)]
        pairs = zip(ems, rooms, strict=True)
        return [room / self.width if em * self.size.em > room + 0.01 else 0 for em, room in pairs]

    def floats(self, panels: Sequence[Table]) -> list[list[Table]]:
        floats: list[list[Table]] = []
        free = 0.0
        for part, height in (part for panel in panels for part in self._parts(panel)):
            if height > free:
                floats.append([])
                free = self.height
            floats[-1].append(part)
            free -= height
        return floats

    def _parts(self, table: Table) -> Iterator[tuple[Table, float]]:
        """A panel cut to the height of a page, with the height of each part."""
        wraps = [(column, share) for column, share in enumerate(self.wraps(table)) if share]

        def height(row: Sequence[Cell]) -> float:
            lines = (_ems(row[c], self.spell) * self.size.em / (s * self.width) for c, s in wraps)
            return self.size.line * math.ceil(max([1, *lines]))

        frame = sum(map(height, [table.header, *table.footer])) + 2.5 * self.size.line
        rows: list[Sequence[Cell]] = []
        used = frame
        for row in table.body:
            if rows and used + height(row) > self.height:
                yield replace(table, body=rows, footer=()), used
                rows, used = [], frame
            rows.append(row)
            used += height(row)
        yield replace(table, body=rows), used
