"""A table as content, which every format renders in its own way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

BREAKS_AND_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
STEPS = 100


class Cell(NamedTuple):
    text: str
    mark: Literal["", "best", "second"] = ""
    numeric: bool = False
    """Whether a spreadsheet should hold the text as a number. Never true of a name."""
    std: str = ""
    aside: str = ""
    """Shown in brackets after the figure."""
    flags: str = ""
    """Footnote signs."""
    sign: str = ""
    """The outcome of a test against the control."""

    @property
    def figure(self) -> str:
        """The part that a mark applies to."""
        return f"{self.text}±{self.std}" if self.std else self.text

    @property
    def tail(self) -> str:
        return self.sign + (f" ({self.aside})" if self.aside else "")


@dataclass(frozen=True)
class Table:
    name: str
    """The stem of its files, once `Contents` has made it safe and distinct."""
    title: str
    caption: str
    header: Sequence[Cell]
    body: Sequence[Sequence[Cell]]
    footer: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    stubs: int = 1
    """How many columns on the left say what a row is."""
    prose: bool = False
    """Whether the last column holds sentences, which may wrap."""
    subject: str = ""
    """How a paper's caption opens, if not with the title."""
    across: str = ""
    """What the columns are, if the table still reads well when it is turned."""

    @property
    def rows(self) -> list[Sequence[Cell]]:
        return [self.header, *self.body, *self.footer]

    @property
    def heading(self) -> str:
        return f"{self.title}. {self.caption}".strip()

    @property
    def paper_caption(self) -> str:
        return f"{self.subject or self.title}. {self.caption}".strip()

    @property
    def has_signs(self) -> bool:
        return any(cell.sign for row in self.body for cell in row)

    @property
    def widths(self) -> list[int]:
        """Of each column, in characters."""
        columns = zip(*self.rows, strict=True)
        return [max(len(c.figure + c.tail + c.flags) for c in column) for column in columns]

    def legend(
        self, best: str = "Bold: best", second: str = "underlined: second best"
    ) -> list[str]:
        """The notes, led by what a format's marks mean."""
        marks = {cell.mark for row in self.rows for cell in row}
        meanings = [text for mark, text in (("best", best), ("second", second)) if mark in marks]
        return [f"{', '.join(meanings)}.", *self.notes] if meanings else list(self.notes)

    def panels(self, width: float, widths: Sequence[float] = ()) -> list["Table"]:
        """Divide the columns evenly into tables about that wide, each with the row names.

        The unit is that of the columns' `widths`, by default a character.
        """
        widths = widths or [column + 2 for column in self.widths]
        room = max(width - sum(widths[: self.stubs]), width / 4)

        def packed(limit: float) -> list[list[int]]:
            groups: list[list[int]] = [[]]
            for column in range(self.stubs, len(widths)):
                if groups[-1] and sum(widths[i] for i in (*groups[-1], column)) > limit:
                    groups.append([])
                groups[-1].append(column)
            return groups

        count = len(packed(room))
        if count == 1:
            return [self]
        limits = (room * (step / STEPS) for step in range(1, STEPS + 1))
        evenest = next(groups for limit in limits if len(groups := packed(limit)) == count)
        return [self._columns([*range(self.stubs), *group]) for group in evenest]

    def fewest_panels(self, width: int) -> list["Table"]:
        """The panels of the table as it is, or turned if that at least halves their number."""
        upright, *turned = (layout.panels(width) for layout in self.layouts())
        return turned[0] if turned and 2 * len(turned[0]) <= len(upright) else upright

    def layouts(self) -> list["Table"]:
        """The table, and if it can be turned, the table with its rows as columns."""
        if not self.across:
            return [self]
        header, *body = map(list, zip(*self.rows, strict=True))
        return [self, replace(self, header=[Cell(self.across), *header[1:]], body=body, footer=())]

    def for_spreadsheet(self) -> list[list[Cell]]:
        """The rows, with standard deviations, signs and asides in columns of their own."""
        return [list(row) for row in zip(*self._spreadsheet_columns(), strict=True)]

    def _spreadsheet_columns(self) -> Iterator[list[Cell]]:
        for head, *cells in zip(*self.rows, strict=True):
            yield [head, *cells]
            if any(cell.std for cell in cells):
                yield [Cell(f"{head.text} std"), *(Cell(c.std, numeric=bool(c.std)) for c in cells)]
            details = [f"{cell.sign} {cell.aside}".strip() for cell in cells]
            if any(details):
                yield names(f"{head.text} detail", *details)

    def _columns(self, kept: Sequence[int]) -> "Table":
        header, *rest = ([row[column] for column in kept] for row in self.rows)
        return replace(
            self, header=header, body=rest[: len(self.body)], footer=rest[len(self.body) :]
        )


def one_line(text: str) -> str:
    """A line break in a name would break a row, and Word and Excel refuse control characters."""
    return BREAKS_AND_CONTROLS.sub(" ", text)


def names(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def number(value: float, digits: int, *, signed: bool = False) -> Cell:
    if value != value:
        return Cell("–")
    return Cell(f"{value:{'+' if signed else ''}z.{digits}f}", numeric=True)
