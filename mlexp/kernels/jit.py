"""The decorators that compile a kernel."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: bool) -> Function:
    """Compile on first call, and keep the machine code on disk for later processes."""
    folder = Path(function.__code__.co_filename).parent
    if folder != Path(__file__).parent:
        # The name picks the cache file, so an edit anywhere in the subpackage compiles afresh.
        function.__qualname__ += f"_{_checksum(folder):08x}"
    try:
        dispatcher = _compiled(function, cache=True, **options)
    except RuntimeError:  # neither the package nor the home folder is writable
        return _compiled(function, **options)
    _load_without_compiler(dispatcher)
    return dispatcher


def bare_kernel(function: Function) -> Function:
    """A kernel that, with its helpers, makes no array. It compiles in far less time."""
    return kernel(function, _nrt=False)


def helper(function: Function) -> Function:
    """Compile as a part of the kernels that call it, which keep it in their own caches."""
    return _compiled(function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A helper in an inner loop, where counting references to its arrays would cost the most."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True, _nrt=False)


def _compiled(function: Function, **options: bool) -> Function:
    compile_lazily = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    dispatcher = compile_lazily(function)
    _ignore_literals(dispatcher)
    return cast(Function, dispatcher)


def _ignore_literals(dispatcher: Any) -> None:
    """Else a call with the constant 0 is compiled apart from one with any other whole number."""
    if typed := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda given, named: typed(
            [numba.types.unliteral(kind) for kind in given], named
        )


def _load_without_compiler(dispatcher: Any) -> None:
    """Before it loads cached code, numba imports its whole compiler. Its runtime is enough.

    These names are private to numba, so a version without them loads in its own way.
    """
    store: Any = getattr(dispatcher, "_cache", None)
    if hasattr(store, "_load_overload") and hasattr(store, "_guard_against_spurious_io_errors"):

        def load(signature: Any, context: Any) -> Any:
            rtsys.initialize(context)
            with store._guard_against_spurious_io_errors():
                return store._load_overload(signature, context)

        store.load_overload = load


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
