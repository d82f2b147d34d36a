"""Heat maps over two parameters, with a panel for each metric."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.analysis.study import Study
from mlexp.report.captions import caption, key_to_signs, method_label, notes_on, stem, titled
from mlexp.report.plots import canvas, panels
from mlexp.report.plots.sweep_data import Grid
from mlexp.report.wording import listed, with_arrow

MOST_PRINTED_CELLS = (5, 8)


class Maps(NamedTuple):
    heading: str
    note: str
    metrics: Sequence[tuple[str, bool]]
    """Each title, and whether higher is better."""
    grid: Grid


def heat_map(study: Study, grid: Grid) -> canvas.Plot:
    scope, (across, up, *rest) = study.scope, grid.parameters
    title = f"{method_label(study, grid.method)} on {grid.dataset}"
    title = titled(title + (f", mean over {listed(rest)}" if rest else ""), scope)
    sentences = [
        f"Sensitivity of {grid.method} to {across} and {up} on {grid.dataset}.",
        caption(study, [scope], "Each cell is the mean on the test data over"),
        *([f"It is also averaged over {listed(rest)}."] if rest else []),
        "Darker is better, and the best cell is outlined.",
    ]
    failed = ["Hatched cells failed or are undefined."] if np.isnan(grid.figures).any() else []
    metrics = [(with_arrow(m), m.higher_is_better) for m in study.measures.values()]
    return canvas.Plot(
        stem(scope, "heat", grid.dataset, "of", grid.method),
        title,
        " ".join(sentences),
        [*failed, *notes_on(study, [], [grid.method])],
        draw,
        Maps(title, key_to_signs(study, [grid.method]), metrics, grid),
    )


def draw(figure: Any, maps: Maps) -> None:
    from matplotlib.patches import Rectangle
    from matplotlib.ticker import MaxNLocator

    grid = maps.grid
    across, up = panels.ticks(grid.xs), panels.ticks(grid.ys)
    printed = len(grid.xs) <= MOST_PRINTED_CELLS[0] and len(grid.ys) <= MOST_PRINTED_CELLS[1]
    margins = (0.32 + max(map(canvas.text_inches, up[1])), 0.1 if printed else 0.56)
    labels = [(title, grid.parameters[0], grid.parameters[1]) for title, _ in maps.metrics]
    made = panels.add_panels(figure, labels, maps.heading, maps.note, margins)
    for metric, (axes, (_, upward)) in enumerate(zip(made, maps.metrics, strict=True)):
        figures = grid.figures[:, :, metric]
        axes.patch.set(hatch="///" if np.isnan(figures).any() else None, edgecolor="0.6")
        colours = "viridis_r" if upward else "viridis"
        image = axes.imshow(figures, colours, origin="lower", aspect="auto", interpolation="none")
        axes.set_xticks(*across)
        axes.set_yticks(*up)
        if np.isnan(figures).all():
            continue
        row, column = np.unravel_index(np.nanargmax(figures if upward else -figures), figures.shape)
        corner = (float(column) - 0.5, float(row) - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="#ff9d00", linewidth=2))
        if printed:
            _print_cells(axes, image, figures)
        else:
            figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), ticks=MaxNLocator(4))


def _print_cells(axes: Any, image: Any, figures: FloatArray) -> None:
    for (row, column), value in np.ndenumerate(figures):
        if not np.isnan(value):
            colour = "white" if image.to_rgba(value)[1] < 0.6 else "black"
            text = f"{value:.{3 if abs(value) < 10 else 1}f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=6.5)
