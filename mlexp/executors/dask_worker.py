"""What runs on a Dask worker.

The fits run in child processes, one for each of the worker's threads. So a crash or a hang does not
end the Dask worker, and threads share neither a GIL nor a CPU clock.
"""

import io
import pickle
import queue
import threading
import time
from collections.abc import Sequence

from distributed import get_worker

from mlexp.core.trial import Job, Record
from mlexp.executors.job_queue import HEARTBEAT_SECONDS, Fault, Report
from mlexp.executors.worker_handle import Worker

SECONDS_IDLE = 10
"""After this long without a job, a child is ended."""


class _JobReader(pickle.Unpickler):
    """Puts back the texts of the user's files, which are sent separately from the jobs."""

    def __init__(self, job: bytes, texts: Sequence[bytes]) -> None:
        super().__init__(io.BytesIO(job))
        self._texts = [text.decode() for text in texts]

    def persistent_load(self, position: int) -> str:
        return self._texts[position]


_idle: dict[Worker, tuple[str, threading.Timer]] = {}
"""Each with the run that it serves, and the timer that will end it."""
_idle_lock = threading.Lock()


def run_job(run: str, pickled_job: bytes, dataset: bytes, texts: Sequence[bytes]) -> Report:
    job: Job = _JobReader(pickled_job, texts).load()
    child, started = _acquire_child(run), time.monotonic()
    child.send(job, None if job.dataset in child.datasets else pickle.loads(dataset))
    records, fault = [], None
    while True:
        if _is_cancelled():
            child.stop()
            fault = Fault("was cancelled", "")
            break
        try:
            _, answer = child.inbox.get(timeout=HEARTBEAT_SECONDS)
        except queue.Empty:
            continue
        if isinstance(answer, Record):
            records.append(answer)
        elif answer is None:
            _release_child(child, run)
            break
        else:
            fault = child.fault(job, answer)
            break
    return Report(records, fault, time.monotonic() - started)


def _is_cancelled() -> bool:
    """Whether the driver has disconnected. Dask marks the task, but cannot stop it."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def _acquire_child(run: str) -> Worker:
    with _idle_lock:
        for child, (its_run, timer) in _idle.items():
            if its_run == run and child.inbox.empty():
                timer.cancel()
                del _idle[child]
                return child
    return Worker.spawn(queue.SimpleQueue())


def _release_child(child: Worker, run: str) -> None:
    timer = threading.Timer(SECONDS_IDLE, _stop_idle_child, [child])
    timer.daemon = True
    with _idle_lock:
        _idle[child] = run, timer
    timer.start()


def _stop_idle_child(child: Worker) -> None:
    with _idle_lock:
        if _idle.pop(child, None):
            child.stop()
