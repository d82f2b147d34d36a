"""How many threads a fit may use. Its result must not depend on that."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def threads() -> int:
    """Outside a run, all the cores."""
    from joblib import cpu_count

    return _threads.get() or int(cpu_count())


@contextmanager
def using(count: int) -> Iterator[None]:
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)
