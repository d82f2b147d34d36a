"""The papers' tables of results: one per metric, one per dataset, and picks side by side."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlexp.core.metrics import Metric
from mlexp.io.filenames import slug
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import caption, footnotes, method_cell
from mlexp.report.inputs.source import Score, merit
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.wording import listed, with_arrow

PARAMETER = re.compile(r"(^|, )([^\s,=]+)=")
MOST_SETTINGS = 25
"""Of one method in one table."""


class _Line(NamedTuple):
    method: str
    setting: str
    scores: list[Score]


def stem(name: str, comparison: Comparison) -> str:
    return f"{name}-{comparison.label}" if comparison.label else name


def titled(title: str, comparison: Comparison) -> str:
    label = "best over the sweep" if comparison.label == "best" else comparison.label
    return f"{title} ({label})" if label else title


def score_cell(score: Score, digits: int) -> Cell:
    if not score.known:
        return Cell("failed" if score.failed else "–")
    digits = digits if score.digits is None else min(digits, score.digits)
    std = "" if np.isnan(score.std) else f"{score.std:.{digits}f}"
    return number(score.mean, digits)._replace(std=std, aside=score.setting)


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
    name = stem(f"metric-{slug(measure.name)}", comparison)
    title = titled(with_arrow(measure), comparison)
    if comparison.spread:
        columns = [(dataset, measure) for dataset in comparison.datasets]
        return _by_method(study, comparison, name, title, comparison.datasets, columns)
    body = []
    for dataset in comparison.datasets:
        scores = [comparison.score(dataset, method, measure.name) for method in comparison.methods]
        body.append([Cell(dataset), *marked(scores, measure, study.options.digits)])
    footer, rank_notes = _rank_rows(ranking) if ranking.testable else ([], [])
    body, setting_notes = _shorten_settings(comparison, body)
    return Table(
        name,
        title,
        caption(study, [comparison], _lead(body)),
        [Cell("Dataset"), *(method_cell(study, method) for method in comparison.methods)],
        body,
        footer,
        [*setting_notes, *rank_notes, *_gap_notes(body), *footnotes(study, comparison.methods)],
    )


def dataset_table(study: Study, comparison: Comparison, dataset: str) -> Table:
    """Methods by metrics."""
    measures = study.measures.values()
    return _by_method(
        study,
        comparison,
        stem(f"dataset-{slug(dataset)}", comparison),
        titled(dataset, comparison),
        [with_arrow(measure) for measure in measures],
        [(dataset, measure) for measure in measures],
    )


def optimism_tables(study: Study) -> list[Table]:
    """`inner-cv` beside `best-on-test`: a table per metric, or one if there is one dataset."""
    if study.options.pick:
        return []
    honest, flattered = study.under("inner-cv"), study.under("best-on-test")
    cells = [
        (dataset, method)
        for dataset in study.datasets
        for method in study.methods
        if (dataset, method) in honest.cells
        and honest.cells[dataset, method][0].pick == "inner-cv"
        and flattered.cells[dataset, method][0].pick == "best-on-test"
    ]
    if not cells:
        return []
    digits = study.options.digits

    def row(label: str, dataset: str, method: str, metric: str) -> list[Cell]:
        pair = [comparison.score(dataset, method, metric) for comparison in (honest, flattered)]
        gap = number(pair[1].mean - pair[0].mean, digits, signed=True)
        return [
            Cell(label),
            method_cell(study, method),
            *(score_cell(s, digits) for s in pair),
            gap,
        ]

    def table(name: str, title: str, stub: str, body: list[list[Cell]]) -> Table:
        body, setting_notes = _shorten_settings(flattered, body)
        notes = ["The difference is best-on-test minus inner-cv.", *setting_notes]
        return Table(
            name,
            f"{title}: inner-cv beside best-on-test",
            caption(study, [honest, flattered], _lead(body)),
            names(stub, "Method", "inner-cv", "best-on-test", "Difference"),
            body,
            notes=[
                *notes,
                *_gap_notes(body),
                *footnotes(study, dict.fromkeys(m for _, m in cells)),
            ],
            stubs=2,
        )

    if len(study.datasets) == 1:
        body = [
            row(with_arrow(m), *cell, m.name) for m in study.measures.values() for cell in cells
        ]
        return [table("picks", study.datasets[0], "Metric", body)]
    return [
        table(
            f"picks-{slug(metric)}",
            with_arrow(measure),
            "Dataset",
            [row(dataset, dataset, method, metric) for dataset, method in cells],
        )
        for metric, measure in study.measures.items()
    ]


def _by_method(
    study: Study,
    comparison: Comparison,
    name: str,
    title: str,
    headings: Sequence[str],
    columns: Sequence[tuple[str, Metric]],
) -> Table:
    lines, notes = _lines(comparison, columns)
    cells = [
        marked([line.scores[position] for line in lines], measure, study.options.digits)
        for position, (_, measure) in enumerate(columns)
    ]
    stubs = ["Method", "Setting"] if any(line.setting for line in lines) else ["Method"]
    body = [
        [*[method_cell(study, line.method), Cell(line.setting)][: len(stubs)], *figures]
        for line, *figures in zip(lines, *cells, strict=True)
    ]
    body, setting_notes = _shorten_settings(comparison, body)
    methods = dict.fromkeys(line.method for line in lines)
    return Table(
        name,
        title,
        caption(study, [comparison], _lead(body)),
        names(*stubs, *headings),
        body,
        notes=[*setting_notes, *notes, *_gap_notes(body), *footnotes(study, methods)],
        stubs=len(stubs),
    )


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


def _rank_rows(ranking: Ranking) -> tuple[list[list[Cell]], list[str]]:
    comparison, ranks, options = ranking.comparison, ranking.average_ranks, ranking.study.options
    reference = options.control or min(ranks, key=ranks.__getitem__)

    def printed(method: str) -> np.ndarray:
        scores = (comparison.score(d, method, ranking.measure.name) for d in comparison.datasets)
        cells = (score_cell(score, options.digits) for score in scores)
        return np.array([float(cell.text) if cell.numeric else np.nan for cell in cells])

    def tally(method: str) -> Cell:
        gaps = merit(printed(reference) - printed(method), ranking.measure)
        counts = f"{(gaps > 0).sum()}/{(gaps == 0).sum()}/{(gaps < 0).sum()}"
        return Cell("" if method == reference else counts)

    scores = [Score(ranks.get(method, np.nan)) for method in comparison.methods]
    rows = [
        [Cell("Average rank"), *marked(scores, Metric("rank", "Rank", False), 2)],
        [Cell("Win/tie/loss"), *map(tally, comparison.methods)],
    ]
    meaning = f"Win/tie/loss counts the datasets for {reference} against each other method."
    return rows, [meaning, *ranking.left_out()]


def _shorten_settings(
    comparison: Comparison, body: list[list[Cell]]
) -> tuple[list[list[Cell]], list[str]]:
    """Write `(30)` for `(n_features=30)`, and name the parameters once, in a note."""
    shown = {cell.aside for row in body for cell in row if cell.aside}
    short = {setting: PARAMETER.sub(r"\1", setting) for setting in shown}
    methods: dict[str, dict[str, None]] = defaultdict(dict)
    for (_, method), rows in comparison.cells.items():
        for setting in shown.intersection(score.setting for score in rows[0].scores.values()):
            methods[listed(name for _, name in PARAMETER.findall(setting))][method] = None
    if not methods:
        return body, []
    meanings = [
        f"{parameters} for {listed(names)}" if len(methods) > 1 else parameters
        for parameters, names in methods.items()
    ]
    body = [[cell._replace(aside=short.get(cell.aside, "")) for cell in row] for row in body]
    return body, [f"In brackets: the best {'; '.join(meanings)}."]


def _lead(body: Sequence[Sequence[Cell]]) -> str:
    return "Mean ± std over" if any(cell.std for row in body for cell in row) else "From"


def _gap_notes(body: Sequence[Sequence[Cell]]) -> list[str]:
    texts = {cell.text for row in body for cell in row[1:]}
    meanings = {
        "failed": "failed: a fit or a metric failed here; manifest.json names the error.",
        "–": "–: no figure.",
    }
    return [meaning for text, meaning in meanings.items() if text in texts]
