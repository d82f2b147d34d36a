"""`mlexp compare`."""

import math
from pathlib import Path

import click

from mlexp.errors import EXIT_CHECK, suggest

FORMATS = ("text", "markdown", "csv", "latex", "html", "docx", "xlsx")
OTHER_NAMES = {"txt": "text", "md": "markdown", "tex": "latex", "word": "docx", "excel": "xlsx"}


def _listed(values: tuple[str, ...]) -> tuple[str, ...]:
    words = (word.strip() for value in values for word in value.split(","))
    return tuple(dict.fromkeys(filter(None, words)))


def _formats(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    formats = [OTHER_NAMES.get(word.lower(), word.lower()) for word in _listed(values)]
    for form in formats:
        if form not in FORMATS:
            hint = " Use --json." if form == "json" else suggest(form, FORMATS)
            raise click.BadParameter(f"{form!r} is not one of {', '.join(FORMATS)}.{hint}")
    return list(dict.fromkeys(formats))


def _not_nan(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it must be a number.")
    return value


@click.command()
@click.argument("paths", metavar="[DIR or CSV]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--metric",
    "metrics",
    metavar="M",
    multiple=True,
    help="Only this metric; also the metric of a CSV file of datasets by methods. May be repeated.",
)
@click.option(
    "--pick",
    type=click.Choice(["each", "mean", "inner-cv", "best-on-test"]),
    help="Only this pick, if the run lists several.",
)
@click.option("--control", metavar="METHOD", help="Test this method against each of the others.")
@click.option(
    "--alpha",
    metavar="A",
    type=click.FloatRange(1e-6, 1, max_open=True),
    default=0.05,
    callback=_not_nan,
    show_default=True,
    help="The level of significance.",
)
@click.option(
    "--against",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="List what moved since these results; exit with status 3 if any got worse or is missing.",
)
@click.option(
    "--tolerance",
    metavar="T",
    type=click.FloatRange(min=0),
    callback=_not_nan,
    help="How much worse a figure may get under --against.  [default: 0]",
)
@click.option(
    "--format",
    "formats",
    metavar="F",
    multiple=True,
    callback=_formats,
    help=f"One of {', '.join(FORMATS)}. May be repeated.  [default: text]",
)
@click.option(
    "--digits",
    metavar="N",
    type=click.IntRange(1, 12),
    default=4,
    show_default=True,
    help="Decimals of a figure in the tables.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also write tables/, figures/ and report.html there.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the ranks and tests as JSON.")
@click.pass_context
def compare(
    ctx: click.Context,
    paths: tuple[Path, ...],
    metrics: tuple[str, ...],
    pick: str | None,
    control: str | None,
    alpha: float,
    against: Path | None,
    tolerance: float | None,
    formats: list[str],
    digits: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Make tables, tests and figures from results, fitting nothing.

    It reads results folders, and CSV files of figures quoted from papers. With no argument it
    reads the latest run under results/.
    """
    if tolerance is not None and against is None:
        raise click.UsageError("--tolerance needs --against DIR, the results to check against.")

    from mlexp.core.report_options import Options
    from mlexp.report.compare import command

    options = Options(_listed(metrics), pick, control, alpha, digits)
    request = command.Request(paths, options, formats, out, as_json, against, tolerance or 0.0)
    if not command.compare(request, lambda text: click.echo(text.rstrip("\n"))):
        ctx.exit(EXIT_CHECK)
