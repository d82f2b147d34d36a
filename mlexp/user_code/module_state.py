"""What a user's modules keep between calls: random generators, and other variables."""

import hashlib
import itertools
import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from mlexp.user_code.project_modules import is_installed

MOST_LEVELS = 6
MOST_ITEMS = 1000
"""Of a longer container, only the length is looked at."""
MOST_PARTS = 5000
MOST_ARRAY_BYTES = 1 << 20
SYSTEM_ENTROPY = 2**96
"""NumPy seeds a generator that has no seed with 128 random bits."""

_generators: dict[str, list[tuple[Any, bytes]]] = {}
"""By module name: each generator, and what tells its stream from the others'."""


def register(module: ModuleType) -> None:
    """Have `seeded` cover the generators of a module that has just been loaded."""
    known = {id(generator) for found in _generators.values() for generator, _ in found}
    found = _generators.setdefault(str(module.__name__), [])
    for name, value in _variables(module):
        for part in _parts(value, module):
            generator = part.bit_generator if isinstance(part, np.random.Generator) else part
            if _is_generator(generator) and id(generator) not in known:
                known.add(id(generator))
                found.append((generator, _salt(generator, f"{name} {len(found)}")))


def forget(name: str) -> None:
    _generators.pop(name, None)


def has_generators(name: str) -> bool:
    return bool(_generators.get(name))


@contextmanager
def seeded(seed: int | None) -> Iterator[None]:
    """Within the block, the draws of the global and the registered generators follow the seed."""
    if seed is None:
        yield
        return
    with rewound():
        for generator, salt in chain.from_iterable(_generators.values()):
            _reseed(generator, int.from_bytes(hashlib.sha256(salt + b" %d" % seed).digest()[:4]))
        random.seed(seed)
        np.random.seed(seed % 2**32)
        yield


@contextmanager
def rewound() -> Iterator[None]:
    """After the block, those generators are as they were before it."""
    states = [(own, _state(own)) for own, _ in chain.from_iterable(_generators.values())]
    global_states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        for generator, state in states:
            _set_state(generator, state)
        random.setstate(global_states[0])
        np.random.set_state(global_states[1])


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


def _salt(generator: Any, place: str) -> bytes:
    """The user's own seed counts, through the state. Without a seed, the variable's name does."""
    source = getattr(generator, "_bit_generator", generator)
    entropy = getattr(getattr(source, "seed_seq", None), "entropy", 0)
    if isinstance(entropy, int) and entropy >= SYSTEM_ENTROPY:
        return place.encode()
    state = _state(generator)
    is_raw = isinstance(generator, np.random.BitGenerator)
    draw = generator.random_raw() if is_raw else generator.random()
    _set_state(generator, state)
    return str(draw).encode()


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.getstate() if isinstance(generator, random.Random) else generator.state


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.state = state


def _reseed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.RandomState):
        fresh = np.random.RandomState(type(generator._bit_generator)(seed))
        generator.set_state(fresh.get_state(legacy=False))
    elif isinstance(generator, random.Random):
        generator.seed(seed)
    else:
        generator.state = type(generator)(seed).state
