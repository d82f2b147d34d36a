"""Each method's F1 on the common, the middling and the rare labels."""

from typing import Any

import numpy as np

from mlexp.errors import counted
from mlexp.report.analysis.labels import BANDS_CAPTION, Labels, bands
from mlexp.report.analysis.study import Study
from mlexp.report.captions import method_label, stem, titled, warnings_on
from mlexp.report.plots import canvas
from mlexp.report.tables.labels import label_caption

MOST_METHODS = 8


def frequency_plot(study: Study, labels: Labels) -> canvas.Plot:
    found, shown = bands(labels), list(labels.figures)[:MOST_METHODS]
    bars = [
        (method_label(study, method), style, [band.f1[method] for band in found])
        for style, method in enumerate(study.methods)
        if method in shown
    ]
    ticks = [f"{band.name}\n{counted(band.size, 'label')}" for band in found]
    title = titled(f"{labels.dataset} by label frequency", study.scope)
    notes = [" ".join(band.about for band in found), *warnings_on(study, [], shown, ())]
    if len(shown) < len(study.methods):
        notes.append(f"Of {len(study.methods)} methods, it shows {len(shown)}.")
    text = f"{BANDS_CAPTION} {label_caption(study, labels, shown, with_support=False)}"
    name = stem(study.scope, "frequency", labels.dataset)
    return canvas.Plot(name, title, text, notes, _draw, (title, bars, ticks))


def _draw(figure: Any, data: tuple[str, list[tuple[str, int, list[float]]], list[str]]) -> None:
    title, bars, ticks = data
    canvas.set_size(figure, 4.6, 2.4)
    figure.set_layout_engine("constrained")
    axes, width = figure.add_subplot(title=title, ylabel="Mean F1"), 0.8 / len(bars)
    for place, (_, style, heights) in enumerate(bars):
        xs = np.arange(len(ticks)) + width * (place - (len(bars) - 1) / 2)
        axes.bar(xs, heights, width, color=canvas.line_style(style)["color"])
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set_ylim(bottom=0)
    axes.legend(axes.containers, [bar[0] for bar in bars], loc="upper left", bbox_to_anchor=(1, 1))
