"""Runs jobs on a Dask cluster. Its workers need mlexp, but no disk in common with the driver."""

import io
import logging
import pickle
import queue
import secrets
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from mlexp.core.dataset import Dataset
from mlexp.core.results import NUMERIC_PACKAGES
from mlexp.core.spec import Chain, every_step
from mlexp.core.trial import Job, Record
from mlexp.engine.packing import largest_size
from mlexp.errors import ConfigError, RunError, note
from mlexp.executors.job_queue import HEARTBEAT_SECONDS, Deliver, Fault, JobQueue, Report, pieces
from mlexp.terminal import say
from mlexp.version import __version__

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_WORKER_CHECKS = 2
JOBS_PER_THREAD = 2
"""One job runs and one is queued, so that a thread never waits for the driver."""
SCORE_BYTES_PER_JOB = 64 << 20
"""A task returns its records at its end, so a job that keeps scores is cut to this size."""


def execute(
    jobs: Sequence[Job], datasets: Mapping[str, Dataset], deliver: Deliver, *, address: str
) -> None:
    bounded = (piece for job in jobs for piece in _bounded(job, datasets[job.dataset]))
    waiting = JobQueue(bounded, datasets)
    with _connected(address) as client:
        cluster = _Cluster(client, address, waiting, datasets)
        while waiting or cluster.running:
            deliver(cluster.step())


class _Cluster:
    def __init__(
        self, client: Any, address: str, waiting: JobQueue, datasets: Mapping[str, Dataset]
    ) -> None:
        self.running: dict[Any, Job] = {}
        self._client, self._address = client, address
        self._waiting, self._datasets = waiting, datasets
        self._run = secrets.token_hex(8)
        self._task = _task()
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._sent: dict[tuple[str, str], Any] = {}
        self._threads: dict[str, int] | None = None
        self._next_roll_call = 0.0
        self._second_chances: set[str] = set()

    def step(self) -> list[Record]:
        """Submit jobs to free workers, then wait for a finished job or a heartbeat."""
        try:
            if self._client.status != "running":
                raise CancelledError
            # An adaptive cluster starts its first worker only when a task waits.
            room = JOBS_PER_THREAD * max(1, self._count_threads())
            while self._waiting and len(self.running) < room:
                self._submit(self._waiting.take())
            return self._handle_result(self._ended.get(timeout=HEARTBEAT_SECONDS))
        except queue.Empty:
            return []
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise RunError(
                f"Lost the Dask scheduler at {self._address}. The trials stored so far are kept: "
                "run the same command to continue."
            ) from None

    def _count_threads(self) -> int:
        """Count the cluster's threads, and check the version of each new worker."""
        if time.monotonic() >= self._next_roll_call:
            threads = self._client.nthreads()
            if new := [worker for worker in threads if worker not in (self._threads or {})]:
                _check_versions(self._client, new)
            if not threads and self._threads != {}:
                say(f"Waiting for a worker to join the Dask scheduler at {self._address}.")
            self._threads = threads
            self._next_roll_call = time.monotonic() + SECONDS_BETWEEN_WORKER_CHECKS
        return sum((self._threads or {}).values())

    def _submit(self, job: Job) -> None:
        writer = _JobWriter(job)
        dataset = self._send_once(
            "data", job.dataset, partial(pickle.dumps, self._datasets[job.dataset])
        )
        texts = [self._send_once("text", text, text.encode) for text in writer.texts]
        future = self._client.submit(
            self._task,
            __version__,
            self._run,
            writer.content.getvalue(),
            dataset,
            texts,
            key=f"mlexp-job-{secrets.token_hex(16)}",
        )
        self.running[future] = job
        future.add_done_callback(self._ended.put)

    def _send_once(self, kind: str, name: str, content: Callable[[], bytes]) -> Any:
        """A future for bytes that are sent one time only.

        They are sent as a task, which the scheduler keeps. Scattered data dies with its worker.
        """
        if (kind, name) not in self._sent:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                key = f"mlexp-{kind}-{secrets.token_hex(16)}"
                self._sent[kind, name] = self._client.submit(bytes, content(), key=key)
        return self._sent[kind, name]

    def _handle_result(self, future: Any) -> list[Record]:
        job = self.running.pop(future)
        records, fault, seconds = _report(future)
        done = {record.key for record in records}
        if fault is None:
            self._waiting.finished(job, seconds)
        elif fault.from_outside and not done and job.trials[0].key not in self._second_chances:
            # A node that is shutting down may end our child a moment before its Dask worker.
            self._second_chances.add(job.trials[0].key)
            self._waiting.put_back(job)
        else:
            records += self._waiting.broke(job, done, fault)
        return records


