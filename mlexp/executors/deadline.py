"""The time limit of a fit, enforced by the worker that runs it."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

LONGEST_WAIT = 1e6
"""Longer ones overflow the system's timer on some platforms."""
SHORTEST_WAIT = 1e-3


@contextmanager
def deadline(seconds: float | None, descriptor: int) -> Iterator[None]:
    """If the block takes longer, write its traceback to a file descriptor and end the process.

    The timer needs no GIL, so it also ends a fit that hangs in compiled code.
    """
    if seconds is None:
        yield
        return
    timer = _Timer(seconds, descriptor)
    timer.resume()
    try:
        with event.install_listener("numba:compiler_lock", timer):
            yield
    finally:
        timer.pause()


class _Timer(event.Listener):
    """Pauses while numba compiles, since an interrupted compilation restarts on every run."""

    def __init__(self, seconds: float, descriptor: int) -> None:
        self._left, self._descriptor = seconds, descriptor
        self._resumed = 0.0
        self._compiling = 0

    def resume(self) -> None:
        self._resumed = time.monotonic()
        wait = min(max(self._left, SHORTEST_WAIT), LONGEST_WAIT)
        faulthandler.dump_traceback_later(wait, exit=True, file=self._descriptor)

    def pause(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._left -= time.monotonic() - self._resumed

    def on_start(self, _: Any) -> None:
        self._compiling += 1
        if self._compiling == 1:
            self.pause()

    def on_end(self, _: Any) -> None:
        self._compiling -= 1
        if not self._compiling:
            self.resume()
