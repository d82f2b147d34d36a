"""From records to the folder's tables. The picks are derived here, and never stored."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, FloatArray
from mlexp.core.experiment import Setting
from mlexp.core.metrics import Metric
from mlexp.core.results import NAME_COLUMNS, TIME_COLUMNS
from mlexp.core.trial import Record
from mlexp.engine.plan import Grid, Plan
from mlexp.errors import note
from mlexp.methods.ties import first_best
from mlexp.results.folder import CsvTable
from mlexp.results.times import Times

Row = list[Any]


class _Block(NamedTuple):
    """Trials in rows by settings. A row is a split or an inner fold."""

    figures: FloatArray
    """With a last axis over metrics; NaN for a trial that failed."""
    seconds: FloatArray
    """With a last axis over `TIME_COLUMNS`."""
    ok: BoolArray
    measured: BoolArray
    """With a last axis over metrics; false where the fit or the metric failed."""


class _Choice(NamedTuple):
    position: int | None
    """Of the setting that won on the inner folds; None if one of their trials failed."""
    score: float
    seconds: FloatArray


def derive_tables(plan: Plan, records: Mapping[str, Record]) -> dict[str, CsvTable]:
    """The tables by file name."""
    experiment = plan.experiment
    tabulator = _Tabulator(plan, records)
    for grid in plan.grids:
        tabulator.add(grid)
    metrics = experiment.metrics
    spreads = [column for metric in metrics for column in (metric, f"{metric}_std")]
    bests = [f"{metric}_setting" for metric in metrics if "best-on-test" in experiment.picks]
    by_split = [*NAME_COLUMNS, "split", *metrics, *TIME_COLUMNS, "status"]
    return {
        "folds.csv": CsvTable(by_split, tabulator.folds),
        "baselines.csv": CsvTable(by_split, tabulator.baselines),
        "picks.csv": CsvTable(
            ["dataset", "method", "split", "setting", "inner_score"], tabulator.picks
        ),
        "selected.csv": CsvTable([*NAME_COLUMNS, "split", "features"], tabulator.selected),
        "summary.csv": CsvTable(
            [*NAME_COLUMNS, "pick", "splits", *spreads, *TIME_COLUMNS, "status", *bests],
            tabulator.summary,
        ),
    }


class _Tabulator:
    def __init__(self, plan: Plan, records: Mapping[str, Record]) -> None:
        self.summary: list[Row] = []
        self.folds: list[Row] = []
        self.picks: list[Row] = []
        self.baselines: list[Row] = []
        self.selected: list[Row] = []
        self._experiment, self._records, self._columns = plan.experiment, records, plan.columns
        self._times = Times(plan, records)

    def add(self, grid: Grid) -> None:
        metrics = self._experiment.metrics
        outer = self._block(grid.keys, metrics)
        self.folds += _split_rows(grid, grid.settings, outer)
        if grid.baselines:
            baselines = self._block(grid.baseline_keys, metrics)
            self.baselines += _split_rows(grid, grid.baselines, baselines)
        self.selected += self._selected_rows(grid)
        self._note_undefined(grid, outer)
        for pick in self._experiment.picks:
            if pick == "each":
                for i, setting in enumerate(grid.settings):
                    figures, seconds, ok = outer.figures[:, i], outer.seconds[:, i], outer.ok[:, i]
                    self._summarise(grid, pick, figures, seconds, ok.all(), setting=setting.label)
            elif pick == "mean":
                seconds = outer.seconds.sum(axis=1)
                self._summarise(grid, pick, outer.figures.mean(axis=1), seconds, outer.ok.all())
            elif pick == "inner-cv":
                self._add_inner_cv(grid, outer)
            else:
                self._add_best_on_test(grid, outer)

    def _add_inner_cv(self, grid: Grid, outer: _Block) -> None:
        choices = [self._choose(grid, keys) for keys in grid.inner_keys]
        for split, choice in zip(grid.splits, choices, strict=True):
            if grid.settings[0].values:
                label = "" if choice.position is None else grid.settings[choice.position].label
                self.picks.append([grid.dataset, grid.heading, split.name, label, choice.score])
        chosen = np.arange(len(choices)), np.array([choice.position or 0 for choice in choices])
        ok = outer.ok[chosen].all() and all(choice.position is not None for choice in choices)
        seconds = outer.seconds[chosen] + [choice.seconds for choice in choices]
        self._summarise(grid, "inner-cv", outer.figures[chosen], seconds, ok)

    def _choose(self, grid: Grid, keys: Sequence[Sequence[str]]) -> _Choice:
        if not keys:
            return _Choice(0, np.nan, np.zeros(len(TIME_COLUMNS)))
        metric = self._experiment.tune.metric
        inner = self._block(keys, [metric])
        seconds = inner.seconds.sum(axis=(0, 1))
        if not inner.measured.all():
            return _Choice(None, np.nan, seconds)
        # The labels alone can leave a metric undefined on a fold, and then for every setting.
        defined = inner.figures[~np.isnan(inner.figures).any(axis=(1, 2)), :, 0]
        if len(defined) < len(keys):
            note(
                f"{grid.dataset}: {metric} is undefined on some inner folds. A setting is chosen "
                "on the others, or is the first if there are none."
            )
        if not len(defined):
            return _Choice(0, np.nan, seconds)
        means = defined.mean(axis=0)
        best = _best(means, self._experiment.definitions[metric])
        return _Choice(best, float(means[best]), seconds)

    def _add_best_on_test(self, grid: Grid, outer: _Block) -> None:
        figures, labels = [], []
        for m, metric in enumerate(self._experiment.metrics):
            means = outer.figures[:, :, m].mean(axis=0)
            best = _best(means, self._experiment.definitions[metric])
            is_whole = outer.measured[:, :, m].all()
            figures.append(np.where(is_whole, outer.figures[:, best, m], np.nan))
            is_known = is_whole and not np.isnan(means[best])
            labels.append(grid.settings[best].label if is_known else "")
        seconds, ok = outer.seconds.sum(axis=1), outer.ok.all()
        self._summarise(grid, "best-on-test", np.column_stack(figures), seconds, ok, bests=labels)

    def _summarise(
        self,
        grid: Grid,
        pick: str,
        figures: FloatArray,
        seconds: FloatArray,
        ok: bool | np.bool_,
        setting: str = "",
        bests: Sequence[str] = (),
    ) -> None:
        """Add a row, from figures and seconds with one row per split."""
        n_splits, n_metrics = figures.shape
        # One layout, so that the order of summing and the last digit do not depend on the pick.
        by_metric = np.ascontiguousarray(figures.T)
        std = by_metric.std(axis=1, ddof=1) if n_splits > 1 else np.full(n_metrics, np.nan)
        numbers = np.append(np.column_stack([by_metric.mean(axis=1), std]), seconds.mean(axis=0))
        if not ok:
            numbers[:] = np.nan
        if not bests and "best-on-test" in self._experiment.picks:
            bests = [""] * n_metrics
        names = [grid.dataset, grid.heading, setting, pick]
        self.summary.append([*names, n_splits, *numbers.tolist(), _status(ok), *bests])

    def _block(self, keys: Sequence[Sequence[str]], metrics: Sequence[str]) -> _Block:
        shape = len(keys), len(keys[0])
        figures = np.full((*shape, len(metrics)), np.nan)
        measured = np.zeros(figures.shape, dtype=bool)
        columns = [self._columns[metric] for metric in metrics]
        seconds = np.full((*shape, len(TIME_COLUMNS)), np.nan)
        ok = np.zeros(shape, dtype=bool)
        for i, row in enumerate(keys):
            for j, (key, times) in enumerate(zip(row, self._times.of(row), strict=True)):
                record = self._records[key]
                if record.error is None:
                    ok[i, j] = True
                    figures[i, j] = [record.figures.get(column, np.nan) for column in columns]
                    measured[i, j] = [column in record.figures for column in columns]
                    seconds[i, j] = times
        return _Block(figures, seconds, ok, measured)

    def _selected_rows(self, grid: Grid) -> Iterator[Row]:
        for j, setting in enumerate(grid.settings):
            for split, keys in zip(grid.splits, grid.keys, strict=True):
                if (features := self._records[keys[j]].selected) is not None:
                    yield [grid.dataset, grid.heading, setting.label, split.name, features]

    def _note_undefined(self, grid: Grid, outer: _Block) -> None:
        undefined = (np.isnan(outer.figures) & outer.measured).any(axis=(0, 1))
        for m in np.flatnonzero(undefined):
            note(
                f"{grid.dataset}: {self._experiment.metrics[m]} is undefined on the test rows of "
                "a split, so it has no mean. folds.csv has the other splits."
            )


def _split_rows(grid: Grid, settings: Sequence[Setting], block: _Block) -> Iterator[Row]:
    numbers = np.concatenate([block.figures, block.seconds], axis=2).tolist()
    for j, setting in enumerate(settings):
        names = grid.dataset, grid.heading, setting.label
        for i, split in enumerate(grid.splits):
            yield [*names, split.name, *numbers[i][j], _status(block.ok[i, j])]


def _best(means: FloatArray, metric: Metric) -> int:
    """The position of the best setting. A tie goes to the first."""
    gains = means if metric.higher_is_better else -means
    return first_best(np.where(np.isnan(gains), -np.inf, gains))


def _status(ok: bool | np.bool_) -> str:
    return "ok" if ok else "failed"
