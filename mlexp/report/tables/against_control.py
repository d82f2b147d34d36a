"""The marks of a paired test on each dataset, and their count."""

from collections.abc import Iterable, Sequence

from mlexp.report.analysis.significance import Ranking
from mlexp.report.table import Cell
from mlexp.report.wording import listed

SIGNS = {1: "•", 0: "", -1: "◦"}
COUNT = "By t-test (•/tie/◦)"


def signed(cell: Cell, ranking: Ranking, dataset: str, method: str) -> Cell:
    return cell._replace(sign=SIGNS[ranking.outcomes.get((dataset, method), 0)])


def count(outcomes: Iterable[int | None]) -> Cell:
    tested = [outcome for outcome in outcomes if outcome is not None]
    return Cell("/".join(str(tested.count(outcome)) for outcome in SIGNS) if tested else "")


def count_row(ranking: Ranking) -> list[Cell]:
    datasets, methods = ranking.comparison.datasets, ranking.comparison.methods
    return [Cell(COUNT), *(count(ranking.outcomes.get((d, m)) for d in datasets) for m in methods)]


def sentence(rankings: Sequence[Ranking]) -> str:
    """For the end of a caption."""
    options = rankings[0].study.options
    if not any(ranking.outcomes for ranking in rankings):
        return ""
    return (
        f" The mark • (◦) shows that {options.control} is significantly better (worse) than that "
        f"method, by the corrected resampled t-test at α = {options.alpha:g}."
    )


def untested(columns: Sequence[tuple[str, Ranking]]) -> list[str]:
    """Says where the lack of a mark is no tie."""
    control, comparison = columns[0][1].study.options.control, columns[0][1].comparison
    if control not in comparison.ranked or len(comparison.ranked) < 2:
        return []
    if not any(ranking.outcomes for _, ranking in columns):
        return [
            f"No t-test against {control} is possible on a dataset: it needs the methods to share "
            "several splits of one size."
        ]
    lacking: dict[str, dict[str, None]] = {}
    for dataset, ranking in columns:
        for method in comparison.ranked:
            has_figure = comparison.score(dataset, method, ranking.measure.name).known
            if method != control and has_figure and (dataset, method) not in ranking.outcomes:
                lacking.setdefault(method, {})[dataset] = None
    datasets = listed({dataset: None for some in lacking.values() for dataset in some})
    said = f"Lacking shared splits with {control}, so not tested: {listed(lacking)}, on {datasets}."
    return [said] if lacking else []
