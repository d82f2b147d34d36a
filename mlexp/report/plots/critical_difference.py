"""Critical-difference diagrams (Demsar 2006), for Nemenyi's test and for Bonferroni-Dunn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mlexp.errors import counted
from mlexp.report.analysis.significance import Ranking
from mlexp.report.captions import caption, key_to_signs, method_label, notes_on, stem, titled
from mlexp.report.plots import canvas
from mlexp.report.wording import in_sentence

MOST_METHODS = 40
LABEL_LETTERS = 36
INCHES_PER_BAR = 0.08
LEAD_INCHES = 0.15
MOST_NUMBERED_TICKS = 12


class Diagram(NamedTuple):
    heading: str
    note: str
    labels: list[str]
    ranks: list[float]
    """Ascending."""
    cd: float
    bars: Sequence[tuple[float, float]]
    control: int | None
    """Its position."""


def cliques(ranks: Sequence[float], critical_difference: float) -> list[tuple[int, int]]:
    """The first and last position of each longest run of sorted ranks that do not differ."""
    runs: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(i for i, other in enumerate(ranks) if other - rank < critical_difference)
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs


def rank_diagram(ranking: Ranking, control: str | None = None) -> canvas.Plot:
    """Nemenyi's; or with a control, that of Bonferroni-Dunn."""
    study, comparison, measure = ranking.study, ranking.comparison, ranking.measure
    order = sorted(ranking.average_ranks, key=ranking.average_ranks.__getitem__)
    ranks = [ranking.average_ranks[name] for name in order]
    if control is None:
        test, cd, position = "Nemenyi", ranking.critical_difference, None
        bars = [(ranks[first], ranks[last]) for first, last in cliques(ranks, cd)]
        reading = "Methods that a bar joins do not differ significantly"
    else:
        test, cd, position = "Bonferroni-Dunn", ranking.control_difference, order.index(control)
        bars = [(max(1, ranks[position] - cd), min(len(order), ranks[position] + cd))]
        reading = f"Methods outside the bar differ significantly from {control}"
    title = titled(f"{measure.title}: {test}", comparison)
    datasets, level = counted(len(ranking.datasets), "dataset"), f"α = {study.options.alpha:g}"
    notes = [*ranking.left_out(), *notes_on(study, [comparison], order, [measure.name])]
    if ranking.friedman.best_p > study.options.alpha:
        bars = [(ranks[0], ranks[-1])]
        notes.insert(0, f"Friedman's test finds no difference among the methods at {level}.")
    labels = [f"{method_label(study, n)} ({ranking.average_ranks[n]:.2f})" for n in order]
    note = key_to_signs(study, order, comparison)
    return canvas.Plot(
        stem(comparison, "cd" if control is None else "bonferroni-dunn", measure.name),
        title,
        f"Average ranks in {in_sentence(measure)} over {datasets}. {reading}, by the {test} test "
        f"at {level} (CD = {cd:.3f}). {caption(study, [comparison])}",
        notes,
        draw,
        Diagram(f"{title}, {level}", note, labels, ranks, cd, bars, position),
    )


def draw(figure: Any, diagram: Diagram) -> None:
    """Positions are in inches from the top left corner."""
    ranks, cd, bars = diagram.ranks, diagram.cd, diagram.bars
    k, on_left = len(ranks), (len(ranks) + 1) // 2
    labels = [canvas.folded(label, LABEL_LETTERS) for label in diagram.labels]
    bold = 1 if diagram.control is None else 1.15
    margin = bold * max(map(canvas.text_inches, labels)) + LEAD_INCHES + 0.14
    span = min(max(1.8, 0.17 * k), 6.0)
    # With few datasets the critical difference is longer than the axis.
    per_rank = span / max(k - 1, cd)
    start = margin + (span - (k - 1) * per_rank) / 2
    end = start + (k - 1) * per_rank
    frame = canvas.Frame(diagram.heading, diagram.note, span + 2 * margin)
    axis = frame.above + 0.5
    heights = [0.03 + 0.14 * (label.count("\n") + 1) for label in labels]
    top = axis + 0.1 + INCHES_PER_BAR * len(bars)
    bottom = top + max(sum(heights[:on_left]), sum(heights[on_left:])) + 0.04
    width, height = frame.put(figure, bottom - frame.above)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()

    def line(xs: Sequence[float], ys: Sequence[float], weight: float = 0.8, **style: Any) -> None:
        axes.plot(xs, ys, color="black", linewidth=weight, **style)

    def x(rank: float) -> float:
        return start + (rank - 1) * per_rank

    line([margin, margin + cd * per_rank], [axis - 0.3] * 2, marker="|")
    axes.text(margin + cd * per_rank / 2, axis - 0.34, f"CD = {cd:.3f}", ha="center", va="bottom")
    line([start, end], [axis, axis])
    for tick in range(1, k + 1):
        line([x(tick)] * 2, [axis, axis - 0.05])
        if k <= MOST_NUMBERED_TICKS or tick == 1 or tick % 5 == 0:
            axes.text(x(tick), axis - 0.07, str(tick), ha="center", va="bottom")
    for position, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        left = position < on_left
        y = top + sum(heights[:position] if left else heights[position + 1 :])
        y += heights[position] / 2
        edge = start - LEAD_INCHES if left else end + LEAD_INCHES
        line([x(rank), x(rank), edge], [axis, y, y])
        side, gap = ("right", -0.05) if left else ("left", 0.05)
        weight = "bold" if position == diagram.control else "normal"
        axes.text(edge + gap, y, label, ha=side, va="center", weight=weight)
    # The control's interval ends exactly at the critical difference.
    overhang = 0.02 if diagram.control is None else 0
    for level, (low, high) in enumerate(bars):
        y = axis + 0.1 + INCHES_PER_BAR * level
        line([x(low) - overhang, x(high) + overhang], [y, y], 2.5, solid_capstyle="butt")
