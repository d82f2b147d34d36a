"""Tables as plain text, Markdown and CSV."""

import io
import re
import textwrap
import unicodedata
from collections.abc import Sequence

from tabulate import SEPARATING_LINE, tabulate

from mlexp.io import spreadsheets
from mlexp.report.table import Cell, Table, one_line

LINE_WIDTH = 100
PANEL_WIDTH = 150
TEXT_MARKS = {"best": "*", "second": "+", "": ""}
MARKDOWN_MARKS = {"best": "**{}**", "second": "<ins>{}</ins>", "": "{}"}
MARKDOWN_SPECIALS = re.compile(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])|:(?=\w+:)")
MARKDOWN_BLOCK_START = re.compile(r"^(\d*)([#+=.)-])")
FILLER = "\u200b"


def as_text(table: Table) -> str:
    grids = "\n\n".join(map(_text_grid, table.panels(PANEL_WIDTH)))
    notes = [wrapped(note) for note in table.legend("* best", "+ second best")]
    return "\n".join([wrapped(table.heading), "", grids, *([""] if notes else []), *notes]) + "\n"


def wrapped(text: str, width: int = LINE_WIDTH, indent: str = "") -> str:
    return textwrap.fill(
        one_line(text),
        width,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _text_grid(table: Table) -> str:
    def text(cell: Cell, column: int) -> str:
        if table.prose and column == len(table.header) - 1:
            return wrapped(cell.text, LINE_WIDTH - sum(table.widths[:-1]) - 4 * column, "  ")
        return one_line(cell.figure + cell.flags + TEXT_MARKS[cell.mark] + cell.tail)

    header, *rows = ([text(cell, i) for i, cell in enumerate(row)] for row in table.rows)
    body, footer = rows[: len(table.body)], rows[len(table.body) :]
    return _tabulated(header, [*body, *([SEPARATING_LINE] if footer else []), *footer], "simple")


def _tabulated(header: Sequence[str], rows: Sequence[Sequence[str]], style: str) -> str:
    def widened(row: Sequence[str]) -> Sequence[str]:
        # Without wcwidth, tabulate takes a Chinese character for one column wide.
        return row if row is SEPARATING_LINE else ["".join(map(_filled, text)) for text in row]

    grid = tabulate(list(map(widened, rows)), widened(header), style, disable_numparse=True)
    return grid.replace(FILLER, "")


def _filled(letter: str) -> str:
    return letter + FILLER if unicodedata.east_asian_width(letter) in "WF" else letter


def as_markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        figure = MARKDOWN_MARKS[cell.mark].format(_escaped(cell.figure))
        return figure + cell.flags + _escaped(cell.tail)

    header, *rows = ([text(cell) for cell in row] for row in table.rows)
    heading = f"**{_escaped(table.title).strip()}.** {_escaped(table.caption)}"
    notes = map(markdown_paragraph, table.legend())
    return "\n\n".join([heading, _tabulated(header, rows, "pipe"), *notes]) + "\n"


def markdown_paragraph(text: str) -> str:
    return MARKDOWN_BLOCK_START.sub(r"\1\\\2", _escaped(text), count=1)


def _escaped(text: str) -> str:
    return MARKDOWN_SPECIALS.sub(r"\\\g<0>", one_line(text))


def as_csv(table: Table) -> str:
    """The caption and the notes follow the rows, each on a line that starts with `#`."""

    def text(cell: Cell) -> str:
        return cell.text if cell.numeric else spreadsheets.as_text(one_line(cell.text))

    out = io.StringIO()
    writer = spreadsheets.csv_writer(out)
    writer.writerows([text(cell) for cell in row] for row in table.for_spreadsheet())
    writer.writerows([f"# {one_line(line)}"] for line in (table.heading, *table.notes))
    return out.getvalue()
