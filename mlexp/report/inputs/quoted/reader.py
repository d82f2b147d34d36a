"""Collects the figures of a quoted file."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from mlexp.core.metrics import Metric
from mlexp.core.report_options import condition_name
from mlexp.errors import DataError, note, plain, suggest
from mlexp.metrics import METRICS
from mlexp.report.inputs.quoted.blocks import LAYOUTS, Block, Line, read_blocks
from mlexp.report.inputs.quoted.fields import has_figure, score_of
from mlexp.report.inputs.quoted.layout import SUMMARY, Layout
from mlexp.report.inputs.quoted.summary import is_summary, read_summary
from mlexp.report.inputs.source import Row, Score, Source
from mlexp.report.wording import with_arrow

TABLE_NUMBER = re.compile(r"(?i)^(table|表) ?\w+[.:]? ")
IN_PERCENT = re.compile(r"[(\[]\s*(in )?%\s*[)\]]")


class UnnamedMetricError(DataError):
    """Neither a table of one metric nor the command line says which it is."""


def read_quoted(
    path: Path,
    asked: Sequence[Metric] = (),
    own: Sequence[Metric] = (),
    swept: Collection[str] = (),
) -> Source:
    """`asked` are the metrics named on the command line; `own` and `swept` are the runs' own
    metrics and swept methods.
    """
    reader, blocks = _Reader(), read_blocks(path)
    if is_summary(blocks):
        return read_summary(path, blocks[0], [*asked, *own], swept)
    for block in blocks:
        reader.read(block, Layout(path, block, asked, own))
    if not any(score.known for scores in reader.scores.values() for score in scores.values()):
        raise DataError(f"{path} holds no figures. {LAYOUTS}")
    rows = [Row(d, m, scores, condition=c) for (d, m, c), scores in reader.scores.items()]
    return Source(path.name, reader.measures, rows)


class _Reader:
    def __init__(self) -> None:
        self.measures: dict[str, Metric] = {}
        self.scores: dict[tuple[str, str, str], dict[str, Score]] = {}
        self._spellings: dict[tuple[str, str], str] = {}

    def read(self, block: Block, layout: Layout) -> None:
        one_metric = "metric" not in layout.stubs and (
            layout.across != "metric" or not any(layout.means.values())
        )
        innermost = max(layout.stubs, key=layout.stubs.__getitem__)
        # A merged cell is saved with its text in the first of its rows, so names carry down.
        names: dict[str, str] = {}
        for line in block.body:
            if line.fields[0].startswith("#") and not has_figure(line.fields[1:]):
                continue
            if one_metric and line.is_lone and (metric := _metric_in(layout, line, line.fields)):
                names["metric"] = metric
                continue
            stubs = {r: "".join(line.fields[c : c + 1]) for r, c in layout.stubs.items()}
            names.pop(innermost, None)
            names.update({role: name for role, name in stubs.items() if name})
            if line.is_lone or SUMMARY.fullmatch(plain(names.get("dataset", ""))):
                continue
            fields = layout.fields(line)
            if lacking := [role for role in layout.stubs if role not in names]:
                raise layout.error(line, f"this row names no {lacking[0]}.")
            if one_metric and "metric" not in names:
                names["metric"] = _only_metric(block, layout)
            for column, heading in layout.means.items():
                std = fields[layout.spreads[column]] if column in layout.spreads else ""
                cell = {**names, layout.across: heading} if heading else names
                self._add(layout, line, cell, fields[column], std)

    def _add(self, layout: Layout, line: Line, names: dict[str, str], mean: str, std: str) -> None:
        measure = layout.measure(line, metric := names.get("metric", ""))
        if measure is None:
            raise layout.error(
                line,
                f"{metric!r} is no known metric.{suggest(metric, METRICS)} "
                "For another one, put ↑ or ↓ after its name.",
            )
        dataset, method = (self._spelt(role, names[role]) for role in ("dataset", "method"))
        score, spread = (score_of(text, percent="%" in metric) for text in (mean, std))
        place = f"{measure.name} of {method} on {dataset}"
        if score is None or spread is None:
            raise layout.error(
                line,
                f"cannot read {mean if score is None else std!r} as {place}. "
                "Write it as 0.512, 0.512±0.013 or 0.512 (0.013), or as - if it is missing.",
            )
        if measure.is_share and (score.mean < 0 or score.mean > 1):
            note(
                f"{layout.path}: some figures for {measure.name} lie outside 0 to 1. "
                "If they are percentages, put (%) after the metric's name."
            )
        self.measures.setdefault(measure.name, measure)
        condition = condition_name(names.get("condition", ""))
        scores = self.scores.setdefault((dataset, method, condition), {})
        earlier = scores.get(measure.name, Score())
        if earlier.known and score.known and earlier.mean != score.mean:
            raise layout.error(
                line,
                f"a second figure for {place}. Keep one per dataset, never one per fold, and "
                "give each setting its own name as a method.",
            )
        if not earlier.known:
            scores[measure.name] = score._replace(std=spread.mean) if spread.known else score

    def _spelt(self, role: str, name: str) -> str:
        """A name as it was first written: one file may have both `ML-kNN` and `ML-KNN`."""
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        return self._spellings.setdefault((role, key), name)


def _metric_in(layout: Layout, line: Line, titles: Sequence[str]) -> str | None:
    for title in (TABLE_NUMBER.sub("", title) for title in titles):
        if title and layout.measure(line, title):
            return title
    return None


def _only_metric(block: Block, layout: Layout) -> str:
    """From the top left cell, the lines above it, the file's name or --metric."""
    path, asked, header = layout.path, layout.asked, block.header
    titles = [header.fields[min(layout.stubs.values())], *block.titles]
    if metric := _metric_in(layout, header, titles):
        return metric
    measure = layout.measure(header, path.stem)
    if measure and len(asked) == 1 and measure != asked[0]:
        raise DataError(
            f"{path} is named for {measure.name}, but --metric says {asked[0].name}. "
            "Rename the file, or mend the flag."
        )
    if measure is None and len(asked) != 1:
        raise UnnamedMetricError(
            f"{path} holds one metric, but does not say which. Name it with one --metric, "
            "as in --metric hamming_loss, or in the top left cell."
        )
    percent = any(map(IN_PERCENT.search, titles))
    return with_arrow(measure or asked[0]) + (" (%)" if percent else "")
