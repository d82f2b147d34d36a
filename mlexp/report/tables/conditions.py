"""The table that papers on imperfect labels print: each dataset at each level, by methods."""

from collections.abc import Sequence
from dataclasses import replace

from mlexp.report.analysis.significance import Ranking
from mlexp.report.captions import damage_words, method_cell
from mlexp.report.inputs.source import level_of
from mlexp.report.table import Cell, Table, names
from mlexp.report.tables.scores import explained, marked
from mlexp.report.wording import direction, with_arrow


def level_tables(by_condition: Sequence[Sequence[Ranking]]) -> list[Table]:
    """One for each metric; none without several conditions."""
    if len(by_condition) < 2 or not by_condition[0][0].comparison.ranked:
        return []
    by_metric: dict[str, list[Ranking]] = {}
    for ranking in (ranking for some in by_condition for ranking in some):
        by_metric.setdefault(ranking.measure.name, []).append(ranking)
    return list(map(_table, by_metric.values()))


def _table(rankings: list[Ranking]) -> Table:
    study, measure = rankings[0].study, rankings[0].measure
    methods, digits = rankings[0].comparison.ranked, study.options.digits
    levels = [level_of(r.study.condition) or ("", 0) for r in rankings]
    kinds = list(dict.fromkeys(kind for kind, _ in levels))
    is_one_kind = len(kinds) == 1 and bool(kinds[0])
    body = [
        [
            Cell(dataset),
            Cell(f"{level:g}" if is_one_kind else r.study.condition or "none"),
            *marked(
                [r.comparison.score(dataset, m, measure.name) for m in methods], measure, digits
            ),
        ]
        for dataset in dict.fromkeys(name for r in rankings for name in r.study.datasets)
        for r, (_, level) in zip(rankings, levels, strict=True)
        if dataset in r.study.datasets
    ]
    table = Table(
        f"levels\t{measure.name}",
        f"{with_arrow(measure)} at each level",
        "".join(f" {damage_words(study, kind)}" for kind in kinds if kind),
        [
            *names("Dataset", "x" if is_one_kind else "Condition"),
            *(method_cell(study, m) for m in methods),
        ],
        body,
        stubs=2,
        subject=f"{measure.title} at each level ({direction(measure)})",
    )
    scope = replace(rankings[0].comparison, condition="")
    return explained(table, study, [scope], methods, [measure.name])
