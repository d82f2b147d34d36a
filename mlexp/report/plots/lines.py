"""Draws panels of lines or points that share a legend."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.inputs.source import is_number
from mlexp.report.plots import canvas, panels

MOST_MARKERS = 10
MOST_UNNUMBERED = 12
TITLE_LETTERS = 30
GREY_DOT = {"color": "0.75", "marker": "o", "markersize": 2, "zorder": 1}


class Series(NamedTuple):
    label: str
    style: int
    """From -1 down for the dotted lines of baselines."""
    xs: Sequence[Any]
    """Empty for a level line."""
    ys: FloatArray


class Panel(NamedTuple):
    title: str
    xlabel: str
    ylabel: str
    series: Sequence[Series]


class Chart(NamedTuple):
    heading: str
    note: str
    panels: Sequence[Panel]


def draw_curves(figure: Any, chart: Chart) -> None:
    from matplotlib.ticker import MaxNLocator

    for axes, panel in _laid_out(figure, chart):
        values = list({str(x): x for series in panel.series for x in series.xs}.values())
        numeric = all(map(is_number, values))
        places = {str(x): x if numeric else place for place, x in enumerate(values)}
        ends = [min(places.values(), default=0), max(places.values(), default=1)]
        for series in panel.series:
            xs = [places[str(x)] for x in series.xs] or ends
            step = math.ceil(len(xs) / MOST_MARKERS)
            ys = np.broadcast_to(series.ys, len(xs))
            axes.plot(xs, ys, **_style(series.style), markevery=(series.style % step, step))
        if logarithmic := panels.is_geometric(values):
            axes.set_xscale("log")
            axes.minorticks_off()
        if not numeric:
            axes.set_xlim(ends[0] - 0.5, ends[1] + 0.5)
        if logarithmic or not numeric:
            values = sorted(values) if numeric else values
            positions, labels = panels.ticks(values)
            axes.set_xticks([places[str(values[position])] for position in positions], labels)
        else:
            whole = all(isinstance(value, int) for value in values)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))


def draw_points(figure: Any, chart: Chart) -> None:
    """One point for each series, over a logarithmic axis.

    Many are told apart by number. One without a label is a grey dot.
    """
    from matplotlib.ticker import LogLocator

    labels = list(dict.fromkeys(s.label for panel in chart.panels for s in panel.series if s.label))
    numbers = {label: n for n, label in enumerate(labels, 1) if len(labels) > MOST_UNNUMBERED}
    for axes, panel in _laid_out(figure, chart, numbers, linestyle="", markersize=5):
        for label, style, xs, ys in panel.series:
            look = _style(style) | {"markersize": 5} if label else GREY_DOT
            axes.plot(xs, ys, **look | {"linestyle": ""})
            if numbers:
                axes.annotate(
                    numbers[label], (xs[0], ys[0]), (3, 1), textcoords="offset points", fontsize=5.5
                )
        times = [series.xs[0] for series in panel.series]
        axes.set_xscale("log")
        axes.set_xlim(min(times) / 2, max(times) * 2)
        steps = (1, 2, 5) if max(times) < 10 * min(times) else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=6))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.margins(y=0.1)


def _laid_out(
    figure: Any, chart: Chart, numbers: dict[str, int] | None = None, **changes: Any
) -> list[tuple[Any, Panel]]:
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator

    styles = {s.label: s.style for panel in chart.panels for s in panel.series if s.label}
    entries = [
        (
            f"{numbers[label]} {label}" if numbers else label,
            Line2D([], [], **_style(style) | changes),
        )
        for label, style in sorted(styles.items(), key=lambda item: item[1] < 0)
    ]
    titles = [
        "\n".join(canvas.folded(line, TITLE_LETTERS) for line in panel.title.split("\n"))
        for panel in chart.panels
    ]
    digits = max(map(_tick_digits, chart.panels))
    margins = (0.16 + 0.062 * digits + 0.16 * any(panel.ylabel for panel in chart.panels), 0.13)
    labels = [(title, p.xlabel, p.ylabel) for title, p in zip(titles, chart.panels, strict=True)]
    made = panels.add_panels(figure, labels, chart.heading, chart.note, margins, entries)
    for axes in made:
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return list(zip(made, chart.panels, strict=True))


def _tick_digits(panel: Panel) -> int:
    """About how many letters the longest label on its vertical axis has."""
    values = np.concatenate([[], *(series.ys for series in panel.series)])
    values = values[np.isfinite(values)]
    if not len(values) or not values.any():
        return 5
    largest = abs(values).max()
    decimals = max(0, -math.floor(math.log10((np.ptp(values) or largest / 10) / 5)))
    return min(len(f"{largest:.{decimals}f}") + bool(values.min() < 0), 12)


def _style(style: int) -> dict[str, Any]:
    if style < 0:
        return {"color": "0.35", "linestyle": (0, (1, -style)), "linewidth": 1.6, "zorder": 1}
    return canvas.line_style(style)
