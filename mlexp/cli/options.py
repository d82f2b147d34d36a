"""The kinds of option that several commands have."""

from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
FOLDER = click.Path(path_type=Path, file_okay=False)
EFFORTS = click.Choice(["quick", "normal", "thorough"], case_sensitive=False)
TRUST = click.option(
    "--trust",
    is_flag=True,
    help="Run the code in a model with a step from outside mlexp and scikit-learn.",
)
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


def role_options(command: Any) -> Any:
    """`--labels`, and the keys of a config's dataset. COLUMNS are names with commas between."""
    unknown = click.Choice(["refuse", "skip"], case_sensitive=False)
    for add in reversed(
        [
            option("--labels", "L", f"A {LABELS}"),
            option("--id", "COLUMN", "The column that names each row."),
            option("--group", "COLUMN", "Rows with one value stay in one fold. Or false."),
            option("--fold", "COLUMN", "The column that gives each row's fold or part."),
            option("--ignore", "COLUMNS", "Columns that are not features.", multiple=True),
            option("--nominal", "COLUMNS", "Columns of categories.", multiple=True),
            option("--numeric", "COLUMNS", "Columns to keep as numbers.", multiple=True),
            option("--text", "COLUMNS", "Columns of free text.", multiple=True),
            option("--min-positives", "N", "Drop labels with fewer rows.", click.IntRange(0)),
            option("--unknown", "RULE", "For unknown labels: refuse, or skip.", unknown),
            option("--label-values", "MAP", "What label cells mean, as in -1=unknown,=0."),
            option("--tag-separator", "TEXT", "What stands between a cell's tags."),
            option(
                "--hierarchy", "H", "What separates a path's steps, a file of parents, or false."
            ),
            option("--header", "LINE", "The header's line, or true, or false."),
            option("--encoding", "NAME", "That of a file that is not UTF-8, as in cp1252."),
        ]
    ):
        command = add(command)
    return command
