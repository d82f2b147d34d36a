"""A table's rows a block at a time, typed as the caller asks and never by a block's own cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from mlexp.datasets.formats.delimited import ROW_NUMBERS, headed, usual_marks
from mlexp.datasets.formats.delimited_cells import (
    as_feature,
    as_text,
    column_marks,
    without_bytes_marks,
)
from mlexp.datasets.formats.delimited_layout import Layout
from mlexp.datasets.formats.delimited_rows import row_blocks
from mlexp.datasets.formats.request import Request, numbered
from mlexp.datasets.raw_table import RawTable, note_skipped_rows
from mlexp.errors import DataError
from mlexp.io import limits
from mlexp.io.delimited import Record


def blocks(layout: Layout, request: Request) -> Iterator[RawTable]:
    """Columns that are not asked for as numbers come as text."""
    limits.check_columns(layout.path, len(layout.names))
    names = _names(layout, request)
    numeric = {index for index, name in enumerate(names) if request.needs_numbers(name)}
    usual = usual_marks(layout, request)
    marks = _decimal_marks(layout, numeric) if usual or _may_hold_commas(layout) else {}
    in_file = set().union(*marks.values()) or usual
    last: list[Record] = []
    for block in row_blocks(layout):
        lines = np.array([record.line for record in block])
        for above, below in pairwise([*last, *block]):
            skipped = below.line - above.line - 1
            if skipped and skipped > "".join(above.cells).count("\n"):
                note_skipped_rows(layout.path)
        last = block[-1:]
        table = RawTable([], np.empty((len(block), len(names))), [layout.path], [lines])
        for index, name in enumerate(names):
            cells = without_bytes_marks([record.cells[index] for record in block])
            if index in numeric:
                proved = marks.get(index) or in_file
                column, values = as_feature(name, cells, proved, table.place, is_numeric=True)
            else:
                column, values = as_text(name, cells)
            table.columns.append(column)
            table.cells[:, index] = values
        yield table


def _names(layout: Layout, request: Request) -> list[str]:
    names = [headed(heading).name for heading in layout.names]
    features, labels = request.highest("feature"), request.highest("label")
    if layout.header_line:
        names[0] = names[0] or layout.names[0] or ROW_NUMBERS
        return [name or heading for name, heading in zip(names, layout.names, strict=True)]
    if not request.names or len(names) == features:
        return numbered("feature", len(names))
    count = request.wanted.count if request.wanted else 0
    if not features or not count or len(names) != features + abs(count):
        expected = f"{features} features" if features else "a header that names its columns"
        raise DataError(
            f"{layout.path}: has no header and {len(names)} columns, but needs {expected}."
            + " Leave out its labels." * (len(names) == features + labels)
        )
    sides = [numbered("label", abs(count)), numbered("feature", features)]
    return sides[count < 0] + sides[count > 0]


def _may_hold_commas(layout: Layout) -> bool:
    doubtful = re.compile(rb'"[^"\n,]*\d,\d' if layout.separator == "," else rb",\d")
    return not layout.text or any(doubtful.search(block.data) for block in layout.text.blocks())


def _decimal_marks(layout: Layout, numeric: set[int]) -> dict[int, set[str]]:
    """What each column proves, in the whole file."""
    marks: dict[int, set[str]] = defaultdict(set)
    for block in row_blocks(layout):
        for index in numeric:
            marks[index] |= column_marks({record.cells[index] for record in block})
    return marks
