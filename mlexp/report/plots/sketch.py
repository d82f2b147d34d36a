"""A drawing of lines, dots and text alone, which can also be written without matplotlib.

Positions are in inches from the top left corner.
"""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from mlexp.report.plots import canvas
from mlexp.report.table import one_line

ANCHORS = {"left": "start", "center": "middle", "right": "end"}


class Text(NamedTuple):
    x: float
    y: float
    text: str
    side: str = "center"
    size: float = canvas.FONT_SIZE - 1


class Strokes(NamedTuple):
    ends: Sequence[tuple[float, float, float, float]]
    colour: str
    points: float
    """Their thickness."""


class Dots(NamedTuple):
    places: Sequence[tuple[float, float]]
    style: int
    points: float = 4
    opacity: float = 1


class Sketch(NamedTuple):
    width: float
    height: float
    strokes: Sequence[Strokes]
    dots: Sequence[Dots]
    texts: Sequence[Text]


def draw(figure: Any, sketch: Sketch) -> None:
    from matplotlib.collections import LineCollection

    width, height = canvas.set_size(figure, sketch.width, sketch.height)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    for ends, colour, points in sketch.strokes:
        segments = [(end[:2], end[2:]) for end in ends]
        axes.add_collection(LineCollection(segments, colors=colour, linewidths=points, zorder=1))
    for places, style, points, opacity in sketch.dots:
        look = canvas.line_style(style) | {"linestyle": "", "markersize": points, "alpha": opacity}
        axes.plot([x for x, _ in places], [y for _, y in places], **look)
    for x, y, text, side, size in sketch.texts:
        axes.text(x, y, one_line(text), ha=side, va="center_baseline", fontsize=size)


def as_svg(sketch: Sketch) -> bytes:
    """All dots are round."""

    def at(*inches: float) -> list[str]:
        return [f"{72 * length:.1f}" for length in inches]

    width, height = at(sketch.width, sketch.height)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans, sans-serif">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for ends, colour, points in sketch.strokes:
        path = "".join("M{} {}L{} {}".format(*at(*end)) for end in ends)
        parts.append(f'<path d="{path}" stroke="{colour}" stroke-width="{points}"/>')
    for places, style, points, opacity in sketch.dots:
        circles = ('<circle cx="{}" cy="{}" r="{}"/>'.format(*at(*p), points / 2) for p in places)
        colour = canvas.line_style(style)["color"]
        parts.append(f'<g fill="{colour}" fill-opacity="{opacity}">{"".join(circles)}</g>')
    for x, y, text, side, size in sketch.texts:
        place = 'x="{}" y="{}"'.format(*at(x, y + size / 200))
        look = f'font-size="{size}" text-anchor="{ANCHORS[side]}"'
        parts.append(f"<text {place} {look}>{escape(one_line(text))}</text>")
    return "\n".join([*parts, "</svg>\n"]).encode(errors="replace")
