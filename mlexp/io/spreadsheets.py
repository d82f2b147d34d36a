"""Writes users' text to CSV files, so that it stays one cell and runs as no formula."""

import csv
import re
from typing import IO, Any, NamedTuple

_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def as_text(cell: str) -> str:
    """With an apostrophe in front if it needs one. A negative number is harmless, and stays."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def csv_writer(file: IO[str], delimiter: str = ",") -> Any:
    """Ends rows in LF. If told to do so itself, `csv` would leave a CR in a cell unquoted."""
    return csv.writer(_UnixLines(file), delimiter=delimiter)


class _UnixLines(NamedTuple):
    file: IO[str]

    def write(self, row: str) -> int:
        return self.file.write(row.removesuffix("\r\n") + "\n")
