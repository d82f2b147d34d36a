"""Compiles kernels in several processes at once, which hand them on through numba's disk cache.

A task is a call on tiny data that reaches some kernels. Every helper process runs every task, and
claims a kernel before compiling it. If another has the claim, it runs that kernel as plain Python,
and so gets on to the next. The driver then loads them, and compiles any that are still missing.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from threadpoolctl import threadpool_limits

from mlexp.core.collector import no_collection
from mlexp.executors.worker_handle import can_fork
from mlexp.executors.worker_main import ONE_THREAD
from mlexp.kernels.compile_gate import interpret, stopped_at
from mlexp.terminal import progress, say

MOST_HELPERS = 4
"""More would only wait for the longest kernel."""
POLL_SECONDS = 0.05

Task: TypeAlias = Callable[[], None]
"""It must be hashable and picklable."""

_loaded: set[Task] = set()


def compile_side_by_side(tasks: Sequence[Task], workers: int) -> None:
    """Run the tasks in this process. If kernels must be compiled, other processes do that first."""
    # With more threads, a fork would wait for ever on the OpenMP pool that its parent started.
    with threadpool_limits(1):
        cold = [task for task in tasks if task not in _loaded and stopped_at(task, lambda _: False)]
        if cold:
            _compile(cold, workers)
    _loaded.update(tasks)


def _compile(tasks: Sequence[Task], workers: int) -> None:
    say("Compiling the code that these methods need. Later runs will reuse it.")
    with no_collection():
        if workers > 1:
            # Without a temporary folder or another process, this one compiles alone.
            with suppress(OSError):
                _share_out(tasks, min(workers, MOST_HELPERS))
        with progress("Compiling", len(tasks)) as advance:
            for task in tasks:
                task()
                advance(1)


def _share_out(tasks: Sequence[Task], n_helpers: int) -> None:
    start = _forked if can_fork() else _spawned
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as board, ExitStack() as stack:
        helpers = [stack.enter_context(start(tasks, Path(board))) for _ in range(n_helpers)]
        with progress("Compiling", len(tasks) * n_helpers) as advance:
            shown = 0
            while any(is_running() for is_running in helpers):
                time.sleep(POLL_SECONDS)
                done = len(list(Path(board).glob("*.done")))
                advance(done - shown)
                shown = done


def _help(tasks: Sequence[Task], board: Path) -> NoReturn:
    """Any failure is silent, since the driver then compiles what is missing and meets it too."""
    claimed, interpreted = set(), set()

    def claim(kernel: Any) -> bool:
        name = f"{kernel.__module__}.{kernel.__name__}"
        with suppress(FileExistsError):
            (board / name).touch(exist_ok=False)
            claimed.add(name)
        return name in claimed

    try:
        gc.disable()
        warnings.simplefilter("ignore")  # plain Python warns of what compiled code passes over
        for position, task in enumerate(tasks):
            while (kernel := stopped_at(task, claim)) and kernel not in interpreted:
                interpret(kernel)
                interpreted.add(kernel)
            (board / f"{os.getpid()}-{position}.done").touch()
    finally:
        os._exit(0)


@contextmanager
def _forked(tasks: Sequence[Task], board: Path) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether the helper is running. Leaving the block ends it."""
    if (helper := os.fork()) == 0:
        _help(tasks, board)
    try:
        # It is reaped only at the end, so that its id stays ours until then.
        yield lambda: not os.waitid(os.P_PID, helper, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    finally:
        with suppress(OSError):
            if not os.waitpid(helper, os.WNOHANG)[0]:
                os.kill(helper, signal.SIGKILL)
                os.waitpid(helper, 0)


@contextmanager
def _spawned(tasks: Sequence[Task], board: Path) -> Iterator[Callable[[], bool]]:
    program = (
        "import pickle, sys; sys.path[:] = sys.argv[1:]; "
        f"from {__name__} import _help; _help(*pickle.load(sys.stdin.buffer))"
    )
    with tempfile.TemporaryFile() as request:
        pickle.dump((tasks, board), request)
        request.seek(0)
        helper = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, sys.path)],
            stdin=request,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **ONE_THREAD},
        )
    try:
        yield lambda: helper.poll() is None
    finally:
        helper.kill()
        helper.wait()
