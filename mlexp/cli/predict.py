"""`mlexp predict`."""

import math
import signal
from pathlib import Path
from typing import Any

import click

from mlexp.cli.options import PATH, TRUST, option
from mlexp.cli.start_up import quick_imports
from mlexp.errors import counted
from mlexp.terminal import say


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH)
@option("--out", "CSV", "The file to write.  [default: standard output]", PATH)
@click.option("--scores", is_flag=True, help="Write scores within 0 to 1, not 0/1 decisions.")
@click.option("--tags", is_flag=True, help="Write one column of the labels, best first.")
@option("--top", "N", "Write each row's N best labels, with their scores.", click.IntRange(1))
@option("--at-least", "N", "Give a row with fewer labels its N best.", click.IntRange(1))
@TRUST
@option("--encoding", "NAME", "That of a file that is not UTF-8, as in cp1252.")
def predict(
    model: Path, data: Path, out: Path | None, trust: bool, encoding: str | None, **form: Any
) -> None:
    """Write each row's id, if any, and a column for each label.

    Columns are matched by name, and categories by value. If DATA has the labels, the metrics are
    reported too, for all labels and for each. --tags with --scores writes both.
    """
    with quick_imports():
        from mlexp.models.describing import figure_table, label_table
        from mlexp.models.model import load
        from mlexp.models.predicting import Form, write_predictions

    # So that its draft is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    out = None if out == Path("-") else out
    if form["top"] and (form["tags"] or form["scores"]):
        raise click.UsageError("--top writes labels and scores. Leave out --tags and --scores.")
    form["at_least"] = form["at_least"] or 0
    outcome = write_predictions(
        load(model, trust=trust), data, out, Form(**form), trust=trust, encoding=encoding
    )
    if outcome.figures:
        rows = [
            (m.title, m.higher_is_better, "undefined" if math.isnan(value) else f"{value:.4f}")
            for m, value in outcome.figures
        ]
        title = f"On {counted(outcome.measured_rows, 'row')} with labels:"
        (say if out is None else click.echo)(
            f"{title}\n{figure_table(rows)}\n\n{label_table(outcome.by_label)}"
        )
    if out is not None:
        say(f"Wrote {counted(outcome.rows, 'row')} to {out}")
