"""Excel workbooks, through openpyxl. A sheet's cells are read as those of a CSV file are."""

import re
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlexp.datasets.formats.delimited import read_layouts
from mlexp.datasets.formats.delimited_layout import Layout, find_layout
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.part_names import ordered_parts
from mlexp.errors import DataError, listed, note, shown
from mlexp.io import limits
from mlexp.io.cells import written
from mlexp.io.compression import CHUNK, library_faults, open_archive, seekable
from mlexp.io.delimited import SAMPLE_ROWS, Record

MOST_ROWS = 1 << 20
"""Excel's own limit."""

_UNCALCULATED = re.compile(
    rb'<c r="(\w++)"(?![^>]*t="str")[^>]*+><f[^<]*+</f>(?:<v ?/>|<v></v>)?</c>'
)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_LIKE_THOUSANDS = re.compile(r"-?[0-9]{1,3}\.[0-9]{3}")


def read(paths: list[Path], request: Request) -> Labelled:
    return read_layouts([layout for path in paths for layout in layouts(path, request)], request)


def layouts(path: Path, request: Request) -> list[Layout]:
    try:
        import openpyxl
    except ImportError:
        raise DataError(
            f"{path}: is an Excel workbook, which needs openpyxl. "
            "Add the `office` extra (pip install openpyxl), or save the sheet as CSV."
        ) from None
    with (
        seekable(path) as file,
        library_faults(path, "an Excel workbook"),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        archive = open_archive(path, file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}
        samples = {title: _records(path, sheet, SAMPLE_ROWS) for title, sheet in sheets.items()}
        samples = {title: sample for title, sample in samples.items() if sample}
        if not samples:
            raise DataError(f"{path}: the workbook is empty.")
        titles = ordered_parts(path, list(samples)) or [_chosen(path, samples, request)]
        merged = [_merged(path, title, archive, sheets[title]._worksheet_path) for title in titles]
        found = [_records(path, sheets[title], MOST_ROWS) for title in titles]
    return [_layout(path, *sheet, request) for sheet in zip(found, merged, strict=True)]


def _layout(path: Path, rows: list[Record], merged: set[str], request: Request) -> Layout:
    """A merged cell's value is in each cell that it covers, unless it is a title or a heading."""
    from openpyxl.utils import range_boundaries

    layout = find_layout(path, rows.__iter__, request)
    data = {record.line: record.cells for record in rows if record.line >= layout.first_line}
    for left, top, right, bottom in map(range_boundaries, sorted(merged)):
        first = data.get(top, [])[left - 1 : left]
        is_remark = right - left + 1 >= len(layout.names)
        for line in range(top, min(bottom, rows[-1].line) + 1) if first and not is_remark else ():
            if cells := data.get(line):
                cells[left - 1 : right] = first * len(cells[left - 1 : right])
    return replace(layout, separator="")


def _chosen(path: Path, samples: dict[str, list[Record]], request: Request) -> str:
    """The first sheet that has the most of the names asked for, and is more than a few remarks."""

    def merit(title: str) -> tuple[int, bool]:
        sample = samples[title]
        named = max(sum(map(request.mentions, record.cells)) for record in sample)
        return named, sum(record.width > 2 for record in sample) > 2

    title = max(samples, key=merit)
    if others := [other for other in samples if other != title]:
        note(
            f"{path}: the sheet {shown(title)} is read, and not {listed(others)}. "
            "For another sheet, save it as a file of its own."
        )
    return title


def _records(path: Path, sheet: Any, most: int) -> list[Record]:
    sheet.reset_dimensions()  # some programs declare them wrongly
    found: list[Record] = []
    width = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > MOST_ROWS:
            raise ValueError("a row lies beyond Excel's last")
        record = Record(line, list(map(_text, values)))
        if filled := record.width:
            width = max(width, filled)
            found.append(Record(line, record.cells[:filled]))
            limits.check_shape(path, len(found), width)
        if len(found) == most:
            break
    for record in found:
        record.cells.extend([""] * (width - len(record.cells)))
    return found


def _text(value: Any) -> str:
    if isinstance(value, float):
        text = written(value)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    return "" if value is None else str(value)


def _merged(path: Path, title: str, archive: zipfile.ZipFile, member: str) -> set[str]:
    """The ranges of merged cells. openpyxl gives those as empty, like an uncalculated formula."""
    ranges: set[str] = set()
    chunk = b""
    with archive.open(member) as stream:
        while more := stream.read(CHUNK):
            chunk = chunk[-100:] + more
            ranges.update(found.decode() for found in _MERGED.findall(chunk))
            if cell := _UNCALCULATED.search(chunk):
                raise DataError(
                    f"{path}: cell {cell[1].decode()} of {shown(title)} is a formula with no "
                    "stored result. Open the workbook in a spreadsheet program, and save it."
                )
    return ranges
