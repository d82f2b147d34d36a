"""The work of `mlexp compare`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlexp.core.report_options import Options
from mlexp.errors import ConfigError, note
from mlexp.report.compare import arguments, changes
from mlexp.report.contents import Contents
from mlexp.report.inputs.source import Run, Source
from mlexp.report.output import write
from mlexp.report.tables.significance import remarks
from mlexp.terminal import say


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    options: Options
    formats: Sequence[str]
    out: Path | None
    as_json: bool
    against: Path | None
    tolerance: float


def compare(request: Request, show: Callable[[str], None]) -> bool:
    """Show and write what is asked for. False if the check against earlier results fails."""
    write.require_libraries(request.formats)
    paths = request.paths or [arguments.latest_run()]
    if not request.paths:
        say(f"Reading {paths[0]}")
    sources = arguments.read_sources(paths, request.options.metrics)
    folder = _destination(request, sources)
    form = next((form for form in request.formats if form in write.RENDERERS), "text")
    passed = True
    if request.against is not None:
        text, passed = _check(request, request.against, sources, form)
        (say if request.as_json else show)(text)
        if folder is None and not request.as_json:
            return passed
    contents = Contents(arguments.make_study(sources, request.options))
    if request.as_json:
        show(_as_json(contents))
    elif request.against is None:
        show(write.printed(contents.tables, form, contents.remarks))
    if folder is not None:
        write.write(contents, folder, request.formats)
        say(f"The report is in {folder}")
    return passed


def _destination(request: Request, sources: Sequence[Source]) -> Path | None:
    """Nothing is written unless --out is given, or a format cannot be printed."""
    if request.out is not None:
        return request.out
    unprinted = [form for form in request.formats if form not in write.RENDERERS]
    if not unprinted and len(request.formats) < 2:
        return None
    if len(sources) == 1 and isinstance(sources[0], Run) and request.options == Options():
        return sources[0].results.folder
    raise ConfigError(
        f"--format {(unprinted or request.formats)[-1]} is written to files. "
        "Name their folder with --out."
    )


def _check(
    request: Request, against: Path, sources: Sequence[Source], form: str
) -> tuple[str, bool]:
    options = request.options
    (old,) = arguments.read_sources([against], options.metrics)
    old.name = against.as_posix()
    metrics = arguments.metric_names(options.metrics, [old, *sources])
    found = changes.moves(sources, old, request.tolerance, metrics, options.pick)
    if not found:
        return f"Nothing moved against {old.name}.", True
    table = changes.moves_table(found, old, request.tolerance, options.digits)
    return write.printed([table], form), found[0].kind not in changes.FAULTS


def _as_json(contents: Contents) -> str:
    """The format has room for one comparison: the first that gives every method one figure."""
    rankings = contents.tested[0]
    if label := rankings[0].comparison.label:
        note(f"The JSON is for the pick {label}. Choose another with --pick.")
    for remark in remarks(rankings):
        note(remark)
    data = {ranking.measure.name: ranking.as_data() for ranking in rankings}
    return json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False)
