"""From records to the folder's tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.collector import no_collection
from mlexp.core.experiment import Setting
from mlexp.core.picks import DEFAULT, rule_by_parameter
from mlexp.core.results import TIME_COLUMNS
from mlexp.core.trial import Record
from mlexp.engine.plan import Grid, Plan
from mlexp.errors import note
from mlexp.results.folder import CsvTable, name_columns
from mlexp.results.picking import Block, Picker, Point
from mlexp.results.times import Times

Row = list[Any]


class Finalist(NamedTuple):
    """The trials behind a method's figure: its only setting, or the one tuned on each split."""

    grid: Grid
    pick: str
    keys: list[str]


class Derived(NamedTuple):
    tables: dict[str, CsvTable]
    """By file name."""
    finalists: list[Finalist]
    partial_settings: dict[str, dict[str, Mapping[str, Any]]]
    """By heading, the values behind each label that a pick for each parameter leaves."""


@no_collection()
def derive_tables(plan: Plan, records: Mapping[str, Record]) -> Derived:
    experiment = plan.experiment
    tabulator = _Tabulator(plan, records)
    for grid in plan.grids:
        tabulator.add(grid)
    metrics, names = experiment.metrics, name_columns(experiment)
    spreads = [column for metric in metrics for column in (metric, f"{metric}_std")]
    bests = [f"{metric}_setting" for metric in metrics if experiment.applies("best-on-test")]
    figures = [*metrics, *TIME_COLUMNS, "status"]
    by_parameter = ["pick"] * tabulator.has_mixed_picks
    columns = {
        "folds": ["setting", "split", *figures],
        "baselines": ["setting", "split", *figures],
        "picks": ["split", "setting", "inner_score", *by_parameter, *TIME_COLUMNS],
        "selected": ["setting", "split", "features"],
        "tuned": ["setting", "pick", "split", *figures],
        "convergence": ["setting", "step", "iteration", "objective"],
        "summary": ["setting", "pick", "splits", *spreads, *TIME_COLUMNS, "status", *bests],
    }
    tables = {
        f"{name}.csv": CsvTable([*names, *own], tabulator.rows[name])
        for name, own in columns.items()
    }
    return Derived(tables, tabulator.finalists, tabulator.partial_settings)


