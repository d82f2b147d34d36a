"""The tables and the figure of docs/leaderboard.md, from the shipped figures."""

import re
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from mlexp.core.report_options import Options
from mlexp.report.analysis.elo import ratings
from mlexp.report.analysis.significance import Ranking
from mlexp.report.contents import Contents
from mlexp.report.formats.text import as_markdown
from mlexp.report.inputs.benchmark import benchmark_for, shipped
from mlexp.report.tables.leaderboard import HEADLINE, leaderboard_tables

PAGE = Path(__file__).parent.parent / "docs" / "leaderboard.md"
GENERATED = re.compile(r"(<!-- make benchmark: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
DEVELOPED_ON = (
    "birds emotions flags scene yeast enron genbase medical bibtex arts health science "
    "delicious eisen_fun"
)
NAMED = ("prior", "BR", "ML-kNN", "FLBR", "MFSLM", "DEC+ML-kNN", "BOOMER", "CLIF", "DELA", "ECC")


def rankings(metrics: Sequence[str] = HEADLINE, datasets: Sequence[str] = ()) -> list[Ranking]:
    options = Options(metrics=metrics, datasets=datasets, digits=3)
    return Contents([benchmark_for([])], options).leading[0]


def leaders() -> str:
    def best(ranking: Ranking) -> str:
        rated = [(name, f"{name} {r.rating:.0f}") for name, r in ratings([ranking]).items()]
        return ", ".join(
            f"{place}. {text}"
            for place, (name, text) in enumerate(rated, start=1)
            if place <= 3 or name == "auto"
        )

    every = list(shipped()[1]["datasets"])
    unseen = [name for name in every if name not in DEVELOPED_ON.split()]
    pairs = zip(rankings(), rankings(datasets=unseen), strict=True)
    rows = [[pair[0].measure.title, *map(best, pair)] for pair in pairs]
    header = ["Elo", f"All {len(every)} datasets", f"The {len(unseen)} that are new to `auto`"]
    return tabulate(rows, header, "github")


def leaderboard() -> str:
    return as_markdown(leaderboard_tables(rankings())[0]).strip()


def text() -> str:
    """The page, with its generated parts up to date."""
    parts = {make.__name__: make for make in (leaders, leaderboard)}
    return GENERATED.sub(lambda at: f"{at[1]}\n{parts[at[2]]()}\n\n", PAGE.read_text("utf-8"))


def draw(path: Path) -> None:
    """Elo against time. A line joins the methods that no quicker one beats."""
    from matplotlib.figure import Figure

    ranked = rankings()
    elo = {name: own.rating for name, own in ratings(ranked).items()}
    comparison, shared = ranked[0].comparison, ranked[0].datasets
    times = {m: max(0.1, sum(comparison.seconds(d, m) for d in shared)) for m in elo}
    front = [m for m in elo if all(times[o] >= times[m] for o in elo if elo[o] > elo[m])]
    figure = Figure(figsize=(8, 5), layout="constrained")
    xlabel = f"CPU seconds for the {len(shared)} small datasets, with tuning"
    axes = figure.add_subplot(xscale="log", xlabel=xlabel, ylabel="Elo")
    axes.plot(times.values(), elo.values(), "o", color="0.7", markersize=4)
    axes.plot([times[m] for m in front], [elo[m] for m in front], "o-", drawstyle="steps-pre")
    for name in dict.fromkeys([*front, *list(elo)[:4], *NAMED]):
        axes.plot(times[name], elo[name], "o", color="C0" if name in front else "0.3", ms=4)
        # Nothing lies above and to the left of the line.
        offset, side = ((-4, 4), "right") if name in front else ((5, -3), "left")
        point = times[name], elo[name]
        axes.annotate(name, point, offset, textcoords="offset points", ha=side, size=8)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def write() -> None:
    PAGE.write_text(text(), "utf-8")
    draw(PAGE.with_suffix(".png"))
