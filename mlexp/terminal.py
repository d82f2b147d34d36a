"""Progress and warnings on standard error, and standard streams that are closed or full."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from mlexp.errors import RunError

SECONDS_BETWEEN_LINES = 15
SECONDS_BETWEEN_FRAMES = 0.1

_is_narrated = ContextVar("is_narrated", default=False)


def say(message: str) -> None:
    if sys.stderr is not None:
        print(message, file=sys.stderr, flush=True)


def narrate(message: str) -> None:
    """Say what a long fit is doing, if it is the only one."""
    if _is_narrated.get():
        say(message)


@contextmanager
def narrating() -> Iterator[None]:
    token = _is_narrated.set(True)
    try:
        yield
    finally:
        _is_narrated.reset(token)


def reserve_standard_descriptors() -> None:
    """Open those that are closed, or the next file or pipe would be taken for a standard stream."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def prepare_streams() -> None:
    """Results are written as UTF-8, or the command fails. A lost message ends nothing."""
    reserve_standard_descriptors()
    text: dict[str, Any] = {"errors": "backslashreplace", "line_buffering": True}
    if sys.stderr is sys.__stderr__ and not os.isatty(2):
        encoding = getattr(sys.stderr, "encoding", "utf-8")
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(_Stream(2)), encoding, **text)
    # A pipe's default encoding may lack the arrows and non-ASCII names in tables.
    if sys.stdout is sys.__stdout__ and not os.isatty(1):
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Stream(1)), "utf-8", **text)
    elif hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", **text)


class _Stream(io.FileIO):
    """After a failed write it drops the rest, so that Python does not fail again as it exits."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._is_broken = False

    def write(self, content: Any) -> int:
        try:
            return len(content) if self._is_broken else super().write(content)
        except OSError as error:
            self._is_broken = True
            if self.fileno() == 2:
                return len(content)
            if isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
                raise
            raise RunError(f"Cannot write to standard output: {error.strerror}.") from None


@contextmanager
def progress(
    title: str,
    total: int,
    *,
    in_bytes: bool = False,
    seconds_left: Callable[[], float | None] = lambda: None,
) -> Iterator[Callable[[int], None]]:
    """Show progress towards `total`, and yield a function that advances it by an amount."""

    def time_left() -> str:
        return "" if (seconds := seconds_left()) is None else f"about {duration(seconds)} left"

    if sys.stderr is None or not sys.stderr.isatty():
        yield _line_printer(title, total, time_left)
        return

    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.DownloadColumn() if in_bytes else bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn() if in_bytes else bars.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # its thread would keep the workers from being forks
    ) as bar:
        task, drawn = bar.add_task(title, total=total, left=""), 0.0

        def advance(amount: int) -> None:
            nonlocal drawn
            bar.advance(task, amount)
            if time.monotonic() - drawn >= SECONDS_BETWEEN_FRAMES:
                drawn = time.monotonic()
                bar.update(task, left=time_left(), refresh=True)

        yield advance


def duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"{float(f'{seconds / length:.2g}'):,g} {unit}"
    return f"{max(1, round(seconds))} s"


def _line_printer(title: str, total: int, time_left: Callable[[], str]) -> Callable[[int], None]:
    printed = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, printed
        done += amount
        now = time.monotonic()
        if 0 < done < total and now - printed >= SECONDS_BETWEEN_LINES:
            printed = now
            say(f"{title}: {done:,} of {total:,}, {time_left()}".removesuffix(", "))

    return advance
