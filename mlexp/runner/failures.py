"""Reports the fits and the metrics that failed, and keeps their tracebacks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mlexp.core.trial import Job, Record, Trial
from mlexp.engine.plan import Grid, Plan, with_all_features
from mlexp.io.atomic import write_whole
from mlexp.io.filenames import readable_names
from mlexp.terminal import say

LOGS_SHOWN_PER_METHOD = 3


class FailureLog:
    """One log for each way in which a method fails on a dataset, however many trials it takes."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self._folder, self._plan = folder, plan
        self._logs: dict[tuple[str, str, bytes], str] = {}
        self._failed: dict[str, list[dict[str, str]]] = {}
        self._written: dict[tuple[str, str], set[str]] = {}

    def add(self, job: Job, trial: Trial, record: Record) -> None:
        """Log whatever failed in this record."""
        if record.error is not None:
            self._add(job, trial, record.error, record.traceback)
        for column, error, traceback in record.metric_failures:
            for metric in trial.metrics:
                if metric.column(job.convention) == column:
                    self._add(job, trial, error, traceback, metric=metric.name)

    def rows(self) -> list[dict[str, str]]:
        """The manifest's `failures`: one for each place that needed what failed."""
        return [
            {**grid.names, "setting": setting, "split": split} | failure
            for grid in (self._plan.grids if self._failed else ())
            for split, settings, keys in _places(grid)
            for setting, key in zip(settings, keys, strict=True)
            for failure in self._failed.get(key, ())
        ]

    def _add(self, job: Job, trial: Trial, error: str, traceback: str | None, **more: str) -> None:
        text = f"{error}\n\n{traceback}\n".encode(errors="backslashreplace")
        log = self._logs.get((job.dataset, trial.heading, text)) or self._name(job, trial, text)
        failure = {"error": error, "log": log, **more}
        failures = self._failed.setdefault(trial.key, [])
        if failure not in failures:
            failures.append(failure)
        written = self._written.setdefault((job.dataset, trial.heading), set())
        if log in written:
            return
        written.add(log)
        setting = f" ({trial.setting})" if trial.setting else ""
        verb = "could not be measured" if more else "failed"
        place = f"{trial.heading}{setting} {verb} on {job.dataset}, {job.split_name}"
        write_whole(self._folder / log, f"{place}: ".encode(errors="backslashreplace") + text)
        if len(written) <= LOGS_SHOWN_PER_METHOD:
            say(f"{place}: {error}\n  See {self._folder / log}")

    def _name(self, job: Job, trial: Trial, text: bytes) -> str:
        """`logs/yeast.ml-knn.log`, and a number for each further way in which it fails."""
        dataset = readable_names(self._plan.datasets)[job.dataset]
        method = readable_names(m.heading for m in self._plan.experiment.methods)[trial.heading]
        earlier = len(self._written.get((job.dataset, trial.heading), ()))
        log = f"logs/{dataset}.{method}{f'.{earlier + 1}' * bool(earlier)}.log"
        self._logs[job.dataset, trial.heading, text] = log
        return log


def _places(grid: Grid) -> Iterator[tuple[str, Sequence[str], Sequence[str]]]:
    labels = [setting.label for setting in grid.settings]
    baselines = [with_all_features(setting).label for setting in grid.baselines]
    for i, split in enumerate(grid.splits):
        yield split.name, labels, grid.keys[i]
        yield split.name, baselines, grid.baseline_keys[i]
        for fold, keys in enumerate(grid.inner_keys[i], start=1):
            yield f"{split.name} inner {fold}", labels, keys
