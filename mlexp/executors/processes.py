"""Runs jobs in worker processes on this machine."""

import queue
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from threadpoolctl import threadpool_limits

from mlexp.core.dataset import Dataset
from mlexp.core.trial import Job, Record
from mlexp.errors import RunError
from mlexp.executors.job_queue import HEARTBEAT_SECONDS, Deliver, JobQueue
from mlexp.executors.worker_handle import Inbox, Worker


@dataclass
class _Running:
    job: Job
    started: float = field(default_factory=time.monotonic)
    done: set[str] = field(default_factory=set)


def execute(
    jobs: Sequence[Job],
    datasets: Mapping[str, Dataset],
    deliver: Deliver,
    *,
    workers: int,
    fork: bool,
) -> None:
    pool = _Pool(JobQueue(jobs, datasets), datasets, workers, fork)
    # A forked worker inherits the limit.
    with threadpool_limits(1):
        try:
            pool.assign()
            while pool.running:
                records = pool.collect()
                pool.assign()
                deliver(records)
        finally:
            for worker in pool.alive:
                worker.stop()


class _Pool:
    def __init__(
        self, waiting: JobQueue, datasets: Mapping[str, Dataset], size: int, fork: bool
    ) -> None:
        self.alive: list[Worker] = []
        self.running: dict[Worker, _Running] = {}
        self._waiting, self._datasets, self._size, self._fork = waiting, datasets, size, fork
        self._inbox: Inbox = queue.SimpleQueue()

    def assign(self) -> None:
        """Give a job to every idle worker, and start more while there is room and work."""
        idle = [worker for worker in self.alive if worker not in self.running]
        assigned = []
        while self._waiting and (idle or len(self.alive) < self._size):
            worker = idle.pop() if idle else self._start()
            self.running[worker] = _Running(self._waiting.take())
            assigned.append(worker)
        # Send after all workers start, so that no thread is forked and they start in parallel.
        for worker in assigned:
            job = self.running[worker].job
            worker.send(job, self._datasets[job.dataset])

    def collect(self) -> list[Record]:
        """Wait for one answer, or for a heartbeat."""
        try:
            worker, answer = self._inbox.get(timeout=HEARTBEAT_SECONDS)
        except queue.Empty:
            return []
        if isinstance(answer, Record):
            self.running[worker].done.add(answer.key)
            return [answer]
        running = self.running.pop(worker, None)
        if answer is not None:
            self.alive.remove(worker)
            if running:
                fault = worker.fault(running.job, answer)
                return self._waiting.broke(running.job, running.done, fault)
            worker.stop()
        elif running:
            self._waiting.finished(running.job, time.monotonic() - running.started)
        return []

    def _start(self) -> Worker:
        try:
            if self._fork:
                worker = Worker.fork(self._inbox, self._datasets, self.alive)
            else:
                worker = Worker.spawn(self._inbox)
        except OSError as error:
            raise RunError(f"Cannot start a worker: {error.strerror}. Try a smaller -j.") from None
        self.alive.append(worker)
        return worker
