"""After an edit, has Python import a user's modules again.

Otherwise a notebook would store the results of the old code under the key of the new.
"""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path

from mlexp.errors import ConfigError
from mlexp.user_code import module_state
from mlexp.user_code.imports import Module, file_of

_hashes: dict[Path, str] = {}
"""Each file as this process last saw it."""
_names: set[str] = set()


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from None


def track(modules: Sequence[Module]) -> None:
    forget_if_edited({file: file_hash(file) for _, file in modules})
    _names.update(name for name, _ in modules if name != "__main__")


def forget_if_edited(hashes: Mapping[Path, str]) -> None:
    edited = [file for file, new in hashes.items() if _hashes.get(file, new) != new]
    _hashes.update(hashes)
    if not edited:
        return
    for name in [name for name in _names if file_of(name) in _hashes]:
        module_state.unload(name)
        parent, _, last = name.rpartition(".")
        if parent not in _names and parent in sys.modules:
            vars(sys.modules[parent]).pop(last, None)
    # Bytecode goes by the size and the whole second, which a quick edit can leave as they were.
    for file in (file for file in edited if file.suffix == ".py"):
        with suppress(OSError):
            Path(cache_from_source(str(file))).unlink()
    invalidate_caches()
