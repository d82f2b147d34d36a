"""Records the CPU time, the warnings and the exception of a step's work."""

import hashlib
import os
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

from mlexp.core.spec import Spec, every_step
from mlexp.errors import MlexpError, MlexpWarning, encodable
from mlexp.methods.base.outputs import array_output
from mlexp.methods.base.shared_work import Memory, Use, remembering


@dataclass
class Meter:
    seconds: float = 0.0
    uses: tuple[Use, ...] = ()
    """The shared work that it did, or found done."""
    notes: tuple[str, ...] = ()
    error: str | None = None
    traceback: str | None = None


@contextmanager
def metered(spec: Spec, memory: Memory) -> Iterator[Meter]:
    is_outside = any(":" in step.use for step in every_step((spec,)))
    clock = _with_children if is_outside else time.process_time
    meter, started = Meter(), clock()
    memory.uses.clear()
    with warnings.catch_warnings(record=True) as caught, array_output(), remembering(memory):
        warnings.simplefilter("always", MlexpWarning)
        try:
            yield meter
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, MlexpError) else f"{type(error).__name__}: "
            meter.error = _named(spec, kind + str(error))
            meter.traceback = encodable(traceback.format_exc())
    meter.seconds, meter.uses = max(0, clock() - started), tuple(memory.uses)
    meter.notes = tuple(
        encodable(str(w.message)) if w.category is MlexpWarning else _named(spec, str(w.message))
        for w in caught
    )


def _with_children() -> float:
    """CPU time, with that of the processes which this one has started, ended or not."""
    import psutil

    seconds = time.process_time() + sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return float(seconds)


@lru_cache(maxsize=4096)
def work_name(*parts: object) -> str:
    """A short name for a piece of work, the same in every job and run that does it."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


def _named(spec: Spec, message: str) -> str:
    line = encodable(message.strip().partition("\n")[0])
    return line if line.startswith(spec.use) else f"{spec.use}: {line}"
