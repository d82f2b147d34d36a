"""Work that several fits in one job have in common, such as a neighbour search or a Gram matrix.

A method names its `work_group`, so that its trials land in one job, and wraps the work in `once`.
Outside a run nothing is remembered, so a result never depends on whether it was shared.
"""

import time
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

Result = TypeVar("Result")


class Use(NamedTuple):
    """One call of `once`, for the accounts of CPU time."""

    name: str
    seconds: float
    """What the work cost, less the work that it shared in turn."""
    was_done: bool
    """Whether an earlier call had done it."""


class Memory:
    def __init__(self, arrays: Iterable[Any]) -> None:
        self._held = [array for array in arrays if array is not None]
        self._names = {_identity(array): str(i) for i, array in enumerate(self._held)}
        self._results: dict[str, tuple[Any, list[Use], list[Any]]] = {}
        self.uses: list[Use] = []

    def once(self, name: Hashable, inputs: Iterable[Any], compute: Callable[[], Result]) -> Result:
        sources = [self._names.get(_identity(given)) for given in inputs]
        if None in sources:
            return compute()
        key = repr((name, sources))
        if key in self._results:
            self.uses += [use._replace(was_done=True) for use in self._results[key][1]]
        else:
            first, started = len(self.uses), time.process_time()
            with warnings.catch_warnings(record=True, action="always") as said:
                value = compute()
            inner = sum(use.seconds for use in self.uses[first:] if not use.was_done)
            self.uses.append(Use(key, time.process_time() - started - inner, was_done=False))
            self._results[key] = value, self.uses[first:], said
            self._names.setdefault(_identity(value), key)
        for warning in self._results[key][2]:
            warnings.warn_explicit(
                warning.message, warning.category, warning.filename, warning.lineno
            )
        result: Result = self._results[key][0]
        return result


_memory: ContextVar[Memory | None] = ContextVar("memory", default=None)


def once(name: Hashable, inputs: Iterable[Any], compute: Callable[[], Result]) -> Result:
    """`compute()`, or what an earlier call with this name and these inputs gave.

    The `repr` of `name` must hold every parameter that the result depends on, and `inputs` all
    its data. Nobody may write to the result. It is remembered only if each input is the job's own
    X, Y or test rows, or came from `once`: a fit on a sample of the rows just computes.
    """
    memory = _memory.get()
    return compute() if memory is None else memory.once(name, inputs, compute)


@contextmanager
def remembering(memory: Memory) -> Iterator[None]:
    token = _memory.set(memory)
    try:
        yield
    finally:
        _memory.reset(token)


def _identity(value: Any) -> Hashable:
    """Validation may wrap an array anew, but leaves its memory where it is."""
    if sparse.issparse(value) and value.format == "csr":
        return value.shape, _identity(value.data), _identity(value.indices)
    if isinstance(value, np.ndarray):
        return value.ctypes.data, value.shape, value.strides, value.dtype.str
    return id(value)
