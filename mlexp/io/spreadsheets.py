"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def as_text(cell: str) -> str:
    """With an apostrophe in front if it needs one. A negative number is harmless, and stays."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
