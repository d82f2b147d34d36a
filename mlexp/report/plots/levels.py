"""Gathers the curves over the share of missing or noisy labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import caption, damaged_cells, method_label
from mlexp.report.inputs.source import level_of
from mlexp.report.plots.sweep_data import Curves, Line
from mlexp.report.wording import listed

AXES = {"missing": "Missing labels (%)", "noise": "Label noise (%)"}


def over_levels(comparisons: Sequence[tuple[Study, Comparison]]) -> list[list[Curves]]:
    """For each kind of damage and each pick, the curves of every dataset."""
    groups: dict[tuple[str, str], dict[float, tuple[Study, Comparison]]] = {}
    for study, comparison in comparisons:
        if found := level_of(comparison.condition):
            groups.setdefault((found[0], comparison.label), {})[found[1]] = study, comparison
    return [
        _curves(kind, dict(sorted(levels.items())))
        for (kind, _), levels in groups.items()
        if len(levels) > 1
    ]


def _curves(kind: str, levels: dict[float, tuple[Study, Comparison]]) -> list[Curves]:
    study, first = next(iter(levels.values()))
    scope, (cells, fate) = replace(first, condition=""), damaged_cells(study, kind)
    methods = [m for m in first.ranked if all(m in c.ranked for _, c in levels.values())]
    others = listed(name for name in first.methods if name not in methods)

    def line(dataset: str, method: str) -> Line:
        figures = [
            [comparison.score(dataset, method, metric).mean for metric in study.measures]
            for _, comparison in levels.values()
        ]
        percents = [round(100 * level, 8) for level in levels]
        return Line(method, method_label(study, method), percents, np.array(figures))

    return [
        Curves(
            dataset,
            AXES[kind],
            kind,
            f"the share of the {cells} that are {fate}",
            scope,
            scope,
            caption(study, [scope], "Each point is the mean on the undamaged test data over"),
            [line(dataset, method) for method in methods],
            remarks=[f"Left out, lacking one figure at each level: {others}."] * bool(others),
        )
        for dataset in (first.datasets if methods else ())
    ]
