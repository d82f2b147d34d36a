"""Gathers the curves over the levels of a condition."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlexp.core.conditions import KINDS
from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import caption, damage_words, method_label
from mlexp.report.inputs.source import level_of
from mlexp.report.plots.sweep_data import Curves, Line
from mlexp.report.wording import listed


def over_levels(comparisons: Sequence[tuple[Study, Comparison]]) -> list[list[Curves]]:
    """For each kind of damage and each pick, the curves of every dataset."""
    groups: dict[tuple[str, str], dict[float, tuple[Study, Comparison]]] = {}
    for study, comparison in comparisons:
        if found := level_of(comparison.condition):
            groups.setdefault((found[0], comparison.label), {})[found[1]] = study, comparison
    curves = (_curves(kind, dict(sorted(levels.items()))) for (kind, _), levels in groups.items())
    return list(filter(None, curves))


def _curves(kind: str, levels: dict[float, tuple[Study, Comparison]]) -> list[Curves]:
    study, first = next(iter(levels.values()))
    datasets = Counter(name for _, comparison in levels.values() for name in comparison.datasets)
    scope, (axis, _, is_share, _) = replace(first, condition=""), KINDS[kind]
    methods = [m for m in first.ranked if all(m in c.ranked for _, c in levels.values())]
    others = listed(name for name in first.methods if name not in methods)

    def line(dataset: str, method: str) -> Line:
        own = {level: c for level, (_, c) in levels.items() if dataset in c.datasets}
        figures = [
            [comparison.score(dataset, method, metric).mean for metric in study.measures]
            for comparison in own.values()
        ]
        percents = [round(100**is_share * level, 8) for level in own]
        return Line(method, method_label(study, method), percents, np.array(figures))

    return [
        Curves(
            dataset,
            axis + " (%)" * is_share,
            kind,
            f"the level x of `{kind}`",
            scope,
            scope,
            damage_words(study, kind)
            + caption(study, [scope], " Each point is the mean on the undamaged test data over"),
            [line(dataset, method) for method in methods],
            remarks=[f"Left out, lacking one figure at each level: {others}."] * bool(others),
        )
        for dataset, count in datasets.items()
        if methods and count > 1
    ]
