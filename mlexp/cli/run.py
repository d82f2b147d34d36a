"""`mlexp run`."""

from pathlib import Path

import click

from mlexp.cli.start_up import quick_imports
from mlexp.errors import EXIT_CHECK, EXIT_FAILED, note
from mlexp.terminal import say


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The results folder.  [default: results/NAME]",
)
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many fits run at once.  [default: one per core]",
)
@click.option(
    "--set",
    "overrides",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change a value of the config, as in seed=1 or protocol.cv=5. May be repeated.",
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Say what would be fitted, why, and for how long; write nothing.",
)
@click.option("--check", is_flag=True, help="Exit with status 3 if one of the claims fails.")
@click.option("--scheduler", metavar="ADDRESS", help="Fit on the Dask cluster at this address.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the summary, claims and failures as JSON."
)
@click.pass_context
def run(
    ctx: click.Context,
    config: Path,
    out: Path | None,
    jobs: int | None,
    overrides: tuple[str, ...],
    dry_run: bool,
    check: bool,
    scheduler: str | None,
    as_json: bool,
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
        click.echo(api.dry_run(config, out=out, jobs=jobs, overrides=overrides))
        return
    results = api.run(config, out=out, jobs=jobs, overrides=overrides, scheduler=scheduler)
    click.echo((json_report if as_json else text_report)(results))
    say(f"Results are in {results.folder}")
    if results.manifest["failures"]:
        say(f"Some fits failed: see {results.folder / 'logs'}. The same command retries them.")
        ctx.exit(EXIT_FAILED)
    if check and not results.manifest["config"].get("claims"):
        note(f"--check has nothing to check: {config} has no claims.")
    if check and failed_claims(results):
        ctx.exit(EXIT_CHECK)
