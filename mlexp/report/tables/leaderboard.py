"""The benchmark's methods in order, with the user's own among them."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlexp.errors import counted
from mlexp.report.analysis.elo import Rating, ratings
from mlexp.report.analysis.significance import Ranking
from mlexp.report.captions import method_cell, notes_on, stem, titled
from mlexp.report.inputs.benchmark import Benchmark
from mlexp.report.inputs.source import Score
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import marked
from mlexp.report.wording import listed, with_arrow

HEADLINE = ("average_precision", "ranking_loss", "hamming_loss", "micro_f1", "macro_f1")
"""Two metrics of the scores and three of the decisions, for when the user names none."""


def leaderboard_tables(rankings: Sequence[Ranking]) -> list[Table]:
    """One table, or none if the benchmark is not among the inputs."""
    if not (shown := _shown(rankings)) or not (rated := ratings(shown)):
        return []
    study, comparison = shown[0].study, shown[0].comparison
    shared = [name for name in shown[0].datasets if all(name in r.datasets for r in shown)]

    def column(ranking: Ranking) -> list[Cell]:
        figures = comparison.means(ranking.measure.name, shared, list(rated))
        means = figures.mean(axis=0) if shared else np.full(len(rated), np.nan)
        return marked(list(map(Score, means)), ranking.measure, study.options.digits)

    body = [
        [
            method_cell(study, name)._replace(
                aside="" if study.methods[name].is_shipped else "yours"
            ),
            number(_place(name, rated), 0),
            number(own.rating, 0),
            Cell(f"{own.low:.0f} to {own.high:.0f}"),
            number(100 * own.win_rate, 0),
            number(own.datasets, 0),
            *cells,
            number(sum(comparison.seconds(dataset, name) for dataset in shared), 1),
        ]
        for (name, own), *cells in zip(rated.items(), *map(column, shown), strict=True)
    ]
    metrics = (with_arrow(ranking.measure) for ranking in shown)
    return [
        Table(
            stem(comparison, "leaderboard"),
            titled("Leaderboard", comparison),
            "Elo comes from a game between each two methods on each metric and each dataset that "
            "both ran on, with a 95% bootstrap interval over the datasets. The slowest methods ran "
            "on fewer. The metrics are means, and the time a sum with tuning, over the datasets "
            f"that all ran on: {listed(shared)}.",
            names("Method", "Place", "Elo ↑", "Interval", "Wins %", "Datasets", *metrics, "CPU s"),
            body,
            notes=notes_on(study, [comparison], rated),
            subject="The methods of the benchmark, best first",
        )
    ]


def places(rankings: Sequence[Ranking]) -> list[str]:
    """For each of the user's methods, its place, and how many others are clearly apart."""
    shown = _shown(rankings)
    rated, said = ratings(shown) if shown else {}, []
    for name, own in rated.items():
        if shown[0].study.methods[name].is_shipped:
            continue
        text = f"{name} is number {_place(name, rated)} of {len(rated)}."
        if own.datasets > 1:
            below = sum(other.high < own.low for other in rated.values())
            above = sum(other.low > own.high for other in rated.values())
            text += (
                f" Its interval lies above those of {counted(below, 'method')}, and below those "
                f"of {above}."
            )
        said.append(text)
    return said


def _place(name: str, rated: Mapping[str, Rating]) -> int:
    return 1 + sum(other.rating > rated[name].rating for other in rated.values())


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
