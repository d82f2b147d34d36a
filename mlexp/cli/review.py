"""`mlexp review`."""

from pathlib import Path
from typing import Any

import click

from mlexp.cli.options import EFFORTS, PATH, option, role_options
from mlexp.cli.start_up import quick_imports
from mlexp.errors import DataError, counted
from mlexp.terminal import say

HEADER = "row,label,given,score"


@click.command()
@click.argument("data")
@role_options
@option("--effort", "NAME", "That of `auto`: quick, the default, normal or thorough.", EFFORTS)
@option("--out", "CSV", "The file to write.  [default: standard output]", PATH)
def review(
    data: str, labels: str | None, effort: str | None, out: Path | None, **roles: Any
) -> None:
    """List the labels most likely to be wrong, by the scores of models that have not seen them.

    `row` is the id, or the row's number from 1. `score` is the probability of the label.
    """
    with quick_imports():
        from mlexp.io.spreadsheets import as_text, csv_writer
        from mlexp.models import from_data, predicting, reviewing

    if out and out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if file.readline(100).strip() != HEADER.encode():
                raise DataError(
                    f"{out} is no earlier review, and would be overwritten. Name another."
                )
    with predicting.whole_output(out) as stream:
        cells = reviewing.review(from_data.loaded(data, labels, roles), effort or "quick")
        rows = ([as_text(str(row)), as_text(label), *rest] for row, label, *rest in cells)
        csv_writer(stream, ",").writerows([HEADER.split(","), *rows])
    if out:
        say(f"Wrote {counted(len(cells), 'cell')} to {out}, the likeliest errors first.")
