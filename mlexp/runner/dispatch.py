"""Chooses where the jobs run, and stores their records as they come."""

import time
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import partial

from joblib import cpu_count

from mlexp.core.spec import every_step
from mlexp.core.trial import Job, Record
from mlexp.engine.plan import Plan, trial_origin
from mlexp.engine.store import Store
from mlexp.errors import RunError
from mlexp.executors import inline, processes
from mlexp.executors.job_queue import Deliver
from mlexp.executors.worker_handle import can_fork
from mlexp.runner.failures import FailureLog
from mlexp.runner.precompile import warm_up
from mlexp.terminal import progress

SECONDS_UNSAVED = 2
"""How long a record may wait for the rest of its job before it is stored without them."""


def fit(
    plan: Plan,
    done: Container[str],
    store: Store,
    failures: FailureLog,
    workers: int | None,
    scheduler: str | None,
) -> dict[str, Record]:
    """The records of the trials that are not done."""
    jobs = plan.jobs(done)
    # joblib counts the cores that a batch system or a container leaves to this process.
    execute = _executor(plan, jobs, workers or cpu_count(), scheduler)
    with progress("Fitting", sum(len(job.trials) for job in jobs)) as advance:
        saver = _Saver(plan, jobs, store, failures, advance)
        try:
            execute(saver.deliver)
        except BaseException:
            with suppress(RunError):
                saver.save_all()
            raise
    return saver.records


def _executor(
    plan: Plan, jobs: Sequence[Job], workers: int, scheduler: str | None
) -> Callable[[Deliver], None]:
    if scheduler is not None:
        from mlexp.executors import dask_driver

        return partial(dask_driver.execute, jobs, plan.datasets, address=scheduler)
    chains = list({id(t.chain): t.chain for job in jobs for t in job.trials}.values())
    fork = can_fork()
    warm_up(chains)
    is_foreign = any(":" in spec.use for chain in chains for spec in every_step(chain))
    needs_guard = is_foreign or plan.experiment.time_limit is not None
    # A fork costs next to nothing, but a fresh interpreter must import everything again.
    if not fork and not needs_guard and min(workers, len(jobs)) == 1:
        return partial(inline.execute, jobs, plan.datasets)
    return partial(processes.execute, jobs, plan.datasets, workers=workers, fork=fork)


class _Saver:
    """Writes one file for each job, or more if the job is slow."""

    def __init__(
        self,
        plan: Plan,
        jobs: Sequence[Job],
        store: Store,
        failures: FailureLog,
        advance: Callable[[int], None],
    ) -> None:
        self.records: dict[str, Record] = {}
        self._plan, self._store, self._failures, self._advance = plan, store, failures, advance
        self._job_of = {trial.key: job for job in jobs for trial in job.trials}
        self._awaited = {job: len(job.trials) for job in jobs}
        self._unsaved: dict[Job, tuple[float, list[Record]]] = {}

    def deliver(self, records: Sequence[Record]) -> None:
        now = time.monotonic()
        for record in records:
            job = self._job_of[record.key]
            self.records[record.key] = record = self._store.put_scores(record)
            self._awaited[job] -= 1
            if record.error is None:
                self._unsaved.setdefault(job, (now, []))[1].append(record)
            else:
                self._failures.add(job, self._plan.trials[record.key], record)
        for job, (since, _) in list(self._unsaved.items()):
            if not self._awaited[job] or now - since >= SECONDS_UNSAVED:
                self._save(job)
        self._advance(len(records))

    def save_all(self) -> None:
        for job in list(self._unsaved):
            self._save(job)

    def _save(self, job: Job) -> None:
        trials = self._plan.trials
        records = [(record, trial_origin(trials[record.key])) for record in self._unsaved[job][1]]
        self._store.save(self._plan.job_origin(job), records)
        del self._unsaved[job]
