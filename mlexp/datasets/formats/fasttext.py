"""fastText's rows, `__label__frog __label__newt a shallow pond`, as tags and text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from mlexp.datasets.formats.frames import Field, read_fields
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.labels.naming import Wanted
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError
from mlexp.io.text_file import TextFile

TAGS, TEXT = "labels", "text"
ROWS_PER_BLOCK = 1024

_TAG = re.compile(r"(?:(?<!\S)|(?<=,))__label__([^\s,]++(?:,(?!__label__)[^\s,]++)*+)(?:\s*+,)?")


def is_fasttext(head: str) -> bool:
    lines = list(islice(filter(str.strip, head.split("\n")), 50))
    is_tagged = [bool(_TAG.search(line)) for line in lines]
    return 2 * sum(is_tagged) > len(lines) and (is_tagged[0] or " " in lines[0])


def read(texts: list[TextFile], request: Request) -> Labelled:
    if request.wanted and request.wanted.names != (TAGS,) and request.wanted.count != -1:
        raise DataError(f"{texts[0].path}: marks its own labels. Leave out `labels`.")
    return _table(texts, [list(_rows(text)) for text in texts], request)


def blocks(text: TextFile, request: Request) -> Iterator[RawTable]:
    rows, is_tagged = _rows(text), text.count("__label__") > 0
    last = 0
    while block := list(islice(rows, ROWS_PER_BLOCK)):
        table = _table([text], [block], replace(request, holds="both"))[0]
        blanks, last = np.diff(table.lines[0], prepend=last) - 1, block[-1][0]
        table = replace(table, gaps=np.column_stack([blanks, 0 * blanks]))
        yield (
            table
            if is_tagged
            else replace(table, columns=table.columns[:1], cells=table.cells[:, :1])
        )


def _rows(text: TextFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.lines(), 1) if line.strip())


def _table(texts: list[TextFile], parts: list[list[tuple[int, str]]], request: Request) -> Labelled:
    rows = [line for part in parts for _, line in part]
    fields = [
        Field(TEXT, [" ".join(_TAG.sub(" ", row).split()) for row in rows]),
        Field(TAGS, [_TAG.findall(row) for row in rows]),
    ]
    lines = [np.array([number for number, _ in part]) for part in parts]
    request = replace(request, wanted=Wanted("fastText", names=(TAGS,)), as_text=(TEXT, TAGS))
    table, labels = read_fields([text.path for text in texts], lines, fields, request)
    table.columns[0] = replace(table.columns[0], kind="text")
    return table, labels
