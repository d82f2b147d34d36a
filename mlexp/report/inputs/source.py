"""One input of a report: the results of a run, or a file of quoted figures."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mlexp.core import conditions
from mlexp.core.arrays import FloatArray
from mlexp.core.metrics import Metric
from mlexp.core.report_options import rules_of

NOISE_DIGITS = 12
NOISE = 10.0**-NOISE_DIGITS
"""Figures this close differ only by the order in which they were summed."""


class Score(NamedTuple):
    """One cell of a table of results. Its mean is NaN if there is no figure."""

    mean: float = math.nan
    std: float = math.nan
    failed: bool = False
    setting: str = ""
    """What `best-on-test` chose."""
    digits: int | None = None
    """How many decimals a quoted figure came with."""
    borrowed: bool = False
    """Whether it is quoted, though the method's other figures come from a run."""

    @property
    def known(self) -> bool:
        return not math.isnan(self.mean)


class Row(NamedTuple):
    dataset: str
    method: str
    scores: Mapping[str, Score]
    setting: str = ""
    """Empty unless the row is one of several, under `each`."""
    pick: str = ""
    """Empty if the method sweeps nothing."""
    seconds: float = math.nan
    condition: str = ""

    @property
    def is_borrowed(self) -> bool:
        return all(score.borrowed for score in self.scores.values())


class Splits(NamedTuple):
    digests: tuple[str, ...]
    figures: FloatArray
    test_to_train: float
    """The ratio of test rows to training rows."""


def merit(value: Any, measure: Metric) -> Any:
    """A figure, or an array of them, signed so that more is better."""
    return value if measure.higher_is_better else -value


def level_of(condition: str) -> tuple[str, float] | None:
    """`missing=0.2` as its kind and level."""
    found = conditions.NAME.fullmatch(condition)
    return (found[1], float(found[2])) if found else None


def is_undamaged(condition: str) -> bool:
    level = level_of(condition)
    return conditions.Condition(*level).is_plain if level else not condition


@dataclass(eq=False)
class Source:
    """Figures under a name. A subclass that knows their splits makes paired tests possible."""

    name: str
    measures: Mapping[str, Metric]
    rows: list[Row]

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(row.condition for row in self.rows))

    @cached_property
    def picks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(row.pick for row in self.rows if row.pick))

    def spread(self, pick: str) -> set[str]:
        """The methods that a pick leaves with a figure for each setting."""
        cells = Counter((r.method, r.dataset, r.condition) for r in self.rows if r.pick == pick)
        return {method for (method, _, _), count in cells.items() if count > 1}

    def at(self, condition: str) -> "Source | None":
        """Its figures under one condition. Level 0 and no condition stand in for each other."""
        own = self.conditions
        if condition not in own:
            alike = [name for name in own if is_undamaged(name) and is_undamaged(condition)]
            if not alike:
                return None
            condition = alike[0]
        return self._narrowed(condition) if own[1:] else self

    def by_split(self, row: Row, metric: str) -> Splits | None:
        """The figures whose mean a row gives, if the corrected t-test applies to them."""
        return None

    def _narrowed(self, condition: str) -> "Source":
        rows = [row for row in self.rows if row.condition == condition]
        return Source(self.name, self.measures, rows)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def distinct_rows(summary: list[Row], swept: Collection[str]) -> list[Row]:
    """A summary repeats a method that sweeps nothing under each pick. Here it has one row."""
    rows: dict[tuple[str, ...], Row] = {}
    for row in summary:
        if row.method not in swept:
            scores = {name: score._replace(setting="") for name, score in row.scores.items()}
            row = row._replace(scores=scores, pick="")
        if "each" not in rules_of(row.pick).values():
            row = row._replace(setting="")
        rows.setdefault((row.dataset, row.condition, row.method, row.setting, row.pick), row)
    return list(rows.values())


def best_of(rows: list[Row], measures: Mapping[str, Metric]) -> Row:
    """What `best-on-test` makes of the rows of one sweep."""
    scores = {}
    for name, measure in measures.items():
        known = [row for row in rows if name in row.scores and row.scores[name].known]
        if any(row.scores.get(name, Score()).failed for row in rows):
            scores[name] = Score(failed=True)
        elif known:
            best = max(known, key=lambda row: merit(row.scores[name].mean, measure))
            scores[name] = best.scores[name]._replace(setting=best.setting)
    pick = re.sub(r"(^|=)each\b", r"\1best-on-test", rows[0].pick or "each")
    return rows[0]._replace(scores=scores, setting="", pick=pick, seconds=math.nan)


def bare_name(dataset: str) -> str:
    """Papers write `CAL500`, `Cal-500` and `cal500` for one dataset."""
    return "".join(letter for letter in dataset.casefold() if letter not in " -_")


def rows_by_cell(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    cells = defaultdict(list)
    for row in rows:
        cells[row.dataset, row.method].append(row)
    return dict(cells)
