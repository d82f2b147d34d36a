"""Lines up the inputs: which figures stand in one table, and what is ranked against what."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.metrics import Metric
from mlexp.core.report_options import Options
from mlexp.errors import ConfigError, note
from mlexp.report.inputs.mismatches import mismatches
from mlexp.report.inputs.source import NOISE, Row, Run, Score, Source, best_of, rows_by_cell


@dataclass(eq=False)
class Contender:
    """A method as tables show it. Several inputs can each supply some of its figures."""

    name: str
    heading: str
    """Its name in the inputs, which differs only if two of them disagree on a figure."""
    parts: dict[Source, list[Row]] = field(default_factory=dict)

    @property
    def runs(self) -> list[Run]:
        return [source for source in self.parts if isinstance(source, Run)]

    @property
    def reconstructed(self) -> bool:
        return self._has_step("grade", "reconstructed")

    @property
    def sees_test_rows(self) -> bool:
        return self._has_step("fit_on", "all")

    def _has_step(self, key: str, value: str) -> bool:
        return any(step.get(key) == value for run in self.runs for step in run.steps(self.heading))

    def takes(self, source: Source, rows: list[Row]) -> bool:
        """Whether rows can join it without hiding a figure, or mixing quoted ones with ours."""
        if isinstance(source, Run) != bool(self.runs):
            return False
        theirs = rows_by_cell(rows)
        for other, own in self.parts.items():
            shared = source.measures.keys() & other.measures.keys()
            for cell, ours in rows_by_cell(own).items():
                if cell in theirs and not _agree(ours, theirs[cell], shared):
                    return False
        return True


def _agree(first: list[Row], second: list[Row], metrics: Iterable[str]) -> bool:
    if [(row.setting, row.pick) for row in first] != [(row.setting, row.pick) for row in second]:
        return False
    gaps = (
        abs(a.scores.get(metric, Score()).mean - b.scores.get(metric, Score()).mean)
        for metric in metrics
        for a, b in zip(first, second, strict=True)
    )
    return not any(gap > NOISE for gap in gaps)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every method under one pick, so that none competes with itself."""

    label: str
    """The pick, if the study has several comparisons."""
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

    def means(self, metric: str, datasets: Sequence[str], methods: Sequence[str]) -> FloatArray:
        means = [self.score(d, m, metric).mean for d in datasets for m in methods]
        return np.array(means, dtype=float).reshape(len(datasets), len(methods))


class Study:
    def __init__(self, sources: Sequence[Source], options: Options | None = None) -> None:
        self.options = options or Options()
        self.sources = list(sources)
        self.runs = [source for source in sources if isinstance(source, Run)]
        self.measures = self._measures()
        self.methods = self._contenders()
        rows = [row for c in self.methods.values() for part in c.parts.values() for row in part]
        self.datasets = list(dict.fromkeys(row.dataset for row in rows))
        self.warnings = mismatches(self.runs)
        for warning in self.warnings:
            note(warning)
        self.comparisons = self._comparisons()

    def under(self, pick: str, label: str = "") -> Comparison:
        """The comparison under a pick. A run that lacks that pick enters with its own."""
        cells: dict[tuple[str, str], list[Row]] = {}
        for name, contender in self.methods.items():
            for source, rows in contender.parts.items():
                wanted = ("", _nearest_pick(source, pick))
                for (dataset, _), new in rows_by_cell(
                    [r for r in rows if r.pick in wanted]
                ).items():
                    old = cells.get((dataset, name))
                    cells[dataset, name] = list(map(_joined, old, new)) if old else new
        return Comparison(label, self.datasets, list(self.methods), cells)

    def best_over_sweeps(self) -> Comparison | None:
        """What `best-on-test` would give, if a sweep is shown only setting by setting."""
        each = next((c for c in self.comparisons if c.spread), None)
        if each is None or any("best-on-test" in run.picks for run in self.runs):
            return None
        cells = {
            cell: [best_of(rows, self.measures)] if len(rows) > 1 else rows
            for cell, rows in each.cells.items()
        }
        return Comparison("best", each.datasets, each.methods, cells)

    def _measures(self) -> dict[str, Metric]:
        present = {name: m for source in self.sources for name, m in source.measures.items()}
        for name in self.options.metrics:
            if name not in present:
                raise ConfigError(
                    f"--metric: the inputs have no figures for {name}, only for "
                    f"{', '.join(present)}. To add it to a run, list it under `metrics` and run "
                    "again; nothing is refitted."
                )
        return {name: present[name] for name in self.options.metrics} or present

    def _contenders(self) -> dict[str, Contender]:
        contenders: list[Contender] = []
        spellings = {
            bare_name(name): name for run in self.runs for name in run.manifest["datasets"]
        }
        for source in self.sources:
            by_heading = defaultdict(list)
            for row in source.rows:
                if not isinstance(source, Run) and not self._is_run_on(row.dataset):
                    row = row._replace(
                        dataset=spellings.setdefault(bare_name(row.dataset), row.dataset)
                    )
                by_heading[row.method].append(row)
            for heading, rows in by_heading.items():
                namesakes = (c for c in contenders if c.heading == heading)
                home = next((c for c in namesakes if c.takes(source, rows)), None)
                if home is None:
                    contenders.append(home := Contender(heading, heading))
                home.parts[source] = rows
        _tell_apart(contenders)
        return {contender.name: contender for contender in contenders}

    def _is_run_on(self, dataset: str) -> bool:
        return any(dataset in run.manifest["datasets"] for run in self.runs)

    def _comparisons(self) -> list[Comparison]:
        sweeping = [run for run in self.runs if run.swept]
        picks = list(dict.fromkeys(pick for run in sweeping for pick in run.picks))
        if (wanted := self.options.pick) is not None:
            if sweeping and wanted not in picks:
                raise ConfigError(
                    f"--pick: the results have no {wanted}, only {', '.join(picks)}. "
                    "List it under `pick` and run again."
                )
            picks = [wanted]
        distinct: dict[tuple[str, ...], str] = {}
        for pick in picks or [""]:
            distinct.setdefault(tuple(_nearest_pick(run, pick) for run in sweeping), pick)
        return [self.under(pick, pick if len(distinct) > 1 else "") for pick in distinct.values()]


def _nearest_pick(source: Source, pick: str) -> str:
    if not isinstance(source, Run) or pick in source.picks:
        return pick
    return next((own for own in source.picks if own != "each"), "each")


def _joined(first: Row, second: Row) -> Row:
    known = {metric: score for metric, score in first.scores.items() if score.known}
    return first._replace(scores={**first.scores, **second.scores, **known})


def bare_name(dataset: str) -> str:
    """Papers write `CAL500`, `Cal-500` and `cal500` for one dataset."""
    return "".join(letter for letter in dataset.casefold() if letter not in " -_")


def _tell_apart(contenders: list[Contender]) -> None:
    by_heading = defaultdict(list)
    for contender in contenders:
        by_heading[contender.heading].append(contender)
    for heading, namesakes in by_heading.items():
        if len(namesakes) == 1:
            continue
        only_run = sum(bool(contender.runs) for contender in namesakes) == 1
        for contender in namesakes:
            if not (only_run and contender.runs):
                contender.name = f"{heading} [{next(iter(contender.parts)).name}]"
        names = ", ".join(repr(contender.name) for contender in namesakes)
        note(f"Several inputs have figures for {heading!r}. They are shown apart, as {names}.")
