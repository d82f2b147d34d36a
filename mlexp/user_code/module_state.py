"""What a user's modules keep between calls: random generators, and other variables."""

import hashlib
import itertools
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from mlexp.user_code.imports import is_installed

MOST_LEVELS = 6
MOST_ITEMS = 1000
"""Of a longer container, only the length is looked at."""
MOST_PARTS = 5000
MOST_ARRAY_BYTES = 1 << 20
SYSTEM_ENTROPY = 2**96
"""NumPy seeds a generator that has no seed with 128 random bits."""


class _Stream(NamedTuple):
    """A generator of any library."""

    get_state: Callable[[], Any]
    set_state: Callable[[Any], object]
    seed: Callable[[int], object]


_GLOBAL_STREAMS = (
    _Stream(random.getstate, random.setstate, random.seed),
    _Stream(np.random.get_state, np.random.set_state, lambda seed: np.random.seed(seed % 2**32)),
)
_own_streams: dict[str, dict[int, _Stream]] = {}
"""By module name, and then by the generator's id."""


def register(module: ModuleType) -> None:
    """Have `seeded` cover the generators of a module that has just been loaded."""
    found = _own_streams.setdefault(str(module.__name__), {})
    for name, value in _variables(module):
        for part in _parts(value, module):
            own = part.bit_generator if isinstance(part, np.random.Generator) else part
            if _is_generator(own) and not any(id(own) in ids for ids in _own_streams.values()):
                found[id(own)] = _stream_of(own, f"{name} {len(found)}")


def unload(name: str) -> None:
    sys.modules.pop(name, None)
    _own_streams.pop(name, None)


def has_generators(name: str) -> bool:
    return bool(_own_streams.get(name))


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Within the block, the draws of the global and the registered generators follow the seed."""
    if seed is None:
        yield
        return
    with rewound():
        for stream in _streams():
            stream.seed(seed)
        yield


@contextmanager
def rewound() -> Iterator[None]:
    """After the block, those generators are as they were before it."""
    states = [(stream, stream.get_state()) for stream in _streams()]
    try:
        yield
    finally:
        for stream, state in states:
            stream.set_state(state)


@contextmanager
def importing() -> Iterator[None]:
    """What a module draws as it loads is repeatable, and what it prints stays off the results."""
    with redirect_stdout(sys.stderr), seeded(0):
        yield


class Snapshot:
    """A module's variables as they are now, to tell later whether code has changed one."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        # Holding the objects keeps their ids from being used again.
        self._held = self._look()

    def changed(self) -> str | None:
        """The name of a variable that has changed."""
        now, then = self._look(), self._held
        names = sorted(now.keys() | then.keys())
        return next((n for n in names if now.get(n, [0])[0] != then.get(n, [0])[0]), None)

    def _look(self) -> dict[str, tuple[list[Any], list[Any]]]:
        found = {name: _parts(value, self._module) for name, value in _variables(self._module)}
        return {name: (list(map(_mark, parts)), parts) for name, parts in found.items()}


def _variables(owner: Any) -> list[tuple[str, Any]]:
    # Python adds dunder names and submodules as it goes, and mlexp resets `objective_` itself.
    return [
        (name, value)
        for name, value in getattr(owner, "__dict__", {}).items()
        if not name.startswith("__") and name != "objective_" and not isinstance(value, ModuleType)
    ]


def _parts(value: Any, module: ModuleType) -> list[Any]:
    """A value and what it holds, nearest first, but not the insides of libraries' code."""
    parts, level = [value], [value]
    for _ in range(MOST_LEVELS):
        held = (inner for outer in level for inner in _held_by(outer, module))
        level = list(itertools.islice(held, MOST_PARTS - len(parts)))
        parts += level
    return parts


def _held_by(value: Any, module: ModuleType) -> list[Any]:
    if isinstance(value, dict | list | tuple | deque):
        items = value.values() if isinstance(value, dict) else value
        return list(items) if len(value) <= MOST_ITEMS else []
    if isinstance(value, partial):
        return [value.args, value.keywords]
    if isinstance(value, MethodType | BuiltinMethodType):
        return [value.__self__] if _is_generator(value.__self__, or_wrapper=True) else []
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    attributes = [inner for _, inner in _variables(value)]
    if isinstance(value, FunctionType):
        if is_installed(value.__code__.co_filename):
            return []
        return [value.__defaults__, value.__kwdefaults__, *_enclosed(value), *attributes]
    if isinstance(value, type):
        return attributes if value.__module__ == module.__name__ else []
    home = type(value).__module__
    if home == module.__name__ or home == "types":
        return attributes
    return [inner for inner in attributes if _is_generator(inner, or_wrapper=True)]


def _enclosed(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            # A method that calls super() holds its class.
            if not isinstance(cell.cell_contents, type):
                yield cell.cell_contents


def _mark(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.nbytes <= MOST_ARRAY_BYTES:
        return id(value), hash(value.tobytes())
    if isinstance(value, itertools.count):
        return repr(value)
    return id(value), len(value) if isinstance(value, dict | list | set | deque) else 0


def _is_generator(value: Any, *, or_wrapper: bool = False) -> bool:
    kinds = np.random.BitGenerator, np.random.RandomState, random.Random
    is_one = isinstance(value, kinds) or (or_wrapper and isinstance(value, np.random.Generator))
    # `seeded` sets the global ones itself.
    is_global = value is np.random.mtrand._rand or value is vars(random)["_inst"]
    return is_one and not is_global and not isinstance(value, random.SystemRandom)


def _streams() -> list[_Stream]:
    streams = [*_GLOBAL_STREAMS, *(s for found in _own_streams.values() for s in found.values())]
    if hasattr(torch := sys.modules.get("torch"), "manual_seed") and torch:
        streams.append(_Stream(torch.get_rng_state, torch.set_rng_state, torch.manual_seed))
    return streams


def _stream_of(generator: Any, place: str) -> _Stream:
    """The user's own seed counts, through the state. Without a seed, the variable's name does."""
    bits = getattr(generator, "_bit_generator", generator)
    get_state, set_state, reseed = _controls(generator)
    entropy = getattr(getattr(bits, "seed_seq", None), "entropy", 0)
    if isinstance(entropy, int) and entropy >= SYSTEM_ENTROPY:
        salt = place
    else:
        state, is_raw = get_state(), isinstance(generator, np.random.BitGenerator)
        salt = str(generator.random_raw() if is_raw else generator.random())
        set_state(state)

    def seed(value: int) -> None:
        reseed(int.from_bytes(hashlib.sha256(f"{salt} {value:d}".encode()).digest()[:4]))

    return _Stream(get_state, set_state, seed)


def _controls(generator: Any) -> _Stream:
    if isinstance(generator, random.Random):
        return _Stream(generator.getstate, generator.setstate, generator.seed)
    if isinstance(generator, np.random.RandomState):
        get, put = partial(generator.get_state, legacy=False), generator.set_state
        kind = type(generator._bit_generator)
        return _Stream(
            get, put, lambda s: put(np.random.RandomState(kind(s)).get_state(legacy=False))
        )
    put = partial(setattr, generator, "state")
    return _Stream(lambda: generator.state, put, lambda seed: put(type(generator)(seed).state))
