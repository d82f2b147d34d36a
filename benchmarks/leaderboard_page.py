"""The tables and the figure of docs/leaderboard.md, from the shipped figures."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tabulate import tabulate

from mlexp.core.report_options import Options
from mlexp.report.analysis import statistics
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.standings import mean_ranks
from mlexp.report.contents import Contents
from mlexp.report.formats.text import as_markdown
from mlexp.report.inputs.benchmark import benchmark_for
from mlexp.report.inputs.source import NOISE
from mlexp.report.tables.leaderboard import HEADLINE, leaderboard_tables

PAGE = Path(__file__).parent.parent / "docs" / "leaderboard.md"
GENERATED = re.compile(r"(<!-- make benchmark: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
KINDS = {
    "Measurements": ("birds", "emotions", "flags", "scene", "yeast"),
    "Words present or absent": ("enron", "genbase", "medical", "bibtex"),
    "Weighted words": ("arts", "health", "science"),
}
GOALS = {"Ranking": HEADLINE[:2], "Hamming loss": HEADLINE[2:3], "F1": HEADLINE[3:]}
EXTENSIONS = (
    *(("BR-RF", "BR"), ("FBR", "BR"), ("CC", "BR"), ("CLR", "BR"), ("FLBR", "FBR")),
    *(("ECC", "CC"), ("RAkEL", "LP"), ("RF-PCT", "BR-RF"), ("MFSLM", "random")),
    *(("MFSLM", "ML-kNN"), ("DEC+ML-kNN", "ML-kNN"), ("MDDMspc", "ML-kNN")),
)
"""Each method, and a simpler one that it builds on."""
NAMED = ("prior", "random", "BR", "LP", "RAkEL", "CLR", "ML-kNN", "FLBR", "MFSLM", "DEC+ML-kNN")


def rankings(metrics: Sequence[str] = HEADLINE, datasets: Sequence[str] = ()) -> list[Ranking]:
    options = Options(metrics=metrics, datasets=datasets, digits=3)
    return Contents([benchmark_for([])], options).leading[0]


def best_by_kind() -> str:
    def best(metrics: Sequence[str], datasets: Sequence[str]) -> str:
        return ", ".join(list(mean_ranks(rankings(metrics, datasets)))[:3])

    rows = [
        [f"{kind}: {', '.join(datasets)}", *(best(metrics, datasets) for metrics in GOALS.values())]
        for kind, datasets in KINDS.items()
    ]
    return tabulate(rows, ["The three best, by average rank", *GOALS], "github")


def extensions() -> str:
    def column(ranking: Ranking) -> list[str]:
        merits = dict(zip(ranking.methods, ranking.merits.T, strict=True))
        gaps = [merits[method] - merits[simpler] for method, simpler in EXTENSIONS]
        p_values = statistics.holm(np.array([statistics.wilcoxon(gap) for gap in gaps]))
        tallies = [f"{(gap > NOISE).sum()}–{(gap < -NOISE).sum()}" for gap in gaps]
        alpha = ranking.study.options.alpha
        return [f"**{t}**" if p <= alpha else t for t, p in zip(tallies, p_values, strict=True)]

    ranked = rankings()
    rows = zip(*zip(*EXTENSIONS, strict=True), *map(column, ranked), strict=True)
    return tabulate(rows, ["Method", "Against", *(r.measure.title for r in ranked)], "github")


def leaderboard() -> str:
    return as_markdown(leaderboard_tables(rankings())[0]).strip()


def text() -> str:
    """The page, with its generated parts up to date."""
    parts = {make.__name__: make for make in (best_by_kind, extensions, leaderboard)}
    return GENERATED.sub(lambda at: f"{at[1]}\n{parts[at[2]]()}\n\n", PAGE.read_text("utf-8"))


def draw(path: Path) -> None:
    """Rank against time. A line joins the methods that no quicker one beats."""
    from matplotlib.figure import Figure

    ranked = rankings()
    ranks, comparison = mean_ranks(ranked), ranked[0].comparison
    times = {m: sum(comparison.seconds(d, m) for d in comparison.datasets) for m in ranks}
    times = {name: max(seconds, 0.1) for name, seconds in times.items()}
    front = [m for m in ranks if all(times[o] >= times[m] for o in ranks if ranks[o] < ranks[m])]
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="CPU seconds for all datasets, with tuning")
    axes.plot(times.values(), ranks.values(), "o", color="0.7", markersize=4)
    axes.plot([times[m] for m in front], [ranks[m] for m in front], "o-", drawstyle="steps-pre")
    for name in dict.fromkeys([*front, *list(ranks)[:8], *NAMED]):
        axes.plot(times[name], ranks[name], "o", color="C0" if name in front else "0.3", ms=4)
        # Nothing lies above and to the left of the line.
        offset, side = ((-4, 4), "right") if name in front else ((5, -3), "left")
        point = times[name], ranks[name]
        axes.annotate(name, point, offset, textcoords="offset points", ha=side, size=8)
    axes.set_ylabel("Average rank (better is higher up)")
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def write() -> None:
    PAGE.write_text(text(), "utf-8")
    draw(PAGE.with_suffix(".png"))
