"""Critical-difference diagrams (Demsar 2006)."""

from collections.abc import Sequence
from typing import Any

from mlexp.io.filenames import slug
from mlexp.report.analysis.significance import Ranking
from mlexp.report.captions import caption, footnotes, key_to_signs, method_label
from mlexp.report.plots import canvas
from mlexp.report.tables.scores import stem, titled
from mlexp.report.wording import counted

MOST_METHODS = 40
LABEL_LETTERS = 36
INCHES_PER_BAR = 0.08
LEAD_INCHES = 0.15


def cliques(ranks: Sequence[float], critical_difference: float) -> list[tuple[int, int]]:
    """The first and last position of each longest run of sorted ranks that do not differ."""
    runs: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(i for i, other in enumerate(ranks) if other - rank < critical_difference)
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs


def rank_diagram(ranking: Ranking) -> canvas.Plot:
    study, comparison = ranking.study, ranking.comparison
    order = sorted(ranking.average_ranks.items(), key=lambda item: item[1])
    labels = [f"{method_label(study, name)} ({rank:.2f})" for name, rank in order]
    title = titled(ranking.measure.title, comparison)
    picks = {rows[0].pick for rows in comparison.cells.values()}
    if "best-on-test" in picks and not comparison.label:
        title += " (best-on-test)"
    sizes = f"{counted(len(ranking.datasets), 'dataset')}, α = {study.options.alpha:g}"
    sentences = [
        f"Average ranks on {sizes}. A bar joins methods that Nemenyi's test cannot tell apart.",
        caption(study, [comparison]),
        *ranking.left_out(),
        *footnotes(study, ranking.methods),
    ]
    ranks = [rank for _, rank in order]
    heading = f"{title}: {sizes}{key_to_signs(study, ranking.methods)}"
    return canvas.render(
        stem(f"cd-{slug(ranking.measure.name)}", comparison),
        title,
        " ".join(sentences),
        [title, *labels],
        lambda figure: _draw(figure, heading, labels, ranks, ranking.critical_difference),
    )


def _draw(figure: Any, heading: str, labels: list[str], ranks: list[float], cd: float) -> None:
    """Positions are in inches from the top left corner."""
    k, on_left = len(ranks), (len(ranks) + 1) // 2
    labels = [canvas.folded(label, LABEL_LETTERS) for label in labels]
    margin = max(map(canvas.text_inches, labels)) + LEAD_INCHES + 0.2
    span = min(max(3.0, 0.25 * k), 8.0)
    # With few datasets the critical difference is longer than the axis.
    per_rank = span / max(k - 1, cd)
    width, start = span + 2 * margin, margin + (span - (k - 1) * per_rank) / 2
    end = start + (k - 1) * per_rank
    heading = canvas.folded(heading, int(width / canvas.INCHES_PER_LETTER))
    bars = cliques(ranks, cd)
    axis = canvas.heading_inches(heading) + 0.55
    heights = [0.05 + 0.14 * (label.count("\n") + 1) for label in labels]
    top = axis + 0.1 + INCHES_PER_BAR * len(bars)
    height = top + max(sum(heights[:on_left]), sum(heights[on_left:])) + 0.08
    figure.set_size_inches(width, height)
    canvas.add_heading(figure, heading)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()

    def line(xs: Sequence[float], ys: Sequence[float], weight: float = 0.8, **style: Any) -> None:
        axes.plot(xs, ys, color="black", linewidth=weight, **style)

    def x(rank: float) -> float:
        return start + (rank - 1) * per_rank

    line([margin, margin + cd * per_rank], [axis - 0.33] * 2, marker="|")
    axes.text(margin + cd * per_rank / 2, axis - 0.37, f"CD = {cd:.3f}", ha="center", va="bottom")
    line([start, end], [axis, axis])
    for tick in range(1, k + 1):
        line([x(tick)] * 2, [axis, axis - 0.05])
        if per_rank > 0.17 or tick == 1 or tick % 5 == 0:
            axes.text(x(tick), axis - 0.07, str(tick), ha="center", va="bottom")
    for position, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        left = position < on_left
        y = (
            top
            + sum(heights[:position] if left else heights[position + 1 :])
            + heights[position] / 2
        )
        edge = start - LEAD_INCHES if left else end + LEAD_INCHES
        line([x(rank), x(rank), edge], [axis, y, y])
        side, gap = ("right", -0.05) if left else ("left", 0.05)
        axes.text(edge + gap, y, label, ha=side, va="center")
    for level, (first, last) in enumerate(bars):
        y = axis + 0.1 + INCHES_PER_BAR * level
        line([x(ranks[first]) - 0.02, x(ranks[last]) + 0.02], [y, y], 2.5)
