"""A table's rows a block at a time, typed as the caller asks and never by a block's own cells."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mlexp.datasets.formats.delimited import headed, usual_marks
from mlexp.datasets.formats.delimited_cells import (
    as_feature,
    as_text,
    column_marks,
    without_bytes_marks,
)
from mlexp.datasets.formats.delimited_layout import Layout
from mlexp.datasets.formats.delimited_rows import row_blocks
from mlexp.datasets.formats.request import Request, numbered
from mlexp.datasets.raw_table import ROW_NUMBERS, RawTable
from mlexp.errors import DataError
from mlexp.io import limits


def blocks(layout: Layout, request: Request) -> Iterator[RawTable]:
    """Columns that are not asked for as numbers come as text."""
    limits.check_columns(layout.path, len(layout.names))
    names = _names(layout, request)
    numeric = {index for index, name in enumerate(names) if request.needs_numbers(name)}
    usual = usual_marks(layout, request)
    marks = _decimal_marks(layout, numeric) if usual or _may_hold_commas(layout) else {}
    in_file = set().union(*marks.values()) or usual
    due = layout.header_line + 1 if layout.header_line else layout.first_line
    for block in row_blocks(layout):
        lines, gaps = np.array([record.line for record in block]), np.zeros((len(block), 2), int)
        for row, record in enumerate(block):
            if (skipped := record.line - due) > 0:
                gaps[row] = (blanks := min(skipped, record.blanks)), skipped - blanks
            due = record.line + 1 + ("".join(record.cells).count("\n") if layout.separator else 0)
        table = RawTable([], np.empty((len(block), len(names))), [layout.path], [lines], gaps=gaps)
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
    if request.highest("column"):
        placed = numbered("column", max(len(names), request.highest("column")))
        if len(names) < len(placed):  # new rows have no labels
            placed = [name for name in placed if name not in request.label_columns]
        if len(names) != len(placed):
            raise DataError(
                f"{layout.path}: has no header and {len(names)} columns, but needs those of the "
                "training file, with or without its labels."
            )
        return placed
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
