"""Shortens the imports of a command that fits or predicts."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

NEEDED = ("sklearn.base", "numba")
UNUSED: dict[str, tuple[str, ...]] = {
    "numpy.f2py": (),
    "numpy.testing": (),
    "scipy.linalg": (),
    "scipy.special": (),
    "scipy.stats": (),
    "scipy.sparse.csgraph": ("laplacian",),
    "scipy.sparse.linalg": ("cg", "LinearOperator"),
    "narwhals": (),
    "narwhals.stable": (),
    "narwhals.stable.v2": (),
    "pandas": (),
    "asyncio": (),
    "yaml": (),
}
"""What `NEEDED` imports without using it, with the names that it takes only to call later."""


@contextmanager
def quick_imports() -> Iterator[None]:
    """Import the command's work inside this block."""
    from mlexp.executors.worker_main import ONE_THREAD

    # Limit threads before NumPy loads. Fits use one, and idle ones would waste CPU time.
    os.environ.update(ONE_THREAD)
    # Exclude imported libraries from garbage collection, to start and exit faster.
    gc.disable()
    try:
        _import_libraries()
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


def _import_libraries() -> None:
    """Only the libraries keep the stand-ins. Any later import gets the real module."""
    # If a later version of a library cannot take a stand-in, it is imported in the usual way.
    with suppress(Exception):
        for name in [name for name in UNUSED if find_spec(name.partition(".")[0])]:
            _stand_in_for(name)
        for name in NEEDED:
            import_module(name)
    _withdraw("")


class _StandIn(ModuleType):
    """Imports the module of its name when it is first used."""

    def __getattr__(self, name: str) -> Any:
        _withdraw(self.__name__.partition(".")[0])
        return getattr(import_module(self.__name__), name)


def _stand_in_for(name: str) -> None:
    package, _, child = name.rpartition(".")
    parent = import_module(package) if package else None
    if name not in sys.modules:
        sys.modules[name] = stand_in = _StandIn(name)
        for called in UNUSED[name]:
            setattr(stand_in, called, _caller(name, called))
            stand_in.__path__ = []  # `from ... import` looks at it
        if parent:
            setattr(parent, child, stand_in)


def _caller(module: str, name: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: getattr(import_module(module), name)(*args, **kwargs)


def _withdraw(prefix: str) -> None:
    for name in reversed(UNUSED):
        if name.startswith(prefix) and isinstance(sys.modules.get(name), _StandIn):
            del sys.modules[name]
            package, _, child = name.rpartition(".")
            if package:
                delattr(sys.modules[package], child)
