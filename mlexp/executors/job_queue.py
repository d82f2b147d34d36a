"""The jobs still to do, longest first, and what becomes of one whose process died."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from mlexp.core.dataset import Dataset
from mlexp.core.trial import Job, Record, Trial
from mlexp.steps.groups import shared_steps

HEARTBEAT_SECONDS = 0.5
PIECES_AFTER_A_FAULT = 4
SHORT_CURVE = 8
"""Up to this many points, each is given its own time before it fails."""

Deliver: TypeAlias = Callable[[Sequence[Record]], None]
"""Takes finished records. While there are none, it is called with none at each heartbeat."""


class Fault(NamedTuple):
    """Why a job ended early."""

    error: str
    traceback: str
    from_outside: bool = False
    """Whether something other than the fit may have ended it."""
    timed_out: bool = False


class Report(NamedTuple):
    """What came of a job that ran elsewhere."""

    records: list[Record]
    fault: Fault | None
    seconds: float


class JobQueue:
    """Hands out one job of each kind first, and then the others by how long that one took.

    So the run ends on short jobs, and no worker waits long for another.
    """

    def __init__(self, jobs: Iterable[Job], datasets: Mapping[str, Dataset]) -> None:
        kinds: dict[tuple[str, str], list[Job]] = {}
        for job in sorted(jobs, key=lambda job: -_size(job) * datasets[job.dataset].X.shape[1]):
            kinds.setdefault((job.dataset, job.group), []).append(job)
        self._first = deque(kind[0] for kind in kinds.values())
        self._untimed = {kind[0]: deque(kind[1:]) for kind in kinds.values() if len(kind) > 1}
        self._timed: list[tuple[float, int, Job]] = []
        self._held: dict[Job, tuple[Trial, ...]] = {}
        """For each probe of a curve, the other points, which wait for its outcome."""
        self._arrival = itertools.count()

    def __bool__(self) -> bool:
        return bool(self._first or self._untimed or self._timed)

    def take(self) -> Job:
        if self._first:
            return self._first.popleft()
        if not self._untimed:
            return heapq.heappop(self._timed)[2]
        # Their first job is still running, so they are likely to be long.
        first, others = next(iter(self._untimed.items()))
        if len(others) == 1:
            del self._untimed[first]
        return others.popleft()

    def put_back(self, job: Job) -> None:
        self._first.appendleft(job)

    def finished(self, job: Job, seconds: float) -> None:
        self._probed(job, timed_out=False)
        for other in self._untimed.pop(job, ()):
            expected = seconds * _size(other) / _size(job)
            heapq.heappush(self._timed, (-expected, next(self._arrival), other))

    def broke(self, job: Job, done: Container[str], fault: Fault) -> list[Record]:
        """Take back a job's unfinished trials in smaller jobs, until the one at fault is alone.

        Returns its record, once it is.
        """
        left = tuple(trial for trial in job.trials if trial.key not in done)
        if len(job.trials) == 1:
            untried = self._probed(job, timed_out=fault.timed_out and bool(left))
            skipped = f"not tried: its curve's first, middle and last points {fault.error}"
            return [
                Record(trial.key, error=error, traceback=fault.traceback)
                for trials, error in [(left, fault.error), (untried, skipped)]
                for trial in trials
            ]
        curves: dict[tuple[str, ...], list[Trial]] = {}
        for trial in left:
            later_steps = trial.chain[shared_steps(trial.chain) :]
            curves.setdefault(tuple(spec.digest for spec in later_steps), []).append(trial)
        if done or not fault.timed_out or max(map(len, curves.values())) <= SHORT_CURVE:
            self._split(job, left)
        elif len(curves) > 1:
            self._first.extendleft(replace(job, trials=tuple(curve)) for curve in curves.values())
        else:
            self._probe(job)
        return []

    def _split(self, job: Job, trials: tuple[Trial, ...]) -> None:
        self._first.extendleft(pieces(job, trials, math.ceil(len(trials) / PIECES_AFTER_A_FAULT)))

    def _probe(self, curve: Job) -> None:
        """Try three points first, or a selector that hangs would cost the limit at every size."""
        points = curve.trials[0], curve.trials[len(curve.trials) // 2], curve.trials[-1]
        probes = pieces(curve, points, 1)
        rest = tuple(trial for trial in curve.trials if trial not in points)
        self._held.update(dict.fromkeys(probes, rest))
        self._first.extendleft(probes)

    def _probed(self, job: Job, *, timed_out: bool) -> tuple[Trial, ...]:
        """The rest of a curve, if this was the last of its probes and all have timed out."""
        rest = self._held.pop(job, ())
        others = [probe for probe, held in self._held.items() if held is rest]
        if timed_out:
            return () if others else rest
        for probe in others:
            del self._held[probe]
        self._split(job, rest)
        return ()


def pieces(job: Job, trials: tuple[Trial, ...], size: int) -> list[Job]:
    """Jobs like this one, for at most `size` of the trials each."""
    size = max(1, size)
    return [replace(job, trials=trials[i : i + size]) for i in range(0, len(trials), size)]


def _size(job: Job) -> int:
    return len(job.trials) * len(job.split.train)
