"""`mlexp compare`."""

import math
from pathlib import Path
from typing import Any

import click

from mlexp.core.report_options import ALPHAS, DIGITS, LATEX_FORMS, WIDTH_HINT, points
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


def _tolerances(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> dict[str, tuple[float, bool]]:
    """By metric, the amount and whether it is a percentage."""
    tolerances = {}
    for value in values:
        metric, _, text = (part.strip() for part in value.rpartition("="))
        try:
            amount = float(text.removesuffix("%"))
        except ValueError:
            amount = math.nan
        if not amount >= 0:
            raise click.BadParameter(
                f"{value!r} must be a number from 0 up, as in 0.005, 1% or coverage=0.05."
            )
        tolerances[metric] = amount, text.endswith("%")
    return tolerances


def _latex_names(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> tuple[str, ...]:
    if not all("=" in value for value in values):
        raise click.BadParameter(r"write the name, = and its LaTeX, as in 'Mine=$\alpha$-MFS'.")
    return values


def _width(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    try:
        if value is not None:
            points(value)
    except ValueError:
        raise click.BadParameter(f"it must be {WIDTH_HINT}.") from None
    return value


def _only(kind: str, metavar: str, text: str) -> Any:
    """An option that the config spells in the plural."""
    names = f"--{kind}", f"--{kind}s", f"{kind}s"
    return click.option(*names, metavar=metavar, multiple=True, help=f"{text} May be repeated.")


@click.command()
@click.argument("paths", metavar="[DIR or CSV]...", nargs=-1, type=click.Path(path_type=Path))
@_only("metric", "M", "Only this metric; also the metric of a CSV file of datasets by methods.")
@_only("method", "NAME", "Only this method, in the order given.")
@_only("dataset", "NAME", "Only this dataset, in the order given.")
@_only("condition", "C", "Only this condition, such as missing=0.2.")
@click.option("--pick", metavar="P", help="Only this pick, if the run lists several.")
@click.option("--control", metavar="METHOD", help="Test this method against each of the others.")
@click.option(
    "--alpha",
    metavar="A",
    type=click.FloatRange(*ALPHAS, max_open=True),
    callback=_not_nan,
    help="The level of significance.  [default: 0.05]",
)
@click.option(
    "--against",
    metavar="DIR or CSV",
    type=click.Path(path_type=Path),
    help="List what moved since these results; exit with status 3 if any got worse or is missing.",
)
@click.option(
    "--tolerance",
    "tolerances",
    metavar="T",
    multiple=True,
    callback=_tolerances,
    help="How much worse a figure may get under --against: 0.005, 1% or coverage=0.05. "
    "May be repeated.  [default: 0]",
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
    type=click.IntRange(*DIGITS),
    help="Decimals of a figure in the tables.  [default: 4]",
)
@click.option(
    "--latex",
    type=click.Choice(LATEX_FORMS),
    help="The LaTeX environment of the tables.  [default: auto]",
)
@click.option(
    "--latex-width",
    metavar="W",
    callback=_width,
    help="Fit LaTeX tables to a width, such as 345pt.",
)
@click.option(
    "--latex-name",
    "--latex-names",
    "latex_names",
    metavar="NAME=TEX",
    multiple=True,
    callback=_latex_names,
    help="How LaTeX spells a method or a dataset. May be repeated.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also write tables/, figures/ and report.html there.",
)
@click.option(
    "--benchmark",
    is_flag=True,
    help="Add the shipped figures of the built-in methods. With no DIR, print their leaderboard.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the tests, and what moved, as JSON.")
@click.pass_context
def compare(
    ctx: click.Context,
    paths: tuple[Path, ...],
    against: Path | None,
    tolerances: dict[str, tuple[float, bool]],
    formats: list[str],
    out: Path | None,
    as_json: bool,
    benchmark: bool,
    **options: Any,
) -> None:
    """Make tables, tests and figures from results, fitting nothing.

    It reads results folders, and CSV files of figures quoted from papers. With no argument it
    reads the latest run under results/. The options override the `report` of the run's config.
    """
    if tolerances and against is None:
        raise click.UsageError("--tolerance needs --against DIR, the results to check against.")
    if benchmark and against is not None:
        raise click.UsageError("--benchmark does not go with --against. Run them one at a time.")

    from mlexp.report.compare import command

    options["metrics"] = _listed(options["metrics"])
    flags = {key: value for key, value in options.items() if value not in (None, ())}
    request = command.Request(paths, flags, formats, out, as_json, against, tolerances, benchmark)
    if not command.compare(request, lambda text: click.echo(text.rstrip("\n"))):
        ctx.exit(EXIT_CHECK)
