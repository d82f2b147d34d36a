"""The work of `mlexp compare`."""

import json
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlexp.errors import ConfigError, note
from mlexp.report.analysis.elo import ratings
from mlexp.report.compare import arguments, changes, options
from mlexp.report.contents import Contents
from mlexp.report.formats.latex import Latex
from mlexp.report.inputs.benchmark import benchmark_for
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import Source
from mlexp.report.output import write
from mlexp.report.tables.leaderboard import leaderboard_tables, places
from mlexp.report.tables.significance import remarks
from mlexp.terminal import say


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    flags: Mapping[str, Any]
    """The options of the report that were given, as typed."""
    formats: Sequence[str]
    out: Path | None
    as_json: bool
    against: Path | None
    tolerances: Sequence[tuple[str, tuple[float, bool]]]
    """Each with its metric as typed, or the empty name."""
    benchmark: bool


def compare(request: Request, show: Callable[[str], None]) -> bool:
    """Show and write what is asked for. False if the check against earlier results fails."""
    write.require_libraries(request.formats)
    sources = _sources(request)
    folder = _destination(request, sources)
    form = next((form for form in request.formats if form in write.SUFFIXES), "text")
    check: dict[str, Any] = {}
    if request.against is not None:
        text, check = _check(request, request.against, sources, form)
        (say if request.as_json else show)(text)
        if folder is None and not request.as_json:
            return bool(check["ok"])
    try:
        contents = options.make_contents(sources, request.flags)
    except ConfigError as error:
        # The flags may name just what went missing, which is the check's to report.
        if check.get("ok", True) or folder is not None:
            raise
        note(str(error))
        show(_dumped(check))
        return False
    if request.as_json:
        show(_dumped(check | {k: v for k, v in _tests(contents).items() if k not in check}))
    elif "tables" in request.flags:
        show(write.printed(contents.table_files, form, write.latex_of(contents)))
    elif request.benchmark:
        show(_leaderboard(contents, form))
    elif request.against is None:
        show(write.printed(contents.tables, form, write.latex_of(contents), contents.remarks))
    if folder is not None:
        write.write(contents, folder, request.formats)
        say(f"The report is in {folder}")
    return bool(check.get("ok", True))


def _sources(request: Request) -> list[Source]:
    paths = list(request.paths)
    if not paths and not request.benchmark:
        paths = [arguments.latest_run()]
        say(f"Reading {paths[0]}")
    sources = arguments.read_sources(paths, request.flags.get("metrics", ()))
    return [*sources, benchmark_for(sources)] if request.benchmark else sources


def _leaderboard(contents: Contents, form: str) -> str:
    """All the tables of so many methods would fill a thousand lines."""
    tables = [table for some in contents.leading for table in leaderboard_tables(some)]
    said = [sentence for some in contents.leading for sentence in places(some)]
    return write.printed(tables, form, write.latex_of(contents), said if form == "text" else ())


def _destination(request: Request, sources: Sequence[Source]) -> Path | None:
    """Nothing is written unless --out is given, or a format cannot be printed."""
    if request.out is not None:
        return request.out
    unprinted = [form for form in request.formats if form not in write.SUFFIXES]
    if not unprinted and len(request.formats) < 2:
        return None
    if len(sources) == 1 and isinstance(run := sources[0], Run) and not request.benchmark:
        stored = run.options
        if all(getattr(stored, key) == value for key, value in request.flags.items()):
            return run.results.folder
    raise ConfigError(
        f"--format {(unprinted or request.formats)[-1]} is written to files. "
        "Name their folder with --out."
    )


def _check(
    request: Request, against: Path, sources: Sequence[Source], form: str
) -> tuple[str, dict[str, Any]]:
    """What moved, as text and as JSON data. Only flags narrow it, never a config's `report`."""
    (old,) = arguments.read_sources([against], request.flags.get("metrics", ()), sources)
    old.name = against.as_posix()
    # Both runs usually come from one config, and have its name.
    new = list(map(copy, sources))
    for source in new:
        source.name = source.results.folder.as_posix() if isinstance(source, Run) else source.name
    both = [*new, old]
    only = options.from_flags(request.flags, both)
    tolerances = {
        word and arguments.metric_names([word], both, "--tolerance")[0]: changes.Tolerance(*amount)
        for word, amount in request.tolerances
    }
    found = changes.moves(new, old, tolerances, only)
    moved = [move.as_data() for move in found]
    data = {"moved": moved, "ok": all(move["ok"] for move in moved)}
    if not found:
        return f"Nothing moved against {old.name}.", data
    table = changes.moves_table(found, old, tolerances, only.digits)
    return write.printed([table], form, Latex(only)), data


def _tests(contents: Contents) -> dict[str, Any]:
    """By metric, the first comparison that gives every method one figure, in each condition."""
    compared = contents.firsts(contents.tested)
    comparison = compared[0][0].comparison
    if comparison.label:
        note(f"The JSON is for the pick {comparison.label}. Choose another with --pick.")
    if compared[1:]:
        note(
            f"The JSON is for {comparison.condition or 'no condition'}, and has every condition "
            "under `conditions`. Choose another with --condition."
        )
    data: dict[str, Any] = {}
    for rankings in compared:
        condition = rankings[0].comparison.condition
        for remark in remarks(rankings):
            note(remark)
        for ranking in rankings:
            rated = ratings([ranking]).items()
            tests = ranking.as_data() | {"elo": {name: r._asdict() for name, r in rated}}
            entry = data.setdefault(ranking.measure.name, dict(tests))
            if condition or compared[1:]:
                entry.setdefault("condition", condition)
                entry.setdefault("conditions", {})[condition] = tests
    return data


def _dumped(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False)
