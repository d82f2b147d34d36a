"""Chooses a method from a study's stored trials, and a sweep's setting by inner folds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray
from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Experiment, Protocol
from mlexp.core.metrics import Metric
from mlexp.core.trial import Record
from mlexp.engine.plan import Grid, Plan
from mlexp.errors import ConfigError, MlexpError, RunError, note
from mlexp.results.picking import best_column, note_gaps
from mlexp.runner.run import Runner
from mlexp.splits import inner_splits
from mlexp.terminal import say


class Stored:
    """The figures of a study on one dataset. A trial's key covers its data, folds and steps, so
    a stale one is never found."""

    def __init__(self, plan: Plan, records: Mapping[str, Record]) -> None:
        self._plan, self._records, self._experiment = plan, records, plan.experiment
        self._grids = {grid.heading: grid for grid in plan.grids}

    def lacking_inner_folds(self) -> list[str]:
        """The sweeps that the study has run, but has not tuned on training rows alone."""
        return [
            heading
            for heading, grid in self._grids.items()
            if all(key in self._records for row in grid.keys for key in row)
            and not all(key in self._records for key in grid.inner_trials)
        ]

    def best_method(self, headings: Sequence[str], remedy: str) -> str:
        experiment = self._experiment
        is_listed = experiment.tune.metric in experiment.metrics
        metric = experiment.definitions[
            experiment.tune.metric if is_listed else experiment.metrics[0]
        ]
        found = {h: self._figures(self._grids[h], metric) for h in headings}
        by_method = {h: figures for h, figures in found.items() if figures is not None}
        if not by_method:
            raise ConfigError(remedy)
        if absent := [heading for heading in found if heading not in by_method]:
            note(f"Left out of the choice, for lack of current results: {', '.join(absent)}.")
        position, mean = best_column(np.column_stack(list(by_method.values())), metric)
        if np.isnan(mean):
            raise ConfigError(f"{metric.name} is undefined on every split. Give --method.")
        heading = list(by_method)[position]
        say(f"{heading} is the best of {len(by_method)} by {metric.name}: {mean:.3f}.")
        return heading

    def estimate(self, heading: str, *, is_chosen: bool) -> dict[str, Any]:
        """The study's figures for a method. A sweep has them only if inner folds tuned it."""
        grid, figures = self._grids[heading], {}
        for name in self._experiment.metrics:
            values = self._figures(grid, self._experiment.definitions[name])
            if values is not None and not np.isnan(values).any():
                std = float(values.std(ddof=1)) if len(values) > 1 else None
                figures[name] = {"mean": float(values.mean()), "std": std}
        facts = {
            "protocol": self._experiment.protocol.as_data(),
            "splits": len(grid.splits),
            "optimistic": is_chosen,
        }
        return {**facts, "figures": figures} if figures else {}

    def _figures(self, grid: Grid, metric: Metric) -> FloatArray | None:
        """By split, that of the setting which its inner folds choose."""
        outer = _table(self._plan, self._records, grid.keys, metric)
        if outer is None or not all(grid.inner_keys):
            return None if outer is None else outer[:, 0]
        tuned_by = self._experiment.definitions[self._experiment.tune.metric]
        inner = [_table(self._plan, self._records, keys, tuned_by) for keys in grid.inner_keys]
        chosen = [best_column(table, tuned_by)[0] for table in inner if table is not None]
        if len(chosen) < len(outer):
            return None
        return outer[np.arange(len(outer)), chosen]


def tune(
    experiment: Experiment, dataset: Dataset, folder: Path, jobs: int | None
) -> tuple[int, dict[str, Any]]:
    """The position of the best setting of the experiment's one method, and how it was chosen."""
    (entry,), folds, protocol = experiment.methods, experiment.tune.folds, Protocol("given")
    if len(settings := entry.settings[dataset.name]) == 1:
        return 0, {}
    metric = experiment.definitions[experiment.tune.metric]
    if experiment.tune.holdout:
        rows = np.arange(dataset.Y.shape[0])
        (split,) = inner_splits(
            dataset, Split("all", rows, rows[:0]), experiment.tune, experiment.seed
        )
        dataset = replace(dataset, split=split, folds=None)
    else:
        protocol = Protocol("cv", folds)
    inner = replace(
        experiment,
        protocol=protocol,
        rules={"each": {"default": "each"}},
        metrics=(metric.name,),
        predictions=False,
    )
    plan = Plan(inner, {dataset.name: dataset.as_seen()})
    keys = plan.grids[0].keys
    records = completed(plan, folder, jobs)
    for row in keys:
        for setting, key in zip(settings, row, strict=True):
            record = records[key]
            for error in (record.error, *(failure.error for failure in record.metric_failures)):
                if error:
                    place = f"{entry.heading} ({setting.label})"
                    raise RunError(f"{place} failed on an inner fold: {error}")
    figures = _table(plan, records, keys, metric)
    assert figures is not None
    note_gaps(dataset.name, figures, metric)
    position, mean = best_column(figures, metric)
    score = None if np.isnan(mean) else mean
    facts = {"metric": metric.name, "folds": folds, "settings": len(settings), "score": score}
    return position, facts | ({"holdout": experiment.tune.how} if experiment.tune.holdout else {})


def completed(plan: Plan, folder: Path, jobs: int | None) -> dict[str, Record]:
    with TemporaryDirectory() as scratch:
        try:
            runner = Runner(plan, folder)
            runner.store.create()
        except MlexpError:
            note(f"{folder} cannot hold results, so the inner folds are not stored.")
            runner = Runner(plan, Path(scratch))
        runner.complete(jobs, frees_scores=False)
    return runner.records


def _table(
    plan: Plan, records: Mapping[str, Record], keys: Sequence[Sequence[str]], metric: Metric
) -> FloatArray | None:
    """The figure of each key; None if one is absent."""
    column = plan.columns[metric.name]
    try:
        return np.array([[records[key].figures[column] for key in row] for row in keys])
    except KeyError:
        return None
