"""The kinds of option that several commands have."""

from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
FOLDER = click.Path(path_type=Path, file_okay=False)
LABELS = (
    "count (3: the first three columns; -3: the last three), names with commas between, "
    "one column of tags, an XML file, or a file of labels."
)


def option(names: str, metavar: str, text: str, kind: Any = None, **more: Any) -> Any:
    """One that takes a value. `names` are its spellings, and its parameter if that differs."""
    return click.option(*names.split(), metavar=metavar, help=text, type=kind, **more)


def repeated(names: str, metavar: str, text: str, kind: Any = None) -> Any:
    return option(names, metavar, f"{text} May be repeated.", kind, multiple=True)


def jobs_option(text: str) -> Any:
    return option("-j --jobs", "N", f"{text}  [default: one per core]", click.IntRange(min=1))


def set_option(text: str) -> Any:
    return repeated("--set overrides", "KEY=VALUE", text)
