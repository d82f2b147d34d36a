"""The benchmark's methods in order, with the user's own among them."""

from collections.abc import Sequence

import numpy as np

from mlexp.errors import counted
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.standings import mean_ranks, place_of
from mlexp.report.captions import method_cell, notes_on, stem, titled
from mlexp.report.inputs.benchmark import Benchmark
from mlexp.report.inputs.source import Score, merit
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import marked
from mlexp.report.wording import in_sentence, listed, with_arrow

HEADLINE = ("average_precision", "ranking_loss", "hamming_loss", "micro_f1", "macro_f1")
"""Two metrics of the scores and three of the decisions, for when the user names none."""
BEHIND = "•"


def leaderboard_tables(rankings: Sequence[Ranking]) -> list[Table]:
    """One table, or none if the benchmark is not among the inputs."""
    shown = _shown(rankings)
    if not shown:
        return []
    study, comparison, overall = shown[0].study, shown[0].comparison, mean_ranks(shown)
    datasets = [name for name in shown[0].datasets if all(name in r.datasets for r in shown)]
    columns = [_column(ranking, list(overall)) for ranking in shown]
    body = [
        [
            method_cell(study, name)._replace(
                aside="" if study.methods[name].is_shipped else "yours"
            ),
            number(place_of(name, overall), 0),
            number(overall[name], 1),
            *cells,
            number(sum(comparison.seconds(dataset, name) for dataset in datasets), 1),
        ]
        for name, *cells in zip(overall, *columns, strict=True)
    ]
    notes = [*dict.fromkeys(remark for ranking in shown for remark in ranking.left_out())]
    if any(cell.sign for row in body for cell in row):
        notes.append(
            f"{BEHIND} Significantly behind the method of best rank on that metric, by Friedman's "
            f"and Nemenyi's tests at α = {study.options.alpha:g}."
        )
    splits = "splits" if len(datasets) > 1 else "split"
    return [
        Table(
            stem(comparison, "leaderboard"),
            titled("Leaderboard", comparison),
            f"On the given {splits} of {listed(datasets)}. A metric is the "
            "mean over the datasets, and the time their sum, tuning included. The rank is the mean "
            "over the metrics and datasets, and sets the order.",
            names("Method", "Place", "Rank ↓", *(with_arrow(r.measure) for r in shown), "CPU s"),
            body,
            notes=[*notes, *notes_on(study, [comparison], overall)],
            subject="The methods of the benchmark, best first",
        )
    ]


def places(rankings: Sequence[Ranking]) -> list[str]:
    """For each of the user's methods, its place, and how many gaps to it are significant."""
    shown = _shown(rankings)
    overall = mean_ranks(shown)
    said = []
    for name in (name for name in overall if not shown[0].study.methods[name].is_shipped):
        ranking = next((r for r in shown if r.measure.name == HEADLINE[0]), shown[0])
        text = f"{name} is number {place_of(name, overall)} of {len(overall)}."
        if ranking.testable:
            ranks, alpha = ranking.average_ranks, ranking.study.options.alpha
            gaps = np.array(list(ranks.values())) - ranks[name]
            least = ranking.control_difference if ranking.friedman.best_p <= alpha else np.inf
            beaten, ahead = int((gaps >= least).sum()), int((gaps <= -least).sum())
            text += (
                f" In {in_sentence(ranking.measure)} it is significantly better than "
                f"{counted(beaten, 'method') if beaten else 'no method'}, and worse than "
                f"{ahead or 'none'} (Bonferroni-Dunn, α = {alpha:g})."
            )
        said.append(text)
    return said


def _shown(rankings: Sequence[Ranking]) -> list[Ranking]:
    study = rankings[0].study
    benchmark = next((run for run in study.runs if isinstance(run, Benchmark)), None)
    if benchmark is None:
        return []
    by_name = {
        r.measure.name: r for r in rankings if r.methods and r.measure.name in benchmark.measures
    }
    is_chosen = len(study.sources) > 1 or study.options.metrics
    return list(by_name.values()) if is_chosen else [by_name[name] for name in HEADLINE]


def _column(ranking: Ranking, methods: Sequence[str]) -> list[Cell]:
    means = dict(zip(ranking.methods, ranking.merits.mean(axis=0), strict=True))
    scores = [Score(merit(means[name], ranking.measure)) for name in methods]
    cells = marked(scores, ranking.measure, ranking.study.options.digits)
    if not ranking.testable or ranking.friedman.best_p > ranking.study.options.alpha:
        return cells
    ranks = ranking.average_ranks
    limit = min(ranks.values()) + ranking.critical_difference
    return [
        cell._replace(sign=BEHIND * (ranks[name] >= limit))
        for cell, name in zip(cells, methods, strict=True)
    ]
