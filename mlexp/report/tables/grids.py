"""What each method searched, what was chosen, and whether the search was wide enough."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from mlexp.report.analysis.study import Comparison, Study
from mlexp.report.captions import method_cell, stem, titled
from mlexp.report.inputs.source import is_number
from mlexp.report.table import Cell, Table, names
from mlexp.report.wording import abridged, as_value

CHOOSING = ("inner-cv", "best-on-test")


class Search(NamedTuple):
    method: str
    parameter: str
    grids: dict[str, list[Any]]
    chosen: dict[str, list[Any]]
    """Both by dataset. A choice is made on each split, or on the test rows for each metric."""

    @property
    def caution(self) -> str:
        """If most choices are at one end of three numbers or more. Nothing lies below 0."""
        total = sum(map(len, self.chosen.values()))
        for word, end in (("smallest", min), ("largest", max)):
            count = sum(
                self.chosen[dataset].count(end(grid))
                for dataset, grid in self.grids.items()
                if len(grid) > 2 and all(map(is_number, grid)) and end(grid) != 0
            )
            if 2 * count > total:
                return (
                    f"{self.method}: {count} of {total} choices of {self.parameter} are at the "
                    f"edge of its grid, the {word} value. Widen the grid if it can go further."
                )
        return ""


def searches(study: Study, comparison: Comparison) -> Iterator[Search]:
    for name, contender in study.methods.items():
        found: dict[str, Search] = {}
        for dataset in comparison.datasets:
            run, rows = contender.run_on(dataset), comparison.cells.get((dataset, name))
            if contender.is_shipped or not (run and rows and rows[0].pick):
                continue
            heading, pick = contender.heading, rows[0].pick
            tuned = [setting for _, setting in run.choices(dataset, heading, pick)]
            bests = [score.setting for row in rows for score in row.scores.values()]
            tried: dict[str, list[Any]] = defaultdict(list)
            for setting in dict.fromkeys(run.cell("folds", dataset, heading).get("setting", ())):
                for parameter, value in run.values(heading, setting).items():
                    tried[parameter] += [value] * (value not in tried[parameter])
            for parameter, rule in run.rules(heading, pick).items():
                values = (run.values(heading, s) for s in (tuned if rule == "inner-cv" else bests))
                chosen = [some[parameter] for some in values if parameter in some]
                if rule in CHOOSING and chosen:
                    search = found.setdefault(parameter, Search(name, parameter, {}, {}))
                    search.grids[dataset], search.chosen[dataset] = tried[parameter], chosen
        yield from found.values()


def grid_tables(study: Study, comparison: Comparison) -> list[Table]:
    """One, or none if nothing was chosen."""
    if not (found := list(searches(study, comparison))):
        return []
    datasets = [name for name in comparison.datasets if any(name in s.chosen for s in found)]

    def row(search: Search) -> list[Cell]:
        grid = dict.fromkeys(as_value(value) for some in search.grids.values() for value in some)
        counts = (Counter(map(as_value, search.chosen.get(name, ()))) for name in datasets)
        chosen = (
            abridged([text if n == 1 else f"{text} ×{n}" for text, n in some.most_common()]) or "–"
            for some in counts
        )
        stubs = names(search.parameter, abridged(list(grid)))
        return [method_cell(study, search.method), *stubs, *names(*chosen)]

    return [
        Table(
            stem(comparison, "grids"),
            titled("Grids and chosen values", comparison),
            "A value is chosen on each split under inner-cv, and for each metric under "
            "best-on-test. The commonest comes first, with its count.",
            names("Method", "Parameter", "Grid", *datasets),
            list(map(row, found)),
            notes=[search.caution for search in found if search.caution],
            stubs=3,
        )
    ]
