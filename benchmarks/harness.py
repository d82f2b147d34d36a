"""Measures one piece of work in a process of its own, so that its time and memory are its own."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate

from mlexp.executors.worker_main import ONE_THREAD

MLEXP = (sys.executable, "-m", "mlexp")


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    result: Any


def call(prepare: Callable[..., Callable[[], Any]], *arguments: Any, repeats: int = 3) -> Usage:
    """The quickest of several runs of the work that `prepare(*arguments)` returns, on one core.

    Preparing is not timed, but counts towards the peak memory.
    """
    os.environ.update(ONE_THREAD)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _keep_to, (1,)) as pool:
        return pool.submit(_timed, prepare, arguments, repeats).result()


def command(arguments: Sequence[str | Path], cores: int = 1) -> Usage:
    """A whole process and its children, from start to exit. The result is its standard output."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            arguments, stdout=out, stderr=errors, preexec_fn=lambda: _keep_to(cores)
        )
        _, process.returncode, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, arguments))} failed:\n{errors.read()}")
        return Usage(used.ru_utime + used.ru_stime, wall, _megabytes(used), out.read())


def require(holds: Any, what: str) -> None:
    """Stop if the two sides did not do the same work: their times would mean nothing."""
    if not holds:
        sys.exit(f"Check failed: {what}.")


def show(title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    cells = [[_rounded(cell) for cell in row] for row in rows]
    print(f"{title}\n\n{tabulate(cells, headings, 'github', disable_numparse=True)}\n", flush=True)


def _rounded(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"


def _timed(
    prepare: Callable[..., Callable[[], Any]], arguments: Sequence[Any], repeats: int
) -> Usage:
    work, times = prepare(*arguments), []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        result = work()
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    return Usage(*min(times), _megabytes(resource.getrusage(resource.RUSAGE_SELF)), result)


def _keep_to(cores: int) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def _megabytes(used: resource.struct_rusage) -> float:
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
