"""Chooses where the jobs run, and stores their records as they come."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from joblib import cpu_count

from mlexp.core.spec import every_step
from mlexp.core.trial import Job, Record, Selection, Trial
from mlexp.engine.keys import trial_origin
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store
from mlexp.errors import RunError
from mlexp.executors import inline, processes
from mlexp.executors.job_queue import Deliver
from mlexp.executors.worker_handle import can_fork, has_native_threads
from mlexp.runner.failures import FailureLog
from mlexp.runner.long_curves import in_pieces, long_curves, starts_with_selector
from mlexp.runner.precompile import warm_up
from mlexp.runner.score_budget import ScoreBudget
from mlexp.runner.time_estimate import TimeLeft
from mlexp.steps.groups import is_cheap
from mlexp.terminal import progress

SECONDS_UNSAVED = 2
"""How long a record may wait for the rest of its job before it is stored without them."""
BYTES_MEASURED_AT_ONCE = 256 << 20


class Dispatcher:
    """Completes `records`, which starts as what the store holds."""

    def __init__(
        self,
        plan: Plan,
        records: dict[str, Record],
        store: Store,
        failures: FailureLog,
        workers: int | None,
    ) -> None:
        self._plan, self._records, self._store, self._failures = plan, records, store, failures
        # joblib counts the cores that a batch system or a container leaves to this process.
        self._workers = workers or cpu_count()
        self._job_of: dict[str, Job] = {}
        self._clock = TimeLeft([], 1)
        self._selections: dict[str, Selection] = {}
        self._awaited: dict[Job, int] = {}
        self._unsaved: dict[Job, tuple[float, list[Record]]] = {}

    def fit(self, keys: Sequence[str], scheduler: str | None, frees_scores: bool) -> None:
        budget = ScoreBudget(self._plan, set(keys), self._records, self._store, frees_scores)
        trials = (replace(self._plan.trials[k], keeps_scores=k in budget.wanted) for k in keys)
        jobs = self._plan.jobs(trials)
        if scheduler is None:
            warm_up(jobs, self._plan.datasets, self._workers)
            costly = sum(not is_cheap(job.trials[0].chain[-1]) for job in jobs)
            jobs = [replace(job, threads=max(1, self._workers // max(1, costly))) for job in jobs]
        self._clock = TimeLeft(jobs, self._workers)
        with progress("Fitting", len(keys), seconds_left=self._clock.seconds) as advance:
            if scheduler is None:
                jobs = self._spread(jobs, advance, budget.admit)
            if jobs:
                self._run(jobs, scheduler, advance, budget.admit)

    def measure(self, keys: Sequence[str]) -> None:
        """Compute the metrics that these trials lack, from their stored scores."""
        warm_up((), self._plan.datasets, self._workers)
        with progress("Measuring", len(keys)) as advance:
            for trials in self._with_scores(keys):
                self._run(self._plan.jobs(trials), None, advance, lambda record: record)

    def _spread(
        self, jobs: list[Job], advance: Callable[[int], None], admit: Callable[[Record], Record]
    ) -> list[Job]:
        """The jobs, with each curve that would leave workers idle in pieces. Selectors run here."""
        curves = long_curves(jobs, self._workers)
        selecting = [replace(job, only_selects=True) for job in curves if starts_with_selector(job)]
        if selecting:
            self._run(selecting, None, advance, admit)
        spread = [job for job in jobs if job not in curves]
        for job, n_pieces in curves.items():
            trials = job.trials
            if starts_with_selector(job):
                found = self._selections
                trials = tuple(replace(t, selection=found[t.key]) for t in trials if t.key in found)
            spread += in_pieces(replace(job, trials=trials), n_pieces)
        return spread

    def _with_scores(self, keys: Sequence[str]) -> Iterator[list[Trial]]:
        batch, size = [], 0
        for key in keys:
            trial, record = self._plan.trials[key], self._records[key]
            scores = self._store.scores(record, self._plan.n_labels_of(key))
            lacking = self._plan.lacking(trial, record)
            batch.append(replace(trial, metrics=lacking, stored_scores=scores))
            size += len(scores)
            if size >= BYTES_MEASURED_AT_ONCE or key == keys[-1]:
                yield batch
                batch, size = [], 0

    def _run(
        self,
        jobs: Sequence[Job],
        scheduler: str | None,
        advance: Callable[[int], None],
        admit: Callable[[Record], Record],
    ) -> None:
        self._job_of = {trial.key: job for job in jobs for trial in job.trials}
        self._awaited = {job: len(job.trials) for job in jobs}

        def deliver(records: Sequence[Record]) -> None:
            self._receive([admit(record) for record in records])
            advance(sum(record.selection is None for record in records))

        try:
            self._executor(jobs, scheduler)(deliver)
        except BaseException:
            with suppress(RunError):
                for job in list(self._unsaved):
                    self._save(job)
            raise

    def _executor(self, jobs: Sequence[Job], scheduler: str | None) -> Callable[[Deliver], None]:
        datasets = self._plan.datasets
        if scheduler is not None:
            from mlexp.executors import dask_driver

            return partial(dask_driver.execute, jobs, datasets, address=scheduler)
        specs = {spec for job in jobs for trial in job.trials for spec in trial.code}
        is_foreign = any(":" in spec.use for spec in every_step(specs))
        fork = can_fork() and not (is_foreign and has_native_threads())
        needs_guard = is_foreign or self._plan.experiment.time_limit is not None
        # A fork costs next to nothing, but a fresh interpreter must import everything again.
        if not fork and not needs_guard and min(self._workers, len(jobs)) == 1:
            return partial(inline.execute, jobs, datasets)
        return partial(processes.execute, jobs, datasets, workers=self._workers, fork=fork)

    def _receive(self, records: Sequence[Record]) -> None:
        """Write one file for each job, or more if the job is slow."""
        now = time.monotonic()
        for record in records:
            job = self._job_of[record.key]
            self._awaited[job] -= 1
            if record.selection:
                self._selections[record.key] = record.selection
                continue
            self._clock.add(record)
            self._failures.add(job, self._plan.trials[record.key], record)
            if record.error is None:
                earlier = self._records.get(record.key)
                record = earlier.merged(record) if earlier else record
                self._unsaved.setdefault(job, (now, []))[1].append(record)
            else:
                self._records[record.key] = record
        for job, (since, _) in list(self._unsaved.items()):
            if not self._awaited[job] or now - since >= SECONDS_UNSAVED:
                self._save(job)

    def _save(self, job: Job) -> None:
        records = self._store.put_scores(self._unsaved[job][1])
        origins = [trial_origin(self._plan.trials[record.key]) for record in records]
        self._store.save(self._plan.job_origin(job), list(zip(records, origins, strict=True)))
        self._records.update((record.key, record) for record in records)
        del self._unsaved[job]
