"""The radar plot: a spoke for each dataset, and a closed line for each method."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.standings import featured
from mlexp.report.captions import key_to_signs, method_label, notes_on, stem, titled
from mlexp.report.inputs.source import NOISE
from mlexp.report.plots import canvas, panels
from mlexp.report.wording import in_sentence

LEAST_DATASETS = 3
MOST_METHODS = 10
WORST, BEST = 0.1, 0.5
RADIUS_INCHES = 1.1
LABEL_LETTERS = 16


class Web(NamedTuple):
    heading: str
    note: str
    datasets: Sequence[str]
    lines: Sequence[tuple[str, int, FloatArray]]
    """Each with its label and its style."""
    control: int | None
    """Its style."""


def radii(merits: FloatArray) -> FloatArray:
    """Each row rescaled from its worst value to its best. If they all tie, all are best."""
    behind = merits.max(axis=1, keepdims=True) - merits
    spread = behind.max(axis=1, keepdims=True)
    return BEST - (BEST - WORST) * behind / np.where(spread > NOISE, spread, np.inf)


def radar_plot(ranking: Ranking) -> canvas.Plot:
    study, comparison, measure = ranking.study, ranking.comparison, ranking.measure
    ranks, order = ranking.average_ranks, list(study.methods)
    best = featured(study, ranks, MOST_METHODS)
    by_method = dict(zip(ranking.methods, radii(ranking.merits).T, strict=True))
    shown = [name for name in ranking.methods if name in best]
    cut = []
    if len(shown) < len(ranks):
        cut = [f"Only {len(shown)} of {len(ranks)} methods are drawn; all set the scale."]
    title = titled(measure.title, comparison)
    lines = [(method_label(study, name), order.index(name), by_method[name]) for name in shown]
    note = " ".join([key_to_signs(study, shown, comparison), *cut]).strip()
    control = None if ranking.control is None else order.index(ranking.control)
    return canvas.Plot(
        stem(comparison, "radar", measure.name),
        titled(f"{measure.title}: radar", comparison),
        f"Standing in {in_sentence(measure)} on each dataset, rescaled from {WORST} for the worst "
        f"method to {BEST} for the best. The rescaling stretches even a small gap to the full "
        "range and depends on which methods are compared. The enclosed area depends on the order "
        "of the datasets, and has no meaning.",
        [*cut, *ranking.left_out(), *notes_on(study, [comparison], shown, [measure.name])],
        draw,
        Web(title, note, ranking.datasets, lines, control),
    )


def draw(figure: Any, web: Web) -> None:
    """Positions are radii from the centre, with the first spoke upward."""
    labels = [canvas.folded(name, LABEL_LETTERS) for name in web.datasets]
    radius = RADIUS_INCHES * max(1, len(labels) / 20)
    beside = max(map(canvas.text_inches, labels)) + 0.15
    above = 0.1 + 0.14 * max(label.count("\n") + 1 for label in labels)
    frame = canvas.Frame(
        web.heading, web.note, span := max(2 * (radius + beside), panels.LEAST_WIDTH)
    )
    legend = panels.Legend([label for label, _, _ in web.lines], span)
    width, height = frame.put(figure, 2 * (radius + above) + legend.height)
    corner = 0.5 - radius / width, (frame.below + legend.height + above) / height
    box = (*corner, 2 * radius / width, 2 * radius / height)
    axes = figure.add_axes(box, xlim=(-BEST, BEST), ylim=(-BEST, BEST))
    axes.set_axis_off()
    angles = np.linspace(0, 2 * np.pi, len(labels) + 1)
    xs, ys = np.sin(angles), np.cos(angles)
    grid = {"color": "0.8", "linewidth": 0.5, "clip_on": False}
    for ring in np.linspace(WORST, BEST, 5):
        axes.plot(ring * xs, ring * ys, **grid)
        axes.text(
            -0.012, ring - 0.008, f"{ring:.1f}", ha="right", va="top", fontsize=6, color="0.4"
        )
    for label, x, y in zip(labels, xs, ys, strict=False):
        axes.plot([0, BEST * x], [0, BEST * y], **grid)
        side = "center" if abs(x) < 0.1 else "left" if x > 0 else "right"
        level = "center" if abs(y) < 0.8 else "bottom" if y > 0 else "top"
        axes.text(1.06 * BEST * x, 1.06 * BEST * y, label, ha=side, va=level)
    handles = []
    for _, style, values in web.lines:
        closed, look = np.append(values, values[0]), canvas.line_style(style)
        look |= {"linewidth": 1.8, "zorder": 4} if style == web.control else {}
        handles += axes.plot(closed * xs, closed * ys, clip_on=False, **look)
    legend.put(figure, handles, frame.below)
