"""The tables and the figure of docs/leaderboard.md, from the shipped figures."""

from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from mlexp.core.report_options import Options
from mlexp.report.analysis.significance import Ranking
from mlexp.report.analysis.standings import mean_ranks
from mlexp.report.contents import Contents
from mlexp.report.formats.text import as_markdown
from mlexp.report.inputs.benchmark import benchmark_for
from mlexp.report.tables.leaderboard import HEADLINE, leaderboard_tables

KINDS = {
    "Measurements": ("birds", "emotions", "flags", "scene", "yeast"),
    "Words present or absent": ("enron", "genbase", "medical", "bibtex"),
    "Weighted words": ("arts", "health", "science"),
}
GOALS = {"Ranking": HEADLINE[:2], "Hamming loss": HEADLINE[2:3], "F1": HEADLINE[3:]}
NAMED = ("prior", "random", "BR", "LP", "RAkEL", "CLR", "ECC", "ML-kNN", "FLBR", "MFSLM")


def rankings(metrics: Sequence[str] = HEADLINE, datasets: Sequence[str] = ()) -> list[Ranking]:
    options = Options(metrics=metrics, datasets=datasets, digits=3)
    return Contents([benchmark_for([])], options).leading[0]


def tables() -> str:
    def best(metrics: Sequence[str], datasets: Sequence[str]) -> str:
        return ", ".join(list(mean_ranks(rankings(metrics, datasets)))[:3])

    rows = [
        [f"{kind}: {', '.join(datasets)}", *(best(metrics, datasets) for metrics in GOALS.values())]
        for kind, datasets in KINDS.items()
    ]
    by_kind = tabulate(rows, ["The three best, by average rank", *GOALS], "github")
    return f"\n{by_kind}\n\n{as_markdown(leaderboard_tables(rankings())[0])}\n"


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
    for name in dict.fromkeys([*front, *list(ranks)[:5], *NAMED]):
        axes.plot(times[name], ranks[name], "o", color="C0" if name in front else "0.3", ms=4)
        axes.annotate(name, (times[name], ranks[name]), (4, 3), textcoords="offset points", size=8)
    axes.set_ylabel("Average rank (better is higher up)")
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
