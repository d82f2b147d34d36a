"""Lines up the inputs: which figures stand in one table, and what is ranked against what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.metrics import Metric
from mlexp.core.report_options import Options
from mlexp.errors import note
from mlexp.report.analysis.contenders import line_up
from mlexp.report.inputs.mismatches import mismatches
from mlexp.report.inputs.run import Run
from mlexp.report.inputs.source import Row, Score, Source, best_of, is_undamaged, rows_by_cell


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every method under one pick and one condition, so that none competes with itself."""

    label: str
    """The pick, if the study has several comparisons."""
    condition: str
    datasets: list[str]
    methods: list[str]
    cells: Mapping[tuple[str, str], list[Row]]
    """By dataset and method: one row, or one for each setting under `each`."""

    @cached_property
    def spread(self) -> list[str]:
        """The methods that have no single figure."""
        several = {method for (_, method), rows in self.cells.items() if len(rows) > 1}
        return [method for method in self.methods if method in several]

    @property
    def ranked(self) -> list[str]:
        return [method for method in self.methods if method not in self.spread]

    def score(self, dataset: str, method: str, metric: str) -> Score:
        rows = self.cells.get((dataset, method))
        return rows[0].scores.get(metric, Score()) if rows else Score()

    def seconds(self, dataset: str, method: str) -> float:
        """CPU time per split, over all settings; NaN if the method failed or has no times."""
        rows = [row for row in self.cells.get((dataset, method), ()) if not row.is_borrowed]
        failed = not rows or any(all(s.failed for s in row.scores.values()) for row in rows)
        return np.nan if failed else sum(row.seconds for row in rows)

    def means(self, metric: str, datasets: Sequence[str], methods: Sequence[str]) -> FloatArray:
        means = [self.score(d, m, metric).mean for d in datasets for m in methods]
        return np.array(means, dtype=float).reshape(len(datasets), len(methods))


class Study:
    """The inputs under one condition, narrowed and ordered as the options say."""

    def __init__(
        self, sources: Sequence[Source], options: Options | None = None, condition: str = ""
    ) -> None:
        self.options, self.condition = options or Options(), condition
        self.sources = [part for source in sources if (part := source.at(condition))]
        self.runs = [source for source in self.sources if isinstance(source, Run)]
        self.methods = line_up(self.sources, self.options)
        rows = [row for c in self.methods.values() for part in c.parts.values() for row in part]
        present = dict.fromkeys(row.dataset for row in rows)
        self.datasets = [name for name in self.options.datasets or present if name in present]
        known = {name: m for source in self.sources for name, m in source.measures.items()}
        self.measures: dict[str, Metric] = {
            name: known[name] for name in self.options.metrics or known if name in known
        }
        self.warnings = mismatches(self.runs)
        for warning in self.warnings:
            note(warning)
        self.comparisons = self._comparisons()

    @property
    def scope(self) -> Comparison:
        """A comparison of nothing, for what depends on the condition but on no pick."""
        return Comparison("", self.condition, [], [], {})

    def under(self, pick: str, label: str = "") -> Comparison:
        """The comparison under a pick. A run that lacks that pick enters with its own."""
        cells: dict[tuple[str, str], list[Row]] = {}
        for name, contender in self.methods.items():
            for source, rows in contender.parts.items():
                wanted = ("", _nearest_pick(source, pick))
                by_cell = rows_by_cell([row for row in rows if row.pick in wanted])
                for (dataset, _), new in by_cell.items():
                    cells[dataset, name] = _joined(cells.get((dataset, name), []), new)
        return Comparison(label, self.condition, self.datasets, list(self.methods), cells)

    def best_over_sweeps(self) -> Comparison | None:
        """What `best-on-test` would give, if a sweep is shown only setting by setting."""
        each = next((c for c in self.comparisons if c.spread), None)
        if each is None or any("best-on-test" in run.picks for run in self.runs):
            return None
        cells = {
            cell: [best_of(rows, self.measures)] if len(rows) > 1 else rows
            for cell, rows in each.cells.items()
        }
        return replace(each, label="best", cells=cells)

    def _comparisons(self) -> list[Comparison]:
        shown = [(s, rows) for c in self.methods.values() for s, rows in c.parts.items()]
        sweeping = list({source: None for source, rows in shown if any(r.pick for r in rows)})
        picks = [pick for source in sweeping for pick in source.picks]
        distinct: dict[tuple[str, ...], str] = {}
        for pick in [self.options.pick] if self.options.pick else picks or [""]:
            distinct.setdefault(tuple(_nearest_pick(source, pick) for source in sweeping), pick)
        return [self.under(pick, pick if len(distinct) > 1 else "") for pick in distinct.values()]


def conditions_of(sources: Sequence[Source]) -> list[str]:
    """An input without conditions joins level 0, or else stands apart, under the empty name."""
    names = dict.fromkeys(name for source in sources for name in source.conditions)
    has_level_0 = any(name and is_undamaged(name) for name in names)
    return [name for name in names if name or not has_level_0]


def studies(sources: Sequence[Source], options: Options) -> list[Study]:
    """One for each condition."""
    made = (Study(sources, options, name) for name in options.conditions or conditions_of(sources))
    return [study for study in made if study.datasets and study.measures]


def _nearest_pick(source: Source, pick: str) -> str:
    if pick in source.picks or not source.picks:
        return pick
    return next((own for own in source.picks if not source.spread(own)), source.picks[0])


def _joined(old: list[Row], new: list[Row]) -> list[Row]:
    """Rows of one setting become one, and the earlier figures stand."""
    rows = {row.setting: row for row in old}
    for row in new:
        if first := rows.get(row.setting):
            known = {metric: score for metric, score in first.scores.items() if score.known}
            row = first._replace(scores={**first.scores, **row.scores, **known})
        rows[row.setting] = row
    return list(rows.values())
