"""Draws the figures that have changed, side by side."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any

from mlexp.errors import note
from mlexp.report.output.written_files import Ledger
from mlexp.report.plots import canvas
from mlexp.report.plots.canvas import Drawing, Plot
from mlexp.terminal import progress

SUFFIXES = ("pdf", "png")
PLOTS_PER_FORK = 2
PLOTS_PER_NEW_PROCESS = 10
"""A new interpreter takes about as long to start as this many plots take to draw."""

Drawn = Iterator[tuple[int, Drawing]]


def drawings(plots: Sequence[Plot], ledger: Ledger, jobs: int | None) -> dict[str, Drawing]:
    """By name. A figure is read back if its recipe and its files are as they were."""
    found: dict[str, Drawing] = {}
    for plot in plots:
        if ledger.recipes.get(plot.name) == plot.recipe:
            files = {suffix: ledger.intact(f"figures/{plot.name}.{suffix}") for suffix in SUFFIXES}
            if all(files.values()):
                found[plot.name] = Drawing(files)
    stale = [plot for plot in plots if plot.name not in found]
    if not stale:
        return found
    # The workers start first, since the progress bar has a thread, and a fork must have none.
    with _workers(stale, jobs) as drawn, progress("Drawing figures", len(stale)) as advance:
        for position, drawing in drawn:
            found[stale[position].name] = drawing
            advance(1)
        # What no worker drew is drawn here, where an error in it is raised.
        for plot in stale:
            if plot.name not in found:
                found[plot.name] = canvas.render(plot)
                advance(1)
    if lacking := {letter for drawing in found.values() for letter in drawing.lacking}:
        note(
            f"No font found has {''.join(sorted(lacking))}, so figures show boxes instead. "
            "For Chinese names, install Noto Sans CJK."
        )
    return found


@contextmanager
def _workers(plots: Sequence[Plot], jobs: int | None) -> Iterator[Drawn]:
    """Yields what other processes draw: nothing, if they are not worth starting."""
    forks = sys.platform == "linux" and threading.active_count() == 1
    count = len(plots) // (PLOTS_PER_FORK if forks else PLOTS_PER_NEW_PROCESS)
    if count > 1:
        count = min(count, jobs or import_module("joblib").cpu_count())
    if count < 2 or multiprocessing.current_process().daemon:
        yield iter(())
    elif forks:
        with _forked(plots, count) as drawn:
            yield drawn
    else:
        from joblib import Parallel, delayed

        # Unlike multiprocessing's own new processes, joblib's do not run the user's script again.
        render: Callable[[Plot], Any] = delayed(canvas.render)
        yield enumerate(Parallel(count, return_as="generator")(map(render, plots)))


@contextmanager
def _forked(plots: Sequence[Plot], count: int) -> Iterator[Drawn]:
    """Not a pool, whose workers would outlive a killed run, and hold its lock on the folder."""
    for module in ("figure", "backends.backend_agg", "backends.backend_pdf"):
        import_module(f"matplotlib.{module}")
    context, readers, workers = multiprocessing.get_context("fork"), [], []
    try:
        for first in range(count):
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            share = list(enumerate(plots))[first::count]
            worker = context.Process(target=_work, args=(share, writer, readers), daemon=True)
            with writer, suppress(OSError):
                worker.start()
                workers.append(worker)
        yield _received(readers)
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        for reader in readers:
            reader.close()


def _work(share: Sequence[tuple[int, Plot]], writer: Connection, readers: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With these closed, sending fails as soon as the parent is gone.
    for reader in readers:
        reader.close()
    with suppress(Exception):
        for position, plot in share:
            writer.send((position, canvas.render(plot)))


def _received(readers: Sequence[Connection]) -> Drawn:
    waiting: list[Any] = list(readers)
    while waiting:
        ready: list[Any] = wait(waiting)
        for reader in ready:
            try:
                yield reader.recv()
            except (EOFError, OSError):
                waiting.remove(reader)
