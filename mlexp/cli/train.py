"""`mlexp train`."""

import shlex
from pathlib import Path

import click

from mlexp.cli.options import PATH, jobs_option, option, set_option
from mlexp.cli.start_up import quick_imports
from mlexp.terminal import say


@click.command()
@click.argument("config", type=PATH)
@option(
    "--method",
    "HEADING",
    "Which method.  [default: the only one, or the best in the stored results]",
)
@option("--dataset", "NAME", "Which dataset, if the config has several.")
@option(
    "--out",
    "MODEL",
    "The model file. Only a model is ever overwritten.  [default: NAME.mlexp]",
    PATH,
)
@option("--results", "DIR", "The folder that `mlexp run` wrote.  [default: results/NAME]", PATH)
@jobs_option("How many inner folds are fitted at once.")
@set_option("Change a value of the config, as in seed=1.")
def train(
    config: Path,
    method: str | None,
    dataset: str | None,
    out: Path | None,
    results: Path | None,
    jobs: int | None,
    overrides: tuple[str, ...],
) -> None:
    """Fit a method on all the rows, and save it as a model.

    A sweep's setting is chosen by inner folds, as `tune` in the config says.
    """
    with quick_imports():
        from mlexp.api import results_folder
        from mlexp.models import archive, describing, training

    experiment = training.read_config(config, overrides)
    out = out or Path(results_folder(experiment).name + archive.SUFFIX)
    archive.check_destination(out)
    model = training.train(experiment, method, dataset, results, jobs)
    model.save(out)
    click.echo(describing.as_text(model._card))
    say(f"Wrote {out}. Next: mlexp predict {shlex.quote(str(out))} DATA --out predictions.csv")
