"""Shortens the imports of a command that fits or predicts."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

UNUSED = "scipy.stats"
"""`sklearn.base` imports it and uses none of it. That takes a third of all our start-up."""


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(UNUSED) is self:
            del sys.modules[UNUSED]
        return getattr(import_module(UNUSED), name)


@contextmanager
def quick_imports() -> Iterator[None]:
    """Import the command's work inside this block."""
    from mlexp.executors.worker_main import ONE_THREAD

    # Limit threads before NumPy loads. Fits use one, and idle ones would waste CPU time.
    os.environ.update(ONE_THREAD)
    # Exclude imported libraries from garbage collection, to start and exit faster.
    gc.disable()
    try:
        _import_scikit_learn()
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


def _import_scikit_learn() -> None:
    """Whatever needs the real module later imports it, or gets it from SciPy's lazy attributes."""
    stand_in = _Deferred(UNUSED)
    sys.modules.setdefault(UNUSED, stand_in)
    try:
        import_module("sklearn.base")
    finally:
        if sys.modules.get(UNUSED) is stand_in:
            del sys.modules[UNUSED]
