"""The driver's handle on a worker process, which isolates crashes and hangs."""

import gc
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Self, TypeAlias

from mlexp.core.dataset import Dataset
from mlexp.core.trial import Job, Record
from mlexp.executors import worker_main
from mlexp.executors.job_queue import Fault
from mlexp.terminal import reserve_standard_descriptors

SECONDS_TO_EXIT = 2
_OWN_FRAMES = re.compile(rf'\n  File "{re.escape(worker_main.__file__)}".*(\n  File .*)*')
"""The frames to cut from a stack dump: the worker's own and, after a fork, the driver's."""

Inbox: TypeAlias = SimpleQueue[tuple["Worker", Record | bytes | None]]
"""Each answer is a record, the final output of a dead process, or None at the end of a job."""


def can_fork() -> bool:
    """A fork needs no imports of its own, but is safe only on Linux and with no other thread."""
    return sys.platform == "linux" and threading.active_count() == 1


def has_native_threads() -> bool:
    """Such as OpenMP's. A fork would wait for them in vain, if its code asked for threads."""
    # BLAS ends its own threads before a fork, so after one only the unsafe ones are left.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        if not (child := os.fork()):
            os._exit(0)
    os.waitpid(child, 0)
    names = []
    for path in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):
            names.append(path.read_text())
    return sum(not name.startswith("jemalloc") for name in names) > 1


def _end_group(leader: int) -> None:
    """joblib's tracker outlives SIGTERM, to remove what `n_jobs` has left in shared memory."""
    if sys.platform == "win32":
        return
    deadline = time.monotonic() + SECONDS_TO_EXIT
    with suppress(OSError):  # the group is gone
        while time.monotonic() < deadline:
            os.killpg(leader, 0)
            time.sleep(0.01)
        os.killpg(leader, signal.SIGKILL)


class Worker:
    """Runs one job at a time. From its first job on, a thread puts its answers in the inbox."""

    def __init__(self, inbox: Inbox) -> None:
        reserve_standard_descriptors()
        self.inbox = inbox
        self.datasets: set[str] = set()
        """The names of those that the process holds."""
        self._pid = 0
        self._spawned: subprocess.Popen[bytes] | None = None
        self._requests: IO[bytes]
        self._answers: IO[bytes]
        self._lifeline: int | None = None
        self._listener: threading.Thread | None = None
        self._status: int | None = None

    @classmethod
    def fork(cls, inbox: Inbox, datasets: Mapping[str, Dataset], siblings: Iterable[Self]) -> Self:
        """A copy of this process, with its datasets and its compiled kernels."""
        worker = cls(inbox)
        (requests, to_child), (from_child, answers) = os.pipe(), os.pipe()
        lifeline, held = os.pipe()
        ours = [to_child, from_child, held, *(fd for w in siblings for fd in w._descriptors())]
        worker._pid = os.fork()
        if worker._pid == 0:
            try:
                gc.freeze()
                os.environ.update(worker_main.ONE_THREAD)
                for descriptor in ours:
                    os.close(descriptor)
                worker_main.serve(requests, answers, lifeline, datasets)
            finally:
                os._exit(1)
        for descriptor in (requests, answers, lifeline):
            os.close(descriptor)
        worker._requests, worker._answers = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")
        worker._lifeline, worker.datasets = held, set(datasets)
        return worker

    @classmethod
    def spawn(cls, inbox: Inbox) -> Self:
        """A fresh interpreter. Unlike multiprocessing's, it does not run the user's script."""
        worker, lifeline = cls(inbox), None
        if sys.platform == "linux":
            lifeline, worker._lifeline = os.pipe()
        program = (
            "import sys; sys.path[:] = sys.argv[1:]; "
            f"from mlexp.executors.worker_main import serve_spawned; serve_spawned({lifeline})"
        )
        process = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **worker_main.ONE_THREAD},
            pass_fds=() if lifeline is None else (lifeline,),
            process_group=None if sys.platform == "win32" else 0,
        )
        if lifeline is not None:
            os.close(lifeline)
        assert process.stdin and process.stdout
        worker._pid, worker._spawned = process.pid, process
        worker._requests, worker._answers = process.stdin, process.stdout
        return worker

    def send(self, job: Job, dataset: Dataset | None) -> None:
        if not self._listener:
            self._listener = threading.Thread(target=self._read, daemon=True)
            self._listener.start()
        request = job, None if job.dataset in self.datasets else dataset
        self.datasets.add(job.dataset)
        # If the process has died, the listener will deliver its final output.
        with suppress(OSError):
            pickle.dump(request, self._requests, pickle.HIGHEST_PROTOCOL)
            self._requests.flush()

    def fault(self, job: Job, last_words: bytes) -> Fault:
        """Why the process died during a job."""
        if self._spawned:
            with suppress(subprocess.TimeoutExpired):
                self._spawned.wait(SECONDS_TO_EXIT)
        status, text = self.stop(), last_words.decode(errors="replace").strip()
        if not text.startswith("Traceback"):
            text = _OWN_FRAMES.sub("", text)
        if text.startswith("Timeout") and job.time_limit:
            return Fault(f"passed the time limit of {job.time_limit:g} s", text, timed_out=True)
        if text.startswith("Traceback"):
            error = text.splitlines()[-1]
        elif status >= 0:
            error = f"crashed: its process exited with status {status}"
        else:
            hint = ", as when memory runs out" if -status == signal.SIGKILL else ""
            error = f"crashed: its process got signal {-status} ({signal.strsignal(-status)}){hint}"
        is_silent_kill = status < 0 and not text
        return Fault(error, text or "The process left no traceback.", from_outside=is_silent_kill)

    def stop(self) -> int:
        """End the process and all that it started, and return its exit status."""
        if self._status is not None:
            return self._status
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._pid, signal.SIGTERM)
        if self._spawned:
            self._spawned.kill()
            self._status = self._spawned.wait()
        else:
            os.kill(self._pid, signal.SIGKILL)
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        _end_group(self._pid)
        if self._listener:
            self._listener.join()
        with suppress(OSError):
            self._requests.close()
        self._answers.close()
        if self._lifeline is not None:
            os.close(self._lifeline)
        return self._status

    def _descriptors(self) -> list[int]:
        held = [] if self._lifeline is None else [self._lifeline]
        return [self._requests.fileno(), self._answers.fileno(), *held]

    def _read(self) -> None:
        try:
            # An interpreter may print as it starts, before the child takes the pipe over.
            while self._answers.read(1) not in (worker_main.MARK, b""):
                pass
            while (first := self._answers.read(1)) == worker_main.MARK:
                self.inbox.put((self, pickle.load(self._answers)))
            last_words = first + self._answers.read()
        except (EOFError, pickle.UnpicklingError):
            last_words = b""
        self.inbox.put((self, last_words))
