"""`mlexp export`: write a config's folds for a method in another language."""

from pathlib import Path

import click

from mlexp.cli.options import FOLDER, PATH, option, set_option
from mlexp.errors import counted


@click.command()
@click.argument("config", type=PATH)
@click.option(
    "--format",
    "suffix",
    type=click.Choice(["mat", "arff", "csv"], case_sensitive=False),
    default="csv",
    show_default=True,
    help="The kind of file to write.",
)
@option("--out", "DIR", "Where to write.  [default: folds/ beside the config]", FOLDER)
@set_option("As for run.")
def export(config: Path, suffix: str, out: Path | None, overrides: tuple[str, ...]) -> None:
    """Write a config's folds for MATLAB, R or Weka.

    Each fold gets a folder with its training rows, and its test rows without their labels. Save
    your method's answer there, and read it back with a `rankings` or a `scores` step. Groups, and
    the training labels under `missing` or `noise`, get files of their own.
    """
    from mlexp.config import load_config
    from mlexp.export import INDEX, export_folds

    folder = out or config.parent / "folds"
    count = export_folds(load_config(config, overrides), folder, suffix)
    click.echo(f"Wrote {counted(count, 'fold')}, listed in {folder / INDEX}")