class _Tabulator:
    def __init__(self, plan: Plan, records: Mapping[str, Record]) -> None:
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.finalists: list[Finalist] = []
        self.partial_settings: dict[str, dict[str, Mapping[str, Any]]] = defaultdict(dict)
        self._experiment, self._records, self._columns = plan.experiment, records, plan.columns
        self.has_mixed_picks = any(len(rules) > 1 for rules in self._experiment.rules.values())
        self._entries = {entry.heading: entry for entry in self._experiment.methods}
        self._times = Times(plan, records)

    def add(self, grid: Grid) -> None:
        experiment = self._experiment
        outer = self._block(grid.keys, experiment.metrics)
        self.rows["folds"] += _split_rows(grid, grid.settings, outer)
        if grid.baselines:
            baselines = self._block(grid.baseline_keys, experiment.metrics)
            self.rows["baselines"] += _split_rows(grid, grid.baselines, baselines)
        self.rows["selected"] += self._selected_rows(grid)
        self.rows["convergence"] += self._convergence_rows(grid)
        self._note_undefined(grid, outer)
        if len(grid.settings) == 1:
            self.finalists.append(Finalist(grid, "", [keys[0] for keys in grid.keys]))
        picker = Picker(
            grid.dataset,
            grid.settings,
            outer,
            [self._block(keys, [experiment.tune.metric]) for keys in grid.inner_keys if keys],
            [experiment.definitions[name] for name in experiment.metrics],
            experiment.definitions[experiment.tune.metric],
            lambda split, positions: self._times.of([grid.keys[split][j] for j in positions]),
        )
        for pick in experiment.picks:
            self._add_pick(grid, picker, pick)

    def _add_pick(self, grid: Grid, picker: Picker, pick: str) -> None:
        given = self._experiment.rules[pick]
        rules = rule_by_parameter(given, self._entries[grid.heading])
        tuned = picker.tuned(rules)
        for point in tuned:
            self._add_choices(grid, pick, point)
        curve = picker.best_on_test(tuned, rules)
        points = picker.averaged(curve, rules)
        self.rows["summary"] += (self._summary_row(grid, pick, point) for point in points)
        if given.keys() != {DEFAULT}:
            self.partial_settings[grid.heading] |= {p.label: p.values for p in (*curve, *points)}
            for point in curve:
                self.rows["tuned"] += _rows_of(grid, [point.label, pick], point.trials)

    def _add_choices(self, grid: Grid, pick: str, point: Point) -> None:
        keys = []
        for i, (position, score) in enumerate(point.choices):
            label = "" if position is None else grid.settings[position].label
            row = [*grid.names.values(), grid.splits[i].name, label, score]
            key = [] if position is None else [grid.keys[i][position]]
            seconds = self._times.of(key)[0] if key else (np.nan, np.nan)
            self.rows["picks"].append([*row, *[pick] * self.has_mixed_picks, *seconds])
            keys += key
        if pick == "inner-cv" and len(grid.settings) > 1 and len(keys) == len(grid.splits):
            self.finalists.append(Finalist(grid, pick, keys))

    def _summary_row(self, grid: Grid, pick: str, point: Point) -> Row:
        figures, seconds, ok, _ = point.trials
        n_splits, n_metrics = figures.shape
        # One layout, so that the order of summing and the last digit do not depend on the pick.
        by_metric = np.ascontiguousarray(figures.T)
        std = by_metric.std(axis=1, ddof=1) if n_splits > 1 else np.full(n_metrics, np.nan)
        numbers = np.append(np.column_stack([by_metric.mean(axis=1), std]), seconds.mean(axis=0))
        if not ok.all():
            numbers[:] = np.nan
        bests = point.bests or [""] * n_metrics * self._experiment.applies("best-on-test")
        names = [*grid.names.values(), point.label, pick]
        return [*names, n_splits, *numbers.tolist(), _status(ok.all()), *bests]

    def _block(self, keys: Sequence[Sequence[str]], metrics: Sequence[str]) -> Block:
        columns = [self._columns[metric] for metric in metrics]
        records = [[self._records[key] for key in row] for row in keys]
        ok = np.array([[record.error is None for record in row] for row in records])
        figures = [[(r.figures, r.figures.keys()) for r in row] for row in records]
        found = [
            [[f[c] if c in has else np.nan for c in columns] for f, has in row] for row in figures
        ]
        seconds = np.array([self._times.of(row) for row in keys])
        seconds[~ok] = np.nan
        measured = np.array([[[c in has for c in columns] for _, has in row] for row in figures])
        return Block(np.array(found, dtype=np.float64), seconds, ok, measured)

    def _selected_rows(self, grid: Grid) -> Iterator[Row]:
        for j, setting in enumerate(grid.settings):
            label = setting.label
            for split, keys in zip(grid.splits, grid.keys, strict=True):
                if (features := self._records[keys[j]].selected) is not None:
                    yield [*grid.names.values(), label, split.name, features]

    def _convergence_rows(self, grid: Grid) -> Iterator[Row]:
        """On the first split. Settings that share a fit, as a selector's sizes do, count once."""
        seen = set()
        for setting, key in zip(grid.settings, grid.keys[0], strict=True):
            for objective in self._records[key].objectives:
                if objective not in seen:
                    seen.add(objective)
                    names = [*grid.names.values(), setting.label, objective.step]
                    for point in zip(objective.iterations, objective.values, strict=True):
                        yield [*names, *point]

    def _note_undefined(self, grid: Grid, outer: Block) -> None:
        undefined = (np.isnan(outer.figures) & outer.measured).any(axis=(0, 1))
        for m in np.flatnonzero(undefined):
            metric = self._experiment.definitions[self._experiment.metrics[m]]
            note(
                f"{grid.heading} has no {metric.name}, which needs {metric.needs}."
                if metric.needs
                else f"{grid.dataset}: {metric.name} is undefined on the test rows of a split, so "
                "it has no mean. folds.csv has the other splits."
            )


def _split_rows(grid: Grid, settings: Sequence[Setting], block: Block) -> Iterator[Row]:
    for j, setting in enumerate(settings):
        yield from _rows_of(grid, [setting.label], block.at(j))


def _rows_of(grid: Grid, labels: Sequence[str], trials: Block) -> Iterator[Row]:
    """A row for each split."""
    names = [*grid.names.values(), *labels]
    numbers = np.hstack([trials.figures, trials.seconds]).tolist()
    for split, row, ok in zip(grid.splits, numbers, trials.ok, strict=True):
        yield [*names, split.name, *row, _status(ok)]


def _status(ok: bool | np.bool_) -> str:
    return "ok" if ok else "failed"
