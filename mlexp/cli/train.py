"""`mlexp train`."""

import shlex
from pathlib import Path

import click

from mlexp.cli.start_up import quick_imports
from mlexp.terminal import say


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option(
    "--method",
    metavar="HEADING",
    help="Which method.  [default: the only one, or the best in the stored results]",
)
@click.option("--dataset", metavar="NAME", help="Which dataset, if the config has several.")
@click.option(
    "--out",
    metavar="MODEL",
    type=click.Path(path_type=Path),
    help="The model file. Only a model is ever overwritten.  [default: NAME.mlexp]",
)
@click.option(
    "--results",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The folder that `mlexp run` wrote.  [default: results/NAME]",
)
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many inner folds are fitted at once.  [default: one per core]",
)
@click.option(
    "--set",
    "overrides",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a value of the config, as in seed=1. May be repeated.",
)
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
