"""The results for each label: a row for each of a few, and a point for each of many."""

import math
from collections.abc import Iterator, Sequence

from mlexp.errors import counted
from mlexp.report.analysis.labels import TITLES, Labels
from mlexp.report.analysis.study import Study
from mlexp.report.captions import key_to_signs, method_label, stem, titled, warnings_on
from mlexp.report.plots import canvas
from mlexp.report.plots.sketch import Dots, Sketch, Strokes, Text, draw
from mlexp.report.tables.labels import MOST_LABELS, label_caption

MOST_METHODS = 4
LABEL_LETTERS = 26
WIDTH = canvas.PAGE_INCHES
TOP = 0.55
GREY = "#d0d0d0"
TICKS = (0, 0.5, 1)


def label_plot(study: Study, labels: Labels) -> canvas.Plot:
    few = len(labels.names) <= MOST_LABELS
    methods = list(labels.figures)[: MOST_METHODS if few else 1]
    styles = {name: list(study.methods).index(name) for name in methods}
    title = titled(f"Labels of {labels.dataset}", study.scope)
    if few:
        body = _rows(labels, styles)
        opening = f"Results for each label of {labels.dataset}, the most frequent first."
    else:
        body = _points(labels, styles[methods[0]])
        opening = (
            f"Results of {methods[0]} on {labels.dataset} against the support of a label, on a "
            f"logarithmic axis. Each point is one of {counted(len(labels.names), 'label')}."
        )
    keys = [(method_label(study, name), style) for name, style in styles.items()]
    notes = ["An undefined figure (0/0) has no point."] * any(
        math.isnan(labels.figures[name].sum()) for name in methods
    )
    if len(methods) < len(study.methods):
        notes.append(f"Of {len(study.methods)} methods, it shows {len(methods)}.")
    return canvas.Plot(
        stem(study.scope, "labels", labels.dataset),
        title,
        f"{opening} {label_caption(study, labels, methods)}",
        [*notes, *warnings_on(study, [], methods, ())],
        draw,
        _framed(body, title, keys, key_to_signs(study, methods)),
    )


def _rows(labels: Labels, styles: dict[str, int]) -> Sketch:
    names = [_cut(name) for name in labels.names]
    left = 0.15 + max(map(_inches, names))
    step = 0.13 + 0.025 * len(styles)
    ys = [TOP + step * (row + 0.5) for row in range(len(names))]
    bottom, cell = TOP + step * len(names), (WIDTH - left) / (len(TITLES) + 1)
    span, most = cell - 0.25, max(*labels.support, 1)
    texts = [Text(left - 0.08, y, name, "right") for y, name in zip(ys, names, strict=True)]
    texts.append(Text(left + span / 2, TOP - 0.12, "Support", size=canvas.FONT_SIZE))
    bars, rules = [], []
    for y, count in zip(ys, labels.support, strict=True):
        end = left + (span - 0.35) * count / most
        bars.append((left, y, end, y))
        texts.append(Text(end + 0.04, y, f"{count:,}", "left"))
    places: dict[str, list[tuple[float, float]]] = {name: [] for name in styles}
    for column, title in enumerate(TITLES.values()):
        start = left + cell * (column + 1)
        texts.append(Text(start + span / 2, TOP - 0.12, title, size=canvas.FONT_SIZE))
        texts += [Text(start + span * tick, bottom + 0.1, f"{tick:g}") for tick in TICKS]
        rules += [(start + span * tick, TOP, start + span * tick, bottom) for tick in TICKS]
        rules += [(start, y, start + span, y) for y in ys]
        for position, name in enumerate(styles):
            # Equal figures would hide each other.
            shift = 0.028 * (position - (len(styles) - 1) / 2)
            pairs = zip(labels.figures[name][:, column].tolist(), ys, strict=True)
            places[name] += [(start + span * v, y + shift) for v, y in pairs if not math.isnan(v)]
    dots = [Dots(places[name], style, 3.5) for name, style in styles.items()]
    strokes = [Strokes(rules, GREY, 0.5), Strokes(bars, "#8c8c8c", 6)]
    return Sketch(WIDTH, bottom + 0.25, strokes, dots, texts)


def _points(labels: Labels, style: int) -> Sketch:
    figures = next(iter(labels.figures.values()))
    titles = list(TITLES.values())
    # AUC comes last, and needs every score.
    titles = titles[:-1] if all(map(math.isnan, figures[:, -1])) else titles
    cell, tall = WIDTH / len(titles), 1.4
    span, bottom = cell - 0.5, TOP + tall
    orders = len(str(max(labels.support)))
    # A label without a test row stands half an order left of 1.
    low = -0.5 if 0 in labels.support else len(str(min(labels.support))) - 1
    ticks = [0] * (low < 0) + [10**order for order in range(math.ceil(low), orders + 1)]

    def across(count: int) -> float:
        return span * ((math.log10(count) if count else low) - low) / (orders - low)

    texts, rules, places = [], [], []
    for column, title in enumerate(titles):
        start = cell * column + 0.33
        texts.append(Text(start + span / 2, TOP - 0.14, title, size=canvas.FONT_SIZE))
        texts.append(Text(start + span / 2, bottom + 0.27, "Support"))
        for tick in TICKS:
            rules.append((start, bottom - tall * tick, start + span, bottom - tall * tick))
            texts.append(Text(start - 0.06, bottom - tall * tick, f"{tick:g}", "right"))
        for count in ticks:
            rules.append((start + across(count), TOP, start + across(count), bottom))
            text = f"{count // 1000}k" if count >= 1000 else str(count)
            texts.append(Text(start + across(count), bottom + 0.12, text))
        pairs = zip(labels.support, figures[:, column].tolist(), strict=True)
        places += [(start + across(n), bottom - tall * v) for n, v in pairs if not math.isnan(v)]
    dots = [Dots(places, style, 2.5, 0.5 if len(labels.names) < 300 else 0.3)]
    return Sketch(WIDTH, bottom + 0.42, [Strokes(rules, GREY, 0.5)], dots, texts)


def _framed(body: Sketch, title: str, keys: Sequence[tuple[str, int]], note: str) -> Sketch:
    texts = [*body.texts, Text(WIDTH / 2, 0.14, title, size=canvas.FONT_SIZE)]
    dots, y = list(body.dots), body.height + 0.05
    for (label, style), x in zip(keys, _starts([_cut(label) for label, _ in keys]), strict=True):
        dots.append(Dots([(x, y)], style))
        texts.append(Text(x + 0.08, y, _cut(label), "left"))
    if note:
        y += 0.17
        texts.append(Text(0.06, y, note, "left", canvas.NOTE_SIZE))
    return Sketch(WIDTH, y + 0.12, body.strokes, dots, texts)


def _starts(labels: Sequence[str]) -> Iterator[float]:
    widths = [_inches(label) + 0.2 for label in labels]
    return ((WIDTH - sum(widths)) / 2 + sum(widths[:n]) for n in range(len(widths)))


def _cut(name: str) -> str:
    """Long names often differ only at their ends."""
    half = LABEL_LETTERS // 2
    return name if len(name) <= LABEL_LETTERS else f"{name[: half - 1]}…{name[-half:]}"


def _inches(text: str) -> float:
    return sum(
        0.057 if c.isascii() and not c.isupper() else 0.07 if c.isascii() else 0.1 for c in text
    )
