"""Draws curves and heat maps, with a panel for each metric."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlexp.core.metrics import Metric
from mlexp.io.filenames import slug
from mlexp.report.analysis.study import Study
from mlexp.report.captions import footnotes, key_to_signs, leaks, method_label, setup_phrase
from mlexp.report.inputs.source import is_number, merit
from mlexp.report.plots import canvas
from mlexp.report.plots.sweep_data import SIZE_AXIS, Curves, Grid
from mlexp.report.wording import listed, with_arrow

PANEL_INCHES = (2.9, 2.3)
LEGEND_LETTERS = 44
MOST_LINES = 30
MOST_MARKERS = 10
MOST_TICKS = 7
MOST_PRINTED_CELLS = (6, 8)
# Marker and dash tell lines apart in greyscale; the counts share no factor, so pairs do not repeat.
MARKERS = "os^Dv*PX<>hpd1+"
DASHES = ("-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)))
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#b0559a", "#b8860b", "#4d9fd0")


def curve_plot(study: Study, chart: Curves) -> canvas.Plot:
    lines, baselines = chart.lines[:MOST_LINES], chart.baselines[: len(DASHES) * 2]
    cut = len(chart.lines) + len(chart.baselines) - len(lines) - len(baselines)
    axis = chart.axis.lower() if chart.axis == SIZE_AXIS else chart.axis
    remark = [f"{cut} more lines are left out."] if cut else []
    if any(np.isnan(line.figures).any() for line in lines):
        remark.append("Failed or undefined figures leave gaps.")
    heading = ". ".join([chart.dataset + key_to_signs(study, chart.methods), *remark])
    shown, measures = replace(chart, lines=lines, baselines=baselines), [*study.measures.values()]
    return canvas.render(
        f"curve-{slug(chart.dataset)}-by-{slug(axis.replace(' ', '-'))}",
        f"{chart.dataset} by {axis}",
        _caption(study, chart.methods, remark),
        [chart.dataset, axis, *(f"{line.label}{line.xs}" for line in lines)],
        lambda figure: _draw_curves(figure, measures, shown, heading),
    )


def heat_map(study: Study, grid: Grid) -> canvas.Plot:
    title = f"{method_label(study, grid.method)} on {grid.dataset}"
    if rest := grid.parameters[2:]:
        title += f", mean over {listed(rest)}"
    remark = ["Darker is better; the best cell is outlined, and a failed one is hatched."]
    heading = title + key_to_signs(study, [grid.method])
    return canvas.render(
        f"heat-{slug(grid.dataset)}-of-{slug(grid.method)}",
        title,
        _caption(study, [grid.method], remark),
        [title, *grid.parameters, *map(str, (*grid.xs, *grid.ys))],
        lambda figure: _draw_grids(figure, [*study.measures.values()], grid, heading),
    )


def _caption(study: Study, methods: Sequence[str], remarks: Sequence[str]) -> str:
    opening = f"Every setting's mean on the test rows, over {setup_phrase(study.runs)}."
    return " ".join([opening, *remarks, *leaks(study, methods), *footnotes(study, methods)])


def _columns(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def _panels(
    figure: Any, count: int, heading: str, margins: tuple[float, float], below: float = 0.0
) -> list[Any]:
    """Fixed positions, since a layout engine would draw everything twice more."""
    columns = _columns(count)
    rows = -(-count // columns)
    left, right = margins
    cell_width, cell_height = PANEL_INCHES[0] - 0.8 + left + right, PANEL_INCHES[1]
    width = columns * cell_width
    heading = canvas.folded(heading, int(width / canvas.INCHES_PER_LETTER))
    height = canvas.heading_inches(heading) + rows * cell_height + below
    figure.set_size_inches(width, height)
    canvas.add_heading(figure, heading)
    panels = []
    for position in range(count):
        row, column = divmod(position, columns)
        x, y = column * cell_width + left, below + (rows - 1 - row) * cell_height + 0.48
        size = (cell_width - left - right) / width, (cell_height - 0.7) / height
        panels.append(figure.add_axes((x / width, y / height, *size)))
    return panels


def _draw_curves(figure: Any, measures: list[Metric], chart: Curves, heading: str) -> None:
    from matplotlib.ticker import MaxNLocator

    lines, baselines = chart.lines, chart.baselines
    labels = [canvas.folded(line.label, LEGEND_LETTERS) for line in (*lines, *baselines)]
    entry = max(map(canvas.text_inches, labels)) + 0.7
    per_row = max(1, min(len(labels), int(_columns(len(measures)) * PANEL_INCHES[0] / entry)))
    tallest = max(
        sum(label.count("\n") + 1 for label in column)
        for column in np.array_split(np.array(labels), per_row)
    )
    panels = _panels(figure, len(measures), heading, (0.62, 0.18), 0.15 + 0.17 * tallest)
    values = list({str(x): x for line in lines for x in line.xs}.values())
    numeric = all(map(is_number, values))
    places = {str(x): x if numeric else place for place, x in enumerate(values)}
    ends = [min(places.values()), max(places.values())]
    logarithmic = numeric and _is_geometric(values)
    for metric, (axes, measure) in enumerate(zip(panels, measures, strict=True)):
        handles = []
        for position, line in enumerate(lines):
            xs = [places[str(x)] for x in line.xs] or ends
            ys = np.broadcast_to(line.figures[:, metric], len(xs))
            handles += axes.plot(xs, ys, **_line_style(position, len(xs)))
        for position, line in enumerate(baselines):
            dots = (0, (1, 1 + position))
            ys = np.repeat(line.figures[:, metric], 2)
            handles += axes.plot(ends, ys, color="0.35", linestyle=dots, linewidth=1.6, zorder=1)
        axes.set_title(with_arrow(measure), y=1, pad=4)
        axes.set_xlabel(chart.axis)
        axes.yaxis.set_major_locator(MaxNLocator(5))
        if logarithmic:
            axes.set_xscale("log")
            axes.minorticks_off()
        if not numeric:
            axes.set_xlim(ends[0] - 0.5, ends[1] + 0.5)
        if logarithmic or not numeric:
            shown = _thinned(sorted(values) if numeric else values)
            axes.set_xticks([places[str(x)] for x in shown], [_short(x, len(shown)) for x in shown])
        else:
            whole = all(isinstance(value, int) for value in values)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))
    legend = figure.legend(
        handles,
        ["-"] * len(handles),
        loc="lower center",
        ncols=per_row,
        frameon=False,
        handlelength=3.5,
    )
    # Set afterwards, since a legend drops a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def _line_style(position: int, points: int) -> dict[str, Any]:
    step = -(-points // MOST_MARKERS)
    return {
        "color": COLOURS[position % len(COLOURS)],
        "linestyle": DASHES[position % len(DASHES)],
        "linewidth": 0.9,
        "marker": MARKERS[position % len(MARKERS)],
        "markersize": 4,
        "markeredgewidth": 0.7,
        "markerfacecolor": "none" if position % 2 else None,
        "markevery": (position % step, step),
    }


def _is_geometric(values: Sequence[float]) -> bool:
    """Whether the values spread more evenly on a logarithmic axis, as 0.01, 0.1, 1 and 10 do."""
    return min(values) > 0 and len(values) > 2 and float(np.median(values)) < max(values) / 5


def _thinned(values: Sequence[Any]) -> Sequence[Any]:
    return values[:: -(-len(values) // MOST_TICKS)]


def _short(value: Any, among: int) -> str:
    if is_number(value):
        return f"{value:.6g}"
    letters = max(5, 30 // among)
    text = canvas.folded(str(value), 1000)
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def _draw_grids(figure: Any, measures: list[Metric], grid: Grid, heading: str) -> None:
    from matplotlib.patches import Rectangle
    from matplotlib.ticker import MaxNLocator

    across, up = (_thinned(list(enumerate(values))) for values in (grid.xs, grid.ys))
    printed = len(grid.xs) <= MOST_PRINTED_CELLS[0] and len(grid.ys) <= MOST_PRINTED_CELLS[1]
    y_labels = [_short(y, 2) for _, y in up]
    margins = (0.4 + max(map(canvas.text_inches, y_labels)), 0.15 if printed else 0.7)
    panels = _panels(figure, len(measures), heading, margins)
    for metric, (axes, measure) in enumerate(zip(panels, measures, strict=True)):
        figures = grid.figures[:, :, metric]
        axes.patch.set(hatch="///" if np.isnan(figures).any() else None, edgecolor="0.6")
        colours = "viridis_r" if measure.higher_is_better else "viridis"
        image = axes.imshow(figures, colours, origin="lower", aspect="auto", interpolation="none")
        axes.set_title(with_arrow(measure), y=1, pad=4)
        axes.set(xlabel=grid.parameters[0], ylabel=grid.parameters[1])
        axes.set_xticks([i for i, _ in across], [_short(x, len(across)) for _, x in across])
        axes.set_yticks([i for i, _ in up], y_labels)
        if np.isnan(figures).all():
            continue
        row, column = np.unravel_index(np.nanargmax(merit(figures, measure)), figures.shape)
        corner = (float(column) - 0.5, float(row) - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="#ff9d00", linewidth=2))
        if printed:
            _print_cells(axes, image, figures)
        else:
            figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), ticks=MaxNLocator(4))


def _print_cells(axes: Any, image: Any, figures: Any) -> None:
    for (row, column), value in np.ndenumerate(figures):
        if not np.isnan(value):
            colour = "white" if image.to_rgba(value)[1] < 0.6 else "black"
            text = f"{value:.{3 if abs(value) < 10 else 1}f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=6.5)
