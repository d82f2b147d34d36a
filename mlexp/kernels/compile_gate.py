"""Stops a call before it compiles a kernel, or lets it go on without compiling."""

import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba.core import event
from numba.extending import is_jitted


class _Stop(BaseException):
    """Leaves a call, through any handler of ordinary errors."""


class _Gate(event.Listener):
    """numba sends these events only for a function that is not in its cache."""

    def __init__(self, may_compile: Callable[[Any], bool]) -> None:
        self._may_compile, self._thread, self._depth = may_compile, threading.get_ident(), 0

    def on_start(self, started: Any) -> None:
        if threading.get_ident() == self._thread:
            self._depth += 1
            kernel = started.data["dispatcher"]
            # With no folder to keep it in, no other process could compile it for this one.
            if self._depth == 1 and kernel.stats.cache_path and not self._may_compile(kernel):
                raise _Stop(kernel)

    def on_end(self, ended: Any) -> None:
        self._depth -= threading.get_ident() == self._thread


def stopped_at(call: Callable[[], None], may_compile: Callable[[Any], bool]) -> Any:
    """Make the call, up to a kernel that is not cached and may not be compiled: that, or None."""
    try:
        with event.install_listener("numba:compile", _Gate(may_compile)):
            call()
    except _Stop as stop:
        return stop.args[0]
    return None


def interpret(kernel: Any) -> None:
    """From now on, run it as plain Python. Its results may then differ, so none may be kept."""
    plain = _plain(kernel.py_func, {})
    kernel._compile_for_args = lambda *arguments: plain


def _plain(function: Any, scopes: dict[str, dict[str, Any]]) -> FunctionType:
    """A copy that calls such copies of its helpers, which Python cannot call once compiled."""
    if function.__module__ not in scopes:
        scope = scopes[function.__module__] = dict(function.__globals__)
        for name, value in function.__globals__.items():
            if is_jitted(value):
                scope[name] = _plain(value.py_func, scopes)
    scope = scopes[function.__module__]
    return FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
