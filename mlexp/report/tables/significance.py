"""The tables of test statistics."""

import math
from collections import defaultdict
from collections.abc import Sequence

from mlexp.report.analysis.significance import MOST_IN_ALL_PAIRS, Pair, Ranking
from mlexp.report.captions import caption, method_cell, notes_on, stem, titled
from mlexp.report.table import Cell, Table, names, number
from mlexp.report.wording import in_sentence, listed, with_arrow

SMALLEST_P = 0.0001
FRIEDMAN_COLUMNS = ("Metric", "Datasets", "Methods", "χ²", "p (χ²)", "F", "p (F)")


def significance_tables(rankings: Sequence[Ranking]) -> list[Table]:
    across = [ranking for ranking in rankings if ranking.testable]
    tables = [_friedman_table(across, rankings)] if across else []
    if _too_many_pairs(rankings):
        return tables
    for name, title, group in (
        ("wilcoxon", "Wilcoxon signed-rank tests", across),
        ("t-tests", "Corrected resampled t-tests", [r for r in rankings if not r.testable]),
    ):
        if paired := [ranking for ranking in group if ranking.pairs]:
            tables.append(_pairs_table(name, title, paired))
    return [*tables, _bayes_table(across)] if across else tables


def remarks(rankings: Sequence[Ranking]) -> list[str]:
    """What the tests left out or cannot show, said once for all the metrics that it concerns."""
    metrics = defaultdict(list)
    for ranking in rankings:
        for remark in (*ranking.left_out(), *ranking.limits()):
            metrics[remark].append(in_sentence(ranking.measure))
    return [
        remark if len(titles) == len(rankings) else f"On {listed(titles)}: {remark}"
        for remark, titles in metrics.items()
    ]


def omissions(rankings: Sequence[Ranking]) -> list[str]:
    """The remarks, and what only the tables leave out."""
    pairs = (
        f"Pairwise tests of over {MOST_IN_ALL_PAIRS} methods are left out; "
        "`mlexp compare` makes them with --control or --json."
    )
    return [*remarks(rankings), pairs] if _too_many_pairs(rankings) else remarks(rankings)


def _too_many_pairs(rankings: Sequence[Ranking]) -> bool:
    most = max(len(ranking.methods) for ranking in rankings)
    return rankings[0].study.options.control is None and most > MOST_IN_ALL_PAIRS


def _p_cell(p: float) -> Cell:
    return Cell(f"<{SMALLEST_P}") if p < SMALLEST_P else number(p, 4)


def _friedman_table(tested: Sequence[Ranking], rankings: Sequence[Ranking]) -> Table:
    study, comparison = tested[0].study, tested[0].comparison
    body, notes, alpha = [], omissions(rankings), study.options.alpha
    tests = ["Nemenyi", "Bonferroni-Dunn"] if study.options.control else ["Nemenyi"]
    for ranking in tested:
        n, k, result = len(ranking.datasets), len(ranking.methods), ranking.friedman
        f, p_f = number(result.f, 3), _p_cell(result.p_f)
        if math.isinf(result.f):
            f = Cell("∞")
            notes.append(
                f"F is unbounded where all {n} datasets rank the {k} methods alike. Its p is then "
                "the chance of that."
            )
        elif result.exact is not None and (result.exact > alpha) != (result.p_f > alpha):
            notes.append(
                f"For {ranking.measure.title}, F's p misleads on so few datasets. The exact p, "
                f"which decides, is {result.exact:.3g}."
            )
        sizes = [Cell(with_arrow(ranking.measure)), number(n, 0), number(k, 0)]
        cds = [number(ranking.critical_difference, 3), number(ranking.control_difference, 3)]
        body.append([*sizes, number(result.chi2, 3), _p_cell(result.p), f, p_f, *cds[: len(tests)]])
    return Table(
        stem(comparison, "friedman"),
        titled("Friedman tests", comparison),
        "χ² is Friedman's statistic and F is Iman and Davenport's, from one figure per dataset. "
        f"CD is the critical difference in average rank at α = {study.options.alpha:g}. "
        + caption(study, [comparison]),
        names(*FRIEDMAN_COLUMNS, *(f"{test} CD" for test in tests)),
        body,
        notes=[*dict.fromkeys(notes), *notes_on(study, [comparison], comparison.ranked)],
        subject="Friedman tests of the hypothesis that all methods perform alike",
    )


def _bayes_table(rankings: Sequence[Ranking]) -> Table:
    study, comparison = rankings[0].study, rankings[0].comparison
    rope = study.options.rope + " of their mean" * study.options.rope.endswith("%")
    return Table(
        stem(comparison, "bayes"),
        titled("Bayesian signed-rank tests", comparison),
        "Entries are the probabilities that A is better than B, practically equivalent, or worse. "
        f"Two figures are equivalent within {rope}. " + caption(study, [comparison]),
        names("Metric", "A", "B", "A better", "Equivalent", "B better"),
        [
            [
                Cell(with_arrow(ranking.measure)),
                *(method_cell(study, name) for name in pair),
                *(number(chance, 2) for chance in chances),
            ]
            for ranking in rankings
            for pair, chances in ranking.chances.items()
        ],
        notes=notes_on(study, [comparison], comparison.ranked),
        stubs=3,
    )


def _pairs_table(name: str, title: str, rankings: Sequence[Ranking]) -> Table:
    study, comparison = rankings[0].study, rankings[0].comparison
    alpha = study.options.alpha

    def cell(pair: Pair | None) -> Cell:
        if pair is None:
            return Cell("–")
        winner = f"{'A' if pair.lead > 0 else 'B'} wins" if pair.p_holm <= alpha else ""
        return _p_cell(pair.p_holm)._replace(aside=winner)

    columns = [{(pair.a, pair.b): pair for pair in ranking.pairs} for ranking in rankings]
    keys = dict.fromkeys(key for column in columns for key in column)
    if not rankings[0].testable:
        title += f" on {listed(dict.fromkeys(ranking.datasets[0] for ranking in rankings))}"
    return Table(
        stem(comparison, name),
        titled(title, comparison),
        "Entries are two-sided p-values, with Holm's correction within each metric. A winner is "
        f"named at α = {alpha:g}. " + caption(study, [comparison]),
        names("A", "B", *(with_arrow(ranking.measure) for ranking in rankings)),
        [
            [*(method_cell(study, m) for m in key), *(cell(column.get(key)) for column in columns)]
            for key in keys
        ],
        notes=[*remarks(rankings), *notes_on(study, [comparison], comparison.ranked)],
        subject=title,
        stubs=2,
    )
