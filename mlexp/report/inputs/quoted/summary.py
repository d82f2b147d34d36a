"""Reads a copy of a run's summary.csv, whose rows have settings, picks and conditions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from mlexp.core.metrics import Metric
from mlexp.errors import DataError, note, plain
from mlexp.metrics import find_metric
from mlexp.report.inputs.quoted.blocks import Block, Line
from mlexp.report.inputs.quoted.fields import score_of
from mlexp.report.inputs.source import Row, Score, Source, distinct_rows
from mlexp.report.wording import listed

COLUMNS = {"dataset", "method", "setting", "pick", "splits", "status"}


class Summary(Source):
    """Its rows may hold a user's metric that `measures` lacks, since no run gives its direction."""


def is_summary(blocks: Sequence[Block]) -> bool:
    return len(blocks) == 1 and COLUMNS.issubset(map(plain, blocks[0].header.fields))


def read_summary(path: Path, block: Block, own: Sequence[Metric], swept: Collection[str]) -> Source:
    """`swept` are methods known to have a sweep, which the rows of one pick do not show."""
    header, described = list(map(plain, block.header.fields)), {plain(m.name): m for m in own}
    measures, names = {}, []
    for key, heading in zip(header, block.header.fields, strict=True):
        if measure := described.get(key) or find_metric(heading):
            measures[measure.name] = measure
        if measure or f"{key}std" in header:
            names.append(measure.name if measure else heading)
    if unknown := [name for name in names if name not in measures]:
        note(
            f"{path} does not say which way is better for {listed(unknown)}, so no table has it. "
            f"Say so with --metric, as in '{unknown[0]}↑'."
        )
    rows, seen = [], set()
    for line in block.body:
        if line.is_lone and line.fields[0].startswith(("#", "`")):
            continue
        row = _row(path, line, header, names)
        if (cell := (row.dataset, row.condition, row.method, row.setting, row.pick)) in seen:
            raise DataError(
                f"{path}:{line.number}: a second row for {row.method} on {row.dataset}."
            )
        seen.add(cell)
        rows.append(row)
    if not any(score.known for row in rows for score in row.scores.values()):
        raise DataError(f"{path} holds no figures.")
    return Summary(path.name, measures, distinct_rows(rows, {*swept, *_differing(rows)}))


def _row(path: Path, line: Line, header: Sequence[str], metrics: Sequence[str]) -> Row:
    cells = dict(zip(header, line.fields, strict=False))
    if cells.get("status", "").lower() not in ("ok", "failed") or any(line.fields[len(header) :]):
        raise DataError(f"{path}:{line.number}: this row does not match the header's columns.")
    scores = {}
    for metric in metrics:
        column = plain(metric)
        mean, std = (score_of(cells.get(name, "")) for name in (column, f"{column}std"))
        if mean is None or std is None:
            raise DataError(f"{path}:{line.number}: cannot read its {metric} as a number.")
        failed, setting = cells["status"].lower() == "failed", cells.get(f"{column}setting", "")
        scores[metric] = (
            Score(failed=True) if failed else Score(mean.mean, std.mean, False, setting)
        )
    names = cells["dataset"], cells["method"]
    return Row(
        *names, scores, cells["setting"], cells["pick"], condition=cells.get("condition", "")
    )


def _differing(rows: Sequence[Row]) -> set[str]:
    """The methods whose rows on some dataset differ in setting or in figures."""
    settings, figures = defaultdict(set), defaultdict(set)
    for row in rows:
        cell = row.method, row.dataset, row.condition
        settings[cell].update([row.setting] if row.setting else [])
        figures[cell].add(str([score.mean for score in row.scores.values()]))
    return {cell[0] for cell in figures if len(settings[cell]) > 1 or len(figures[cell]) > 1}
