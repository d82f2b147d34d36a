"""The papers' tables of results: one per metric, and one per dataset."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlexp.core.metrics import Metric
from mlexp.errors import counted
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import (
    OPENING,
    QUOTED,
    caption,
    method_cell,
    method_label,
    notes_on,
    stem,
    titled,
)
from mlexp.report.inputs.source import Score, merit
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables import against_control
from mlexp.report.wording import direction, listed, with_arrow

PARAMETER = re.compile(r"(^|, )([^\s,=]+)=")
RANK = Metric("rank", "Rank", False)
SPREAD_LEAD = "Entries are the mean ± standard deviation over"
GAPS = {
    "failed": "failed: a fit or a metric failed here; manifest.json names the error.",
    "–": "–: no figure.",
}
MOST_SETTINGS = 25
"""Of one method in one table."""


class _Line(NamedTuple):
    method: str
    setting: str
    scores: list[Score]


def score_cell(score: Score, digits: int) -> Cell:
    if not score.known:
        return Cell("failed" if score.failed else "–")
    digits = digits if score.digits is None else min(digits, score.digits)
    std = "" if np.isnan(score.std) else f"{score.std:.{digits}f}"
    flags = QUOTED if score.borrowed else ""
    return number(score.mean, digits)._replace(std=std, aside=score.setting, flags=flags)


def marked(scores: Sequence[Score], measure: Metric, digits: int) -> list[Cell]:
    """Cells with the best and the second best marked, as judged on the printed digits."""
    cells = [score_cell(score, digits) for score in scores]
    merits = [merit(float(cell.text), measure) if cell.numeric else None for cell in cells]
    known = [value for value in merits if value is not None]
    if len(known) < 2:
        return cells
    best, *others = sorted(set(known), reverse=True)
    for position, value in enumerate(merits):
        if value == best:
            cells[position] = cells[position]._replace(mark="best")
        elif len(known) > 2 and value in others[:1]:
            cells[position] = cells[position]._replace(mark="second")
    return cells


def metric_table(ranking: Ranking) -> Table:
    """Datasets by methods; or methods by datasets, to make room for a row for each setting."""
    study, comparison, measure = ranking.study, ranking.comparison, ranking.measure
    methods, datasets = comparison.methods, comparison.datasets
    name, title = stem(comparison, "metric", measure.name), titled(with_arrow(measure), comparison)
    place = counted(len(datasets), "dataset") if datasets[1:] else datasets[0]
    subject = f"{measure.title} of {counted(len(methods), 'method')} on {place}"
    subject += f" ({direction(measure)})"
    columns = [(dataset, ranking) for dataset in datasets]
    if comparison.spread:
        return _by_method(name, title, subject, datasets, columns)
    body = []
    for dataset in datasets:
        scores = [comparison.score(dataset, method, measure.name) for method in methods]
        cells = zip(methods, marked(scores, measure, study.options.digits), strict=True)
        signed = (against_control.signed(cell, ranking, dataset, m) for m, cell in cells)
        body.append([Cell(dataset), *signed])
    footer, notes = _rank_rows(ranking, body) if ranking.testable else ([], [])
    if datasets[1:] and ranking.outcomes:
        footer.append(against_control.count_row(ranking))
    header = [Cell("Dataset"), *(method_cell(study, method) for method in methods)]
    notes += against_control.untested(columns)
    text = against_control.sentence([ranking])
    table = Table(name, title, text, header, body, footer, notes, subject=subject, across="Method")
    return explained(table, study, [comparison], methods, [measure.name])


def dataset_table(rankings: Sequence[Ranking], dataset: str) -> Table:
    """Methods by metrics."""
    comparison = rankings[0].comparison
    return _by_method(
        stem(comparison, "dataset", dataset),
        titled(dataset, comparison),
        f"Results of {counted(len(comparison.methods), 'method')} on {dataset}",
        [with_arrow(ranking.measure) for ranking in rankings],
        [(dataset, ranking) for ranking in rankings],
    )


def method_table(rankings: Sequence[Ranking], method: str) -> Table:
    """Datasets by metrics, for a method with one figure on each."""
    study, comparison = rankings[0].study, rankings[0].comparison

    def row(dataset: str) -> list[Cell]:
        scores = (comparison.score(dataset, method, r.measure.name) for r in rankings)
        return [Cell(dataset), *(score_cell(score, study.options.digits) for score in scores)]

    title = titled(method_label(study, method), comparison)
    header = names("Dataset", *(with_arrow(ranking.measure) for ranking in rankings))
    body = list(map(row, comparison.datasets))
    table = Table(stem(comparison, "method", method), title, "", header, body)
    return explained(table, study, [comparison], [method])


def _by_method(
    name: str,
    title: str,
    subject: str,
    headings: Sequence[str],
    columns: Sequence[tuple[str, Ranking]],
) -> Table:
    rankings = [ranking for _, ranking in columns]
    study, comparison = rankings[0].study, rankings[0].comparison
    lines, notes = _lines(comparison, [(dataset, r.measure) for dataset, r in columns])
    cells = []
    for position, (dataset, ranking) in enumerate(columns):
        scores = [line.scores[position] for line in lines]
        pairs = zip(lines, marked(scores, ranking.measure, study.options.digits), strict=True)
        cells.append([against_control.signed(c, ranking, dataset, at.method) for at, c in pairs])
    stubs = ["Method", "Setting"] if any(line.setting for line in lines) else ["Method"]
    body = [
        [*[method_cell(study, line.method), Cell(line.setting)][: len(stubs)], *figures]
        for line, *figures in zip(lines, *cells, strict=True)
    ]
    header = names(*stubs, *headings)
    if any(ranking.outcomes for ranking in rankings) and len(columns) > 1:
        header.append(Cell(against_control.COUNT))
        for line, row in zip(lines, body, strict=True):
            row.append(against_control.count(r.outcomes.get((d, line.method)) for d, r in columns))
    notes += against_control.untested(columns)
    text, metrics = against_control.sentence(rankings), [r.measure.name for r in rankings]
    table = Table(name, title, text, header, body, (), notes, len(stubs), subject=subject)
    return explained(table, study, [comparison], comparison.methods, metrics)


def _lines(
    comparison: Comparison, columns: Sequence[tuple[str, Metric]]
) -> tuple[list[_Line], list[str]]:
    lines, thinned = [], []
    for method in comparison.methods:
        rows = {
            dataset: {
                row.setting if method in comparison.spread else "": row.scores
                for row in comparison.cells.get((dataset, method), ())
            }
            for dataset in dict.fromkeys(dataset for dataset, _ in columns)
        }
        settings = list(dict.fromkeys(setting for part in rows.values() for setting in part))
        if len(settings) > MOST_SETTINGS:
            thinned.append(f"the {len(settings):,} settings of {method}")
            positions = np.linspace(0, len(settings) - 1, MOST_SETTINGS).round().astype(int)
            settings = [settings[position] for position in positions]
        for setting in settings or [""]:
            scores = [rows[d].get(setting, {}).get(m.name, Score()) for d, m in columns]
            lines.append(_Line(method, setting, scores))
    remark = (
        f"Only {MOST_SETTINGS} of {listed(thinned)} are shown and marked, evenly spaced; "
        "summary.csv has them all."
    )
    return lines, [remark] if thinned else []


def _rank_rows(ranking: Ranking, body: list[list[Cell]]) -> tuple[list[list[Cell]], list[str]]:
    methods, ranks = ranking.comparison.methods, ranking.average_ranks
    leader = ranking.control or min(ranks, key=ranks.__getitem__)
    printed = np.array([[float(c.text) if c.numeric else np.nan for c in row[1:]] for row in body])
    leads = merit(printed[:, [methods.index(leader)]] - printed, ranking.measure)
    tallies = [
        Cell("" if name == leader else f"{(gaps > 0).sum()}/{(gaps == 0).sum()}/{(gaps < 0).sum()}")
        for name, gaps in zip(methods, leads.T, strict=True)
    ]
    scores = [Score(ranks.get(method, np.nan)) for method in methods]
    rows = [
        [Cell("Average rank"), *marked(scores, RANK, 2)],
        [Cell(f"Win/tie/loss of {leader}"), *tallies],
    ]
    meaning = (
        f"Win/tie/loss counts the datasets on which {leader} beats, equals or trails a method."
    )
    return rows, [meaning, *ranking.left_out()]


def explained(
    table: Table,
    study: Study,
    comparisons: Sequence[Comparison],
    methods: Iterable[str],
    metrics: Iterable[str] | None = None,
) -> Table:
    """A table of scores, with what all of them say around its own caption and notes."""
    table = _with_short_settings(table, comparisons[-1])
    cells = [cell for row in table.body for cell in row[1:]]
    lead = SPREAD_LEAD if any(cell.std for cell in cells) else OPENING
    gaps = [meaning for text, meaning in GAPS.items() if any(cell.text == text for cell in cells)]
    notes = [*table.notes, *gaps, *notes_on(study, comparisons, methods, metrics)]
    return replace(table, caption=caption(study, comparisons, lead) + table.caption, notes=notes)


def _with_short_settings(table: Table, comparison: Comparison) -> Table:
    """Write `(30)` for `(n_features=30)`, and name the parameters once, in a note."""
    shown = {cell.aside for row in table.body for cell in row if cell.aside}
    short = {setting: PARAMETER.sub(r"\1", setting) for setting in shown}
    methods: dict[str, dict[str, None]] = defaultdict(dict)
    for (_, method), rows in comparison.cells.items():
        for setting in shown.intersection(score.setting for score in rows[0].scores.values()):
            methods[listed(name for _, name in PARAMETER.findall(setting))][method] = None
    if not methods:
        return table
    meanings = [
        f"{parameters} for {listed(names)}" if len(methods) > 1 else parameters
        for parameters, names in methods.items()
    ]
    body = [[cell._replace(aside=short.get(cell.aside, "")) for cell in row] for row in table.body]
    remark = f"In brackets: the best {'; '.join(meanings)}."
    return replace(table, body=body, notes=[remark, *table.notes])
