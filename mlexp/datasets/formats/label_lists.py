"""A text file of labels alone that is no table: each line lists the tags of one row."""

import csv
import re
from contextlib import suppress
from itertools import islice

import numpy as np

from mlexp.datasets.formats.frames import Field, read_fields
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.part_names import LABELS
from mlexp.errors import DataError
from mlexp.io.cells import is_number, truth
from mlexp.io.delimited import SAMPLE_ROWS, find_separator, records
from mlexp.io.text_file import TextFile

_HEADINGS = {*LABELS, "tags", "tag", "classes", "class", "categories"}
_WORD = re.compile(r"\w+")


def is_list(text: TextFile, rows: int) -> bool:
    """A table has columns of 0 and 1, or else a header that is as wide as its rows."""
    separator = find_separator(text.path, text.head)
    if separator is None:
        return True
    sample = list(islice(records(text.path, text.head, separator, checked=False), SAMPLE_ROWS))
    late = sample[len(sample) // 2 :]
    cells = [cell for record in late for cell in record.sample.values()]
    is_even = len({len(record.cells) for record in late}) == 1 and len(late[0].cells) > 1
    if is_even and 2 * sum(truth(cell) in (-1, 0, 1) for cell in cells) >= len(cells):
        return False
    return not is_even or len(sample[0].cells) == 1 or len(_lines(text, rows)) == rows


def read(texts: list[TextFile], request: Request) -> Labelled:
    """A blank line is a row with no labels."""
    name, cells, numbers = "labels", [], []
    for text, rows in zip(texts, request.rows, strict=True):
        lines = _lines(text, rows)
        start = int(_has_heading(text, lines, rows))
        name = lines[0].strip() if start else name
        if len(lines) > start + rows and not lines[-1].strip():
            lines.pop()
        cells += lines[start:]
        numbers.append(np.arange(start, len(lines)) + 1)
    return read_fields([text.path for text in texts], numbers, [Field(name, cells)], request)


def _lines(text: TextFile, rows: int) -> list[str]:
    """Without any blank last lines beyond those that a heading and the rows could fill."""
    lines = list(map(_unquoted, text.lines()))
    while len(lines) > rows + 1 and not lines[-1].strip():
        lines.pop()
    return lines


def _has_heading(text: TextFile, lines: list[str], rows: int) -> bool:
    """A miscounted file must not pass for one with a heading, which would shift every row."""
    words = set(_WORD.findall(lines[0].casefold()))
    if words and words <= _HEADINGS:
        return True
    later = {word for line in lines[1:] for word in _WORD.findall(line.casefold())}
    is_name = len(words) == 1 and not words & later and (lines[0] == "0" or not is_number(lines[0]))
    if len(lines) == rows + 1 and is_name and not lines[-1].strip():
        raise DataError(
            f"{text.path}: cannot tell whether line 1 is a heading, or the blank last line is no "
            "row. Head the file with `labels`."
        )
    return len(lines) == rows + 1 and is_name


def _unquoted(line: str) -> str:
    if line.startswith('"'):
        with suppress(csv.Error, ValueError):
            (cell,) = next(csv.reader([line], strict=True))
            return cell
    return line
