"""Splits a file of quoted figures into its tables, each with its titles and header."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from mlexp.errors import DataError, plain, shown
from mlexp.io.cells import decimal_marks
from mlexp.io.delimited import find_separator, records
from mlexp.io.text import decode
from mlexp.report.inputs.quoted.fields import clean, has_figure, numbers_in, score_of, with_points

LARGEST_FILE = 64 << 20
SEPARATORS = "\t;,|"
ROLES = {
    "dataset": {"dataset", "datasets", "data", "datasetname", "数据集"},
    "method": {"method", "methods", "algorithm", "algorithms", "model", "方法", "算法"},
    "metric": {"metric", "metrics", "measure", "criterion", "指标", "评价指标"},
    "condition": {"condition"},
}
LAYOUTS = (
    "Give it the columns dataset, method and one for each metric; or datasets by methods, with "
    "--metric."
)


class Line(NamedTuple):
    number: int
    fields: list[str]

    @property
    def is_lone(self) -> bool:
        """Whether it is a title, a footnote, or a name that heads the rows below."""
        return sum(map(bool, self.fields)) < 2


class Block(NamedTuple):
    titles: list[str]
    """The fields above the header, nearest first."""
    header: Line
    body: list[Line]


def roles_of(header: Line) -> dict[str, int]:
    """The columns that are headed dataset, method, metric or condition."""
    return {
        role: column
        for column, heading in reversed(list(enumerate(header.fields)))
        for role, words in ROLES.items()
        if plain(heading) in words
    }


def read_blocks(path: Path) -> list[Block]:
    lines = _lines(path)
    first = next((n for n, line in enumerate(lines) if has_figure(line.fields[1:])), len(lines))
    named = [n for n, line in enumerate(lines[: first + 1]) if roles_of(line) and not line.is_lone]
    starts = named[-1:] or [n for n, line in enumerate(lines[:first]) if _is_heading(line)][-1:]
    if not starts:
        raise DataError(f"{path} has no header row above its figures. {LAYOUTS}")
    corner = lines[starts[0]].fields[0]
    starts += [
        n
        for n, line in enumerate(lines)
        if n > first and line.fields[0] == corner and _is_heading(line)
    ]
    blocks = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        top = start
        while top and (lines[top - 1].is_lone or start == starts[0]):
            top -= 1
        titles = [field for line in reversed(lines[top:start]) for field in line.fields if field]
        blocks.append(Block(titles, lines[start], lines[start + 1 : end]))
    return blocks


def _is_heading(line: Line) -> bool:
    words = [field for field in line.fields[1:] if score_of(field) is None]
    return bool(words) and not has_figure(line.fields[1:])


def _lines(path: Path) -> list[Line]:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > LARGEST_FILE:
        raise DataError(f"{path} is over {LARGEST_FILE >> 20} MiB: too large for quoted figures.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DataError(f"{path} is a workbook or an archive. Save the sheet as CSV.")
    text = decode(path, content)
    separator = find_separator(path, text, SEPARATORS, _is_figure_or_role) or ","
    lines = [Line(row.line, list(map(clean, row.cells))) for row in records(path, text, separator)]
    lines = [line for line in lines if not all(re.fullmatch("[-:=]*", f) for f in line.fields)]
    _resolve_commas(path, lines)
    return lines


def _is_figure_or_role(field: str) -> bool:
    return has_figure([field]) or any(plain(field) in words for words in ROLES.values())


def _resolve_commas(path: Path, lines: list[Line]) -> None:
    """Rewrite figures such as `1,234` in place, by the decimal mark of their column or file."""
    if not any("," in field for line in lines for field in line.fields):
        return
    marks: dict[int, set[str]] = defaultdict(set)
    for line in lines:
        for column, field in enumerate(line.fields):
            marks[column] |= decimal_marks(numbers_in(field))
    file_marks = set().union(*marks.values())
    for line in lines:
        for column, field in enumerate(line.fields):
            try:
                line.fields[column] = with_points(field, marks[column] or file_marks)
            except ValueError as error:
                raise DataError(f"{path}:{line.number}: holds {shown(field)}, {error}") from None
