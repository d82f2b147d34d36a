"""Curves over a parameter or a level of damage: a figure for a dataset, or one for a metric."""

from collections.abc import Sequence

import numpy as np

from mlexp.report.analysis.study import Study
from mlexp.report.captions import key_to_signs, notes_on, stem, titled
from mlexp.report.plots import lines
from mlexp.report.plots.canvas import Plot
from mlexp.report.plots.sweep_data import Curves
from mlexp.report.wording import direction, with_arrow

MOST_LINES = 30
MOST_BASELINES = 8
MOST_PANELS = 12


def dataset_plot(study: Study, curves: Curves) -> Plot:
    """A panel for each metric."""
    styles = _styles(study, [curves])
    panels = [
        lines.Panel(with_arrow(measure), curves.axis, "", _series(curves, styles, metric))
        for metric, measure in enumerate(study.measures.values())
    ]
    name = stem(curves.scope, "curve", curves.dataset, "by", curves.key)
    return _plot(study, [curves], name, curves.dataset, f"Results on {curves.dataset}", panels)


def metric_plots(study: Study, by_dataset: Sequence[Curves]) -> list[Plot]:
    """For each metric, a panel for each dataset."""
    plots, styles, first = [], _styles(study, by_dataset), by_dataset[0]
    count = -(-len(by_dataset) // MOST_PANELS)
    for metric, measure in enumerate(study.measures.values()):
        for part, positions in enumerate(np.array_split(range(len(by_dataset)), count), start=1):
            some = [by_dataset[position] for position in positions]
            panels = [lines.Panel(c.dataset, c.axis, "", _series(c, styles, metric)) for c in some]
            number = str(part) if count > 1 else ""
            name = stem(first.scope, "curves", measure.name, "by", first.key, number)
            subject = f"{measure.title} ({direction(measure)})"
            plots.append(_plot(study, some, name, with_arrow(measure), subject, panels))
    return plots


def _plot(
    study: Study,
    shown: Sequence[Curves],
    name: str,
    heading: str,
    subject: str,
    panels: Sequence[lines.Panel],
) -> Plot:
    first, remarks = shown[0], list(shown[0].remarks)
    methods = list(dict.fromkeys(method for curves in shown for method in curves.methods))
    if cut := max(len(c.lines[MOST_LINES:]) + len(c.baselines[MOST_BASELINES:]) for c in shown):
        remarks.append(f"{cut} more lines are left out.")
    if any(np.isnan(series.ys).any() for panel in panels for series in panel.series):
        remarks.append("Failed or undefined figures leave gaps.")
    note = " ".join([key_to_signs(study, methods, first.basis), *remarks]).strip()
    return Plot(
        name,
        titled(f"{heading} by {first.key}", first.scope),
        f"{subject} against {first.phrase}. {first.caption}",
        [*remarks, *notes_on(study, [first.basis], methods)],
        lines.draw_curves,
        lines.Chart(titled(heading, first.scope), note, panels),
    )


def _styles(study: Study, shown: Sequence[Curves]) -> dict[str, int]:
    """A method keeps its style in every figure. Its further lines take unused ones."""
    own = {line.label: line.method for curves in shown for line in curves.lines}
    order = list(study.methods)
    styles: dict[str, int] = {}
    for label, method in own.items():
        if order.index(method) not in styles.values():
            styles[label] = order.index(method)
    unused = (style for style in range(len(own) + len(order)) if style not in {*styles.values()})
    styles |= {label: next(unused) for label in own if label not in styles}
    baselines = dict.fromkeys(line.label for curves in shown for line in curves.baselines)
    return styles | {label: -1 - position for position, label in enumerate(baselines)}


def _series(curves: Curves, styles: dict[str, int], metric: int) -> list[lines.Series]:
    return [
        lines.Series(line.label, styles[line.label], line.xs, line.figures[:, metric])
        for line in (*curves.lines[:MOST_LINES], *curves.baselines[:MOST_BASELINES])
    ]
