"""The answer of a study, in sentences and in small tables."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mlexp.errors import counted
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.standings import Standing, mean_ranks, place_of, standings
from mlexp.report.analysis.study import Comparison
from mlexp.report.captions import caption, method_cell, notes_on, scope_of, stem, titled
from mlexp.report.inputs.source import Score, merit
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.tables.scores import RANK, marked
from mlexp.report.wording import in_sentence, listed, with_arrow


def answer(rankings: Sequence[Ranking]) -> str:
    """Who leads, by how much, and whether that is significant. Empty with one method."""
    found = standings(rankings)
    if not found:
        return ""
    study, overall = rankings[0].study, mean_ranks(rankings)
    firsts = Counter(standing.best for standing in found if not standing.is_tied)
    opening = _opening(rankings[0].comparison)
    if not firsts:
        return f"{opening}No method leads alone on any metric."
    winner = min(firsts, key=lambda name: (-firsts[name], overall.get(name, np.inf)))
    won = [standing for standing in found if standing.best == winner and not standing.is_tied]
    example = next((s for s in won if s.ranking.measure.name == "average_precision"), won[0])
    datasets, metric = example.ranking.datasets, in_sentence(example.ranking.measure)
    best = f"has the best average rank over {len(datasets)} datasets"
    best = best if datasets[1:] else f"is best on {datasets[0]}"
    share = f"on {len(won)} of {len(found)} metrics" if found[1:] else f"in {metric}"
    others = listed(f"{name} on {n}" for name, n in firsts.most_common() if name != winner)
    lead = f"{abs(example.lead):.{study.options.digits}f}"
    margin = f"it leads {example.second} by {lead}"
    if datasets[1:]:
        side = "ahead" if example.lead >= 0 else "behind"
        wins, ties, _ = example.tally
        tied = f", ties on {ties}" if ties else ""
        margin = (
            f"it beats the runner-up, {example.second}, on {wins} of them{tied}, and is "
            f"{lead} {side} on average"
        )
    sentences = [
        f"{opening}{winner} {best} {share}{others and f' ({others})'}.",
        f"In {metric} {margin}.",
        _significance(won, study.options.alpha),
    ]
    control = study.options.control
    if control in overall and control != winner:
        place = place_of(control, overall)
        sentences.append(f"The control, {control}, is number {place} of {len(overall)} overall.")
    return " ".join(sentences)


def _opening(comparison: Comparison) -> str:
    if comparison.label == "best":
        under = comparison.condition and f", under {comparison.condition}"
        return f"With each sweep at its best on the test rows{under}: "
    return f"Under {scope}: " if (scope := scope_of(comparison)) else ""


def _significance(won: Sequence[Standing], alpha: float) -> str:
    tested = [standing for standing in won if standing.tested]
    if not tested:
        return "No test of significance is possible."
    level = f"At α = {alpha:g}"
    rivals = [name for name in tested[0].ranking.methods if name != tested[0].best]
    if not any(standing.beaten for standing in tested):
        are_all_tested = all(name in standing.tested for name in rivals for standing in tested)
        others = "other method" if are_all_tested else "method that it could be tested against"
        return f"{level} it is not significantly better than any {others}."
    clear = sum(standing.second in standing.beaten for standing in tested)
    always = [name for name in rivals if all(name in s.beaten for s in tested)]
    how_many = f"all {len(tested)}" if tested[2:] else "both"
    metrics = f" on {how_many} of those metrics" if tested[1:] else ""
    if always == rivals:
        return f"{level} it is significantly better than every other method{metrics}."
    who = listed(always) if len(always) < 5 else f"{len(always)} of the {len(rivals)} others"
    rest = f" It is significantly better than {who}{metrics}." if always else ""
    how = f"significant on {counted(clear, 'metric')}" if clear else "not significant"
    if not any(standing.second in standing.tested for standing in tested):
        how = "untested"
    return f"{level} its lead over the runner-up is {how}.{rest}"


def summary_tables(rankings: Sequence[Ranking]) -> list[Table]:
    """The best method on each metric; none with one method."""
    found = standings(rankings)
    if not found:
        return []
    study, comparison = rankings[0].study, rankings[0].comparison
    digits, across = study.options.digits, any(s.ranking.testable for s in found)

    def row(standing: Standing) -> list[Cell]:
        ranking, tested = standing.ranking, standing.tested
        mean = merit(
            ranking.merits[:, ranking.methods.index(standing.best)].mean(), ranking.measure
        )
        return [
            Cell(with_arrow(ranking.measure)),
            method_cell(study, standing.best)._replace(aside="tied" * standing.is_tied),
            number(ranking.average_ranks[standing.best], 2) if across else number(mean, digits),
            method_cell(study, standing.second),
            number(standing.lead, digits, signed=True),
            *([Cell("/".join(map(str, standing.tally)))] if across else []),
            Cell(f"{len(standing.beaten)} of {len(tested)}" if tested else "no test"),
        ]

    test = "the corrected resampled t-test with Holm's correction"
    if across:
        control = study.options.control
        test = "Friedman's test and then Nemenyi's"
        test += f" (Bonferroni-Dunn for {control})" if control else ""
    return [
        Table(
            stem(comparison, "summary"),
            titled("The best on each metric", comparison),
            f"The lead is how much better it is than the runner-up{', on average' * across}. "
            f"Significance is by {test} at α = {study.options.alpha:g}. "
            + caption(study, [comparison]),
            names(
                *("Metric", "Best", "Average rank" if across else "Figure", "Runner-up", "Lead"),
                *["Win/tie/loss"] * across,
                "Significantly beats",
            ),
            list(map(row, found)),
            notes=notes_on(study, [comparison], comparison.ranked),
            subject="The best method on each metric",
        )
    ]


def rank_tables(rankings: Sequence[Ranking]) -> list[Table]:
    """Methods by metrics, best first; none without several datasets and methods."""
    tested = [ranking for ranking in rankings if ranking.testable]
    if not tested:
        return []
    study, comparison, overall = tested[0].study, tested[0].comparison, mean_ranks(tested)
    columns = [(r.measure.title, r.average_ranks) for r in tested]
    methods = list(dict.fromkeys([*overall, *(m for r in tested for m in r.methods)]))
    header, body = _ranks(rankings[0], methods, columns + [("Mean", overall)] * (len(tested) > 1))
    left_out = dict.fromkeys(remark for ranking in tested for remark in ranking.left_out())
    return [
        Table(
            stem(comparison, "ranks"),
            titled("Average ranks ↓", comparison),
            caption(study, [comparison]),
            header,
            body,
            notes=[*left_out, *notes_on(study, [comparison], methods)],
            subject="Average rank over the datasets on each metric (lower is better)",
        )
    ]


def condition_tables(by_condition: Sequence[Sequence[Ranking]]) -> list[Table]:
    """Methods by conditions; none without several of each."""
    first = by_condition[0][0]
    columns = [(some[0].study.condition or "none", mean_ranks(some)) for some in by_condition]
    methods = [name for name in first.study.methods if any(name in c for _, c in columns)]
    if len(columns) < 2 or len(methods) < 2:
        return []
    return [
        Table(
            "ranks by condition",
            "Average ranks by condition ↓",
            "Methods are ranked within each condition, and the ranks are averaged over the "
            "datasets and metrics. " + caption(first.study, []),
            *_ranks(first, methods, columns),
            notes=notes_on(first.study, [first.comparison], methods),
            subject="Average rank under each condition (lower is better)",
        )
    ]


def _ranks(
    ranking: Ranking, methods: Sequence[str], columns: Sequence[tuple[str, dict[str, float]]]
) -> tuple[list[Cell], list[list[Cell]]]:
    cells = [
        marked([Score(ranks.get(m, np.nan)) for m in methods], RANK, 2) for _, ranks in columns
    ]
    body = [[method_cell(ranking.study, m), *row] for m, *row in zip(methods, *cells, strict=True)]
    return names("Method", *(title for title, _ in columns)), body
