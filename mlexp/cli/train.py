"""`mlexp train`."""

import shlex
from pathlib import Path
from typing import Any

import click

from mlexp.cli.options import EFFORTS, PATH, jobs_option, option, role_options, set_option
from mlexp.cli.start_up import quick_imports
from mlexp.terminal import say


@click.command()
@click.argument("source", metavar="DATA | CONFIG")
@option(
    "--out", "MODEL", "The model file. Only a model is overwritten.  [default: NAME.mlexp]", PATH
)
@option("--precision", "P", "Predict only what reaches this precision on held-out rows.", float)
@role_options
@option("--effort", "NAME", "With DATA: quick, normal (the default) or thorough.", EFFORTS)
@option("--measure", "METRIC", "With DATA: what to tune the decisions for.  [default: micro_f1]")
@option("--embed", "NAME", "With DATA: a pretrained model for the text, on the hub or in a folder.")
@option("--method", "HEADING", "With a config.  [default: the only one, or the best stored]")
@option("--dataset", "NAME", "Which dataset, if the config has several.")
@option("--results", "DIR", "The folder that `mlexp run` wrote.  [default: results/NAME]", PATH)
@set_option("Change a value of the config, as in seed=1.")
@jobs_option("How many folds are fitted at once.")
def train(source: str, out: Path | None, **options: Any) -> None:
    """Fit a model on all the rows, and save it.

    With DATA and --labels, it guesses the columns' roles, fits `auto`, and estimates its figures
    on held-out rows. With a config, it fits one of its methods, and tunes a sweep on inner folds.
    """
    with quick_imports():
        from mlexp import models
        from mlexp.models import describing

    options = {key: value for key, value in options.items() if value not in (None, ())}
    out, fit = models.planned(source, out, **options)
    model = fit()
    model.save(out)
    click.echo(describing.as_text(model._card))
    say(f"Wrote {out}. Next: mlexp predict {shlex.quote(str(out))} DATA --out predictions.csv")
