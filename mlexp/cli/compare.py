"""`mlexp compare`."""

import math
import sys
from contextlib import suppress
from typing import Any

import click

from mlexp.cli.options import FOLDER, PATH, option, repeated
from mlexp.core.report_options import (
    ALPHAS,
    DIGITS,
    FILES,
    KEYS,
    LATEX_FORMS,
    ROPE_HINT,
    WIDTH_HINT,
    file_choice,
    points,
    rope_of,
)
from mlexp.errors import EXIT_CHECK, suggest

FORMATS = ("text", "markdown", "csv", "latex", "html", "docx", "xlsx")
OTHER_NAMES = {"txt": "text", "md": "markdown", "tex": "latex", "word": "docx", "excel": "xlsx"}
ALPHA = click.FloatRange(*ALPHAS, max_open=True)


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


def _tolerance(value: str) -> tuple[str, tuple[float, bool]]:
    """The metric, the amount and whether it is a percentage."""
    metric, _, text = (part.strip() for part in value.rpartition("="))
    with suppress(ValueError):
        if (amount := float(text.removesuffix("%"))) >= 0:
            return metric, (amount, text.endswith("%"))
    raise click.BadParameter(
        f"{value!r} must be a number from 0 up, as in 0.005, 1% or coverage=0.05."
    )


def _latex_name(value: str) -> str:
    if "=" not in value:
        raise click.BadParameter(r"write the name, = and its LaTeX, as in 'Mine=$\alpha$-MFS'.")
    return value


def _width(value: str) -> str:
    try:
        points(value)
    except ValueError:
        raise click.BadParameter(f"it must be {WIDTH_HINT}.") from None
    return value


def _rope(value: str) -> str:
    try:
        rope_of(value)
    except ValueError:
        raise click.BadParameter(f"it must be {ROPE_HINT}.") from None
    return value


def _files(key: str, values: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(file_choice(key, word) for word in _listed(values))
    except ValueError as error:
        raise click.UsageError(f"--{key[:-1]}: {error}") from None


def _plural(name: str, metavar: str, text: str, kind: Any = None) -> Any:
    """An option that the config spells in the plural."""
    return repeated(f"--{name} --{name}s {name.replace('-', '_')}s", metavar, text, kind)


@click.command()
@click.argument("paths", metavar="[DIR or CSV]...", nargs=-1, type=PATH)
@_plural("metric", "M", "Only this metric; also the metric of a CSV file of datasets by methods.")
@_plural("method", "NAME", "Only this method, in the order given.")
@_plural("dataset", "NAME", "Only this dataset, in the order given.")
@_plural("condition", "C", "Only this condition, such as missing=0.2.")
@option("--pick", "P", "Only this pick, if the run lists several.")
@option("--control", "METHOD", "Test this method against each of the others.")
@option("--alpha", "A", "The level of significance.  [default: 0.05]", ALPHA, callback=_not_nan)
@option("--rope", "R", "Differences that do not matter: 0.01 or 1%.  [default: 1%]", _rope)
@_plural("table", "KIND", "Only these tables, such as ranks; or default, all or none.")
@_plural("figure", "KIND", "Only these figures, such as radar; or default, all or none.")
@option(
    "--against",
    "DIR or CSV",
    "List what moved since these results; exit with status 3 if any got worse or is missing.",
    PATH,
)
@option(
    "--tolerance tolerances",
    "T",
    "How much worse a figure may get under --against: 0.005, 1% or coverage=0.05. "
    "May be repeated.  [default: 0]",
    _tolerance,
    multiple=True,
)
@option(
    "--format formats",
    "F",
    f"One of {', '.join(FORMATS)}. May be repeated.  [default: text]",
    multiple=True,
    callback=_formats,
)
@option(
    "--digits", "N", "Decimals of a figure in the tables.  [default: 4]", click.IntRange(*DIGITS)
)
@click.option(
    "--latex",
    type=click.Choice(LATEX_FORMS),
    help="The LaTeX environment of the tables.  [default: auto]",
)
@option("--latex-width", "W", "Fit LaTeX tables to a width, such as 345pt.", _width)
@_plural("latex-name", "NAME=TEX", "How LaTeX spells a method or a dataset.", _latex_name)
@option("--out", "DIR", "Also write tables/, figures/ and report.html there.", FOLDER)
@click.option(
    "--benchmark",
    is_flag=True,
    help="Add the shipped figures of the built-in methods. With no DIR, print their leaderboard.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the tests, and what moved, as JSON.")
def compare(**options: Any) -> None:
    """Make tables, tests and figures from results, fitting nothing.

    It reads results folders, and CSV files of figures quoted from papers. With no argument it
    reads the latest run under results/. The options override the `report` of the run's config.
    """
    if options["tolerances"] and not options["against"]:
        raise click.UsageError("--tolerance needs --against DIR, the results to check against.")
    if options["benchmark"] and options["against"]:
        raise click.UsageError("--benchmark does not go with --against. Run them one at a time.")

    from mlexp.report.compare import command

    options["metrics"] = _listed(options["metrics"])
    options |= {key: _files(key, options[key]) for key in FILES}
    flags = {key: value for key in KEYS if (value := options.pop(key, None)) not in (None, ())}
    request = command.Request(flags=flags, **options)
    if not command.compare(request, lambda text: click.echo(text.rstrip("\n"))):
        sys.exit(EXIT_CHECK)
