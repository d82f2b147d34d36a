"""`mlexp run`."""

import sys
from pathlib import Path
from typing import Any

import click

from mlexp.cli.options import PATH, jobs_option, option, set_option
from mlexp.cli.start_up import quick_imports
from mlexp.errors import EXIT_CHECK, EXIT_FAILED, note
from mlexp.terminal import say


@click.command()
@click.argument("config", type=PATH)
@option("--out", "DIR", "The results folder.  [default: results/NAME]", PATH)
@jobs_option("How many fits run at once.")
@set_option("Change a value of the config, as in seed=1 or protocol.cv=5.")
@click.option(
    "--dry-run",
    is_flag=True,
    help="Say what would be fitted, why, and for how long; write nothing.",
)
@click.option("--check", is_flag=True, help="Exit with status 3 if one of the claims fails.")
@option("--scheduler", "ADDRESS", "Fit on the Dask cluster at this address.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the summary, claims and failures as JSON."
)
def run(
    config: Path, dry_run: bool, check: bool, scheduler: str | None, as_json: bool, **options: Any
) -> None:
    """Run an experiment and print its tables.

    Only the trials that the results folder does not hold yet are fitted, so the same command
    continues an interrupted run and retries failed fits.
    """
    if as_json and dry_run:
        raise click.UsageError("--json prints results, and --dry-run makes none. Use one of them.")
    with quick_imports():
        from mlexp import api
        from mlexp.report import failed_claims, json_report, text_report

    if dry_run:
        click.echo(api.dry_run(config, **options))
        return
    results = api.run(config, scheduler=scheduler, **options)
    click.echo((json_report if as_json else text_report)(results))
    say(f"Results are in {results.folder}")
    if results.manifest["failures"]:
        say(f"Some fits failed: see {results.folder / 'logs'}. The same command retries them.")
        sys.exit(EXIT_FAILED)
    if check and not results.manifest["config"].get("claims"):
        note(f"--check has nothing to check: {config} has no claims.")
    if check and failed_claims(results):
        sys.exit(EXIT_CHECK)
