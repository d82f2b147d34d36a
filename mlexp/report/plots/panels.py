"""Lays out panels with one legend, and labels their axes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlexp.report.inputs.source import is_number
from mlexp.report.plots import canvas

PANEL_INCHES = (2.4, 1.95)
LEAST_WIDTH = 3.4
LEGEND_LETTERS = 44
MOST_TICKS = 7
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Legend:
    """Below the panels, in as many columns as fit."""

    def __init__(self, labels: Sequence[str], width: float) -> None:
        self._labels = [canvas.folded(label, LEGEND_LETTERS) for label in labels]
        entry = max(map(canvas.text_inches, self._labels), default=0) + 0.55
        rows = math.ceil(len(labels) / max(1, int(width / entry)))
        self._columns = math.ceil(len(labels) / rows) if labels else 1
        columns = np.array_split(np.array(self._labels), self._columns)
        tallest = max(sum(label.count("\n") + 1 for label in column) for column in columns)
        self.height = 0.08 + 0.165 * tallest if labels else 0.0

    def put(self, figure: Any, handles: Sequence[Any], bottom: float) -> None:
        if not handles:
            return
        legend = figure.legend(
            handles,
            ["-"] * len(handles),
            loc="lower center",
            bbox_to_anchor=(0.5, bottom / figure.get_figheight()),
            borderaxespad=0,
            ncols=self._columns,
            frameon=False,
            handlelength=3,
            columnspacing=1,
        )
        # Set afterwards, since a legend drops a label that starts with an underscore.
        for text, label in zip(legend.get_texts(), self._labels, strict=True):
            text.set_text(label)


def add_panels(
    figure: Any,
    labels: Sequence[tuple[str, str, str]],
    heading: str,
    note: str,
    margins: tuple[float, float],
    entries: Sequence[tuple[str, Any]] = (),
) -> list[Any]:
    """Fixed positions, since a layout engine would draw everything twice more.

    `labels` are each panel's title, and those of its axes.
    `entries` are the legend's labels, each with its line.
    """
    count, title_lines = len(labels), 1 + max(title.count("\n") for title, _, _ in labels)
    columns = 2 if count == 4 else min(count, 3)
    rows, (left, right) = math.ceil(count / columns), margins
    cell_width = max(PANEL_INCHES[0] - 0.7 + left + right, LEAST_WIDTH / columns)
    inner_height = PANEL_INCHES[1] * (1.2 if count == 1 else 1) - 0.66
    cell_height = inner_height + 0.54 + 0.12 * title_lines
    frame = canvas.Frame(heading, note, columns * cell_width)
    legend = Legend([label for label, _ in entries], columns * cell_width)
    width, height = frame.put(figure, rows * cell_height + legend.height)
    legend.put(figure, [line for _, line in entries], frame.below)
    panels = []
    for position, (title, xlabel, ylabel) in enumerate(labels):
        row, column = divmod(position, columns)
        x = column * cell_width + left
        y = frame.below + legend.height + (rows - 1 - row) * cell_height + 0.44
        size = (cell_width - left - right) / width, inner_height / height
        panels.append(axes := figure.add_axes((x / width, y / height, *size)))
        axes.set_title(title, y=1, pad=4)
        axes.set_xlabel(xlabel, labelpad=2)
        axes.set_ylabel(ylabel, labelpad=2)
    return panels


def is_geometric(values: Sequence[Any]) -> bool:
    """Whether the values spread more evenly on a logarithmic axis, as 0.01, 0.1, 1 and 10 do."""
    if len(values) < 3 or not all(map(is_number, values)):
        return False
    return min(values) > 0 and float(np.median(values)) < max(values) / 5


def ticks(values: Sequence[Any]) -> tuple[list[int], list[str]]:
    """The positions of as many values as fit on an axis, and their labels."""
    labels = _powers(values) or [_short(value, min(len(values), MOST_TICKS)) for value in values]
    fitting = min(MOST_TICKS, max(2, 32 // (1 + max(map(len, labels)) - ("⁻" in labels[0]))))
    positions = list(range(0, len(values), math.ceil(len(values) / fitting)))
    return positions, [labels[position] for position in positions]


def _powers(values: Sequence[Any]) -> list[str]:
    """`10⁻³` and the like, if all the values are powers of 10 or of 2, and some are long."""
    if not all(is_number(value) and value > 0 for value in values):
        return []
    for base in (10, 2) if any(len(f"{value:g}") > 3 for value in values) else ():
        exponents = [math.log(value, base) for value in values]
        if all(abs(exponent - round(exponent)) < 1e-6 for exponent in exponents):
            return [f"{base}{str(round(e)).translate(SUPERSCRIPTS)}" for e in exponents]
    return []


def _short(value: Any, among: int) -> str:
    if is_number(value):
        return f"{value:.4g}" if isinstance(value, float) else str(value)
    letters = max(4, 32 // among - 1)
    text = canvas.folded(str(value), 1000)
    return text if len(text) <= letters else f"{text[: letters - 1]}…"