def _report(future: Any) -> Report:
    if future.status == "error":
        error = future.exception()
        line = f"{type(error).__name__}: {error}".partition("\n")[0]
        return Report([], Fault(f"lost on the cluster: {line}", str(error), from_outside=True), 0)
    answer = future.result()
    if isinstance(answer, str):
        raise _mismatch("A Dask worker", answer)
    report: Report = pickle.loads(answer)
    return report


class _JobWriter(pickle.Pickler):
    """Pickles a job without the texts of the user's files, and lists those."""

    def __init__(self, job: Job) -> None:
        self.content = io.BytesIO()
        super().__init__(self.content)
        self.texts = list(dict.fromkeys(t for trial in job.trials for t in _texts(trial.chain)))
        self._positions = {text: position for position, text in enumerate(self.texts)}
        self.dump(job)

    def persistent_id(self, value: Any) -> int | None:
        return self._positions.get(value) if type(value) is str else None


def _texts(chain: Chain) -> Iterator[str]:
    for spec in every_step(chain):
        yield from filter(None, [spec.source, *spec.helpers.values()])


def _bounded(job: Job, dataset: Dataset) -> list[Job]:
    if not any(trial.keeps_scores for trial in job.trials):
        return [job]
    bytes_per_trial = largest_size(dataset, len(job.split.test))
    return pieces(job, job.trials, SCORE_BYTES_PER_JOB // bytes_per_trial)


def _task() -> Callable[..., bytes | str]:
    """The task is a nested function, so it is pickled by value and loads without mlexp.

    It returns a pickled report, or the worker's version of mlexp if that is not the driver's.
    """

    def task(version: str, *arguments: Any) -> bytes | str:
        import pickle

        try:
            import mlexp
        except ImportError:
            return ""
        if mlexp.__version__ != version:
            return mlexp.__version__
        from mlexp.executors.dask_worker import run_job

        return pickle.dumps(run_job(*arguments))

    return task


def _check_versions(client: Any, workers: Sequence[str]) -> None:
    def versions(packages: Sequence[str]) -> dict[str, str]:
        from importlib import metadata

        try:
            import mlexp
        except ImportError:
            return {"mlexp": ""}
        return {"mlexp": mlexp.__version__, **{name: metadata.version(name) for name in packages}}

    ours = versions(NUMERIC_PACKAGES)
    # Ignore the error from a worker that has just left.
    answers = client.run(versions, NUMERIC_PACKAGES, workers=workers, on_error="ignore")
    for worker, theirs in answers.items():
        if theirs["mlexp"] != __version__:
            raise _mismatch(f"The Dask worker at {worker}", theirs["mlexp"])
        for name in NUMERIC_PACKAGES:
            if theirs[name] != ours[name]:
                note(
                    f"A Dask worker has {name} {theirs[name]}, and this machine {ours[name]}. "
                    "Its numbers may differ from those of a local run."
                )


def _mismatch(worker: str, version: str) -> RunError:
    has = f"has mlexp version {version}" if version else "has no mlexp"
    return RunError(
        f"{worker} {has}, but this is version {__version__}. Install the same version on every "
        "worker, and start them again."
    )


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError("--scheduler needs the `dask` extra: pip install distributed.") from None

    with _quiet_dask():
        try:
            client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (ValueError, TypeError):
            raise ConfigError(
                f"--scheduler: {address!r} is not an address such as tcp://127.0.0.1:8786."
            ) from None
        except OSError:
            raise RunError(
                f"Cannot reach a Dask scheduler at {address}. Check that `dask scheduler` runs "
                "there, and that this machine may connect to its port."
            ) from None
        try:
            yield client
        finally:
            client.close()


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Silence Dask's traceback for each broken connection; mlexp reports the failure itself."""
    loggers = map(logging.getLogger, ["distributed", "distributed.client"])
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
