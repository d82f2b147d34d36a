"""Finds the separator of delimited text and splits its rows. Header rules are the callers'."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from mlexp.errors import DataError
from mlexp.io import limits
from mlexp.io.cells import FALSE, TRUE, is_number

SEPARATORS = "\t;,|， "
SAMPLE_ROWS = 60
SAMPLE_CELLS = 200
"""This many cells at each end of a wide row are enough to tell what kind of row it is."""

_SEPARATOR_LINE = re.compile(r"\"?sep=([^\"\n])", re.IGNORECASE)
_LINE = re.compile(r"(?!\Z)(.*)\n?")
_DIGIT = re.compile(r"\b[0-9]")
_STRAY_QUOTE = re.compile(r'(?:^|\t)"(?!(?:[^"\t\n]|"")*+"(?:\t|$))', re.MULTILINE)


@dataclass(frozen=True)
class Record:
    line: int
    cells: list[str]
    blanks: int = 0
    """How many lines since the record before had nothing in them, not even a separator."""

    @property
    def width(self) -> int:
        """The number of cells up to the last non-empty one."""
        filled = (n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip())
        return next(filled, 0)

    @property
    def sample(self) -> dict[int, str]:
        """The non-empty cells near the row's two ends, by position."""
        positions = range(len(self.cells))
        ends = {*positions[:SAMPLE_CELLS], *positions[-SAMPLE_CELLS:]}
        return {n: cell for n in ends if (cell := self.cells[n].strip())}


def records(
    path: Path,
    text: str | Iterable[str],
    separator: str,
    *,
    checked: bool = True,
    quote: str = '"',
) -> Iterator[Record]:
    """The non-empty rows of a text or its lines, without Excel's `sep=` line.

    A quoted cell may span lines. A stray quote could swallow later rows, so `checked` refuses bad
    quoting that spans lines. With single quotes, as Weka writes them, a backslash escapes.
    """
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in (m[1] for m in _LINE.finditer(text)) if isinstance(text, str) else text:
            taken.append(line + "\n")
            yield taken[-1]

    csv.field_size_limit(2**31 - 1)
    parse = partial(
        csv.reader,
        delimiter=separator,
        skipinitialspace=True,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        escapechar="\\" if quote == "'" else None,
    )
    line, blanks = 1, 0
    try:
        for cells in parse(lines()):
            if checked and cells and (len(taken) > 1 or cells[-1].endswith("\n")):
                next(parse(taken, strict=True))
            if any(map(str.strip, cells)) and not (line == 1 and _SEPARATOR_LINE.match(taken[0])):
                yield Record(line, cells, blanks)
                blanks = 0
            blanks += not taken[0].strip(" \n")
            line += len(taken)
            taken.clear()
    except csv.Error:
        raise DataError(
            f"{path}:{line}: a quote is not closed where its cell ends. "
            'Put the whole cell in quotes, and write "" for a quote inside it.'
        ) from None


def find_quote(text: str, separator: str) -> str:
    """Single quotes, if they enclose every cell that starts with a quote of either kind.

    None in a TSV file that was written without quoting: it has a quote that does not enclose its
    cell, and as many tabs in every line.
    """
    mark = re.escape(separator)
    if separator == "\t" and _STRAY_QUOTE.search(text):
        lines = text.split("\n")[:-1] or [text]
        if len(set(tabs := [line.count("\t") for line in lines if "\t" in line])) == 1:
            first = next(at for at, line in enumerate(lines) if "\t" in line)
            if len(tabs) == sum(map(bool, lines[first:])):
                return ""
    start = rf"(?:^|{mark}) ?"
    if "'" not in text or separator in "'\\" or re.search(f'{start}"', text, re.MULTILINE):
        return '"'
    enclosed = rf"{start}'(?:[^'\\\n]|\\.|'')*+'(?={mark}|$)"
    rest, found = re.subn(enclosed, separator, text, flags=re.MULTILINE)
    return "'" if found and not re.search(f"{start}'", rest, re.MULTILINE) else '"'


def _is_number_or_boolean(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in TRUE or cell.casefold() in FALSE


def find_separator(
    path: Path,
    text: str,
    separators: str = SEPARATORS,
    is_value: Callable[[str], bool] = _is_number_or_boolean,
) -> str | None:
    """The separator that gives rows of equal length and the most values. None for one column."""
    if declared := _SEPARATOR_LINE.match(text):
        return declared[1]
    first_line = text[: text.find("\n")]
    scores = {}
    for separator in separators:
        if separator not in text:
            continue
        limits.check_columns(
            path, len(first_line.split(separator.strip(" ") or None, limits.MAX_COLUMNS))
        )
        quote = '"' if separator != "\t" or find_quote(text, separator) else ""
        rows = records(path, text, separator, checked=False, quote=quote)
        sample = list(islice(rows, SAMPLE_ROWS))
        lengths = Counter(len(record.cells) for record in reversed(sample) if record.cells[1:])
        cells = [cell for record in sample[-10:] for cell in record.sample.values()]
        # Count characters, not cells: split at its comma, half of `a;b;0,5` would be a number.
        split = (cell for row in sample[-10:] if row.cells[1:] for cell in row.sample.values())
        in_values = sum(map(len, filter(is_value, split)))
        # An unsplit row of words may be a title or a footnote, so it counts half.
        titles = sum(len(row.cells) == 1 and not _DIGIT.search(row.cells[0]) for row in sample)
        for _, count in lengths.most_common(1):
            if 2 * count >= len(sample) or in_values:
                regular = count / (len(sample) - titles / 2)
                scores[separator] = regular + 2 * in_values / sum(map(len, cells))
        # Texts that all have as many words divide evenly at spaces too, but leave tabs in cells.
        if separator == " " and "\t" in scores and lengths and _tabs_are_even(text):
            scores.pop(separator, None)
    return max(scores, key=scores.__getitem__, default=None)


def _tabs_are_even(text: str) -> bool:
    counts = {line.strip(" ").count("\t") for line in text.split("\n", SAMPLE_ROWS)[1:-1] if line}
    return len(counts) == 1 and 0 not in counts
