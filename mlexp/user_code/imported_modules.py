"""The user's modules that Python imports in the ordinary way: from PYTHONPATH, or an editable
install. They keep their names, so that the user's own program sees the same classes."""

import hashlib
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path

from mlexp.errors import ConfigError
from mlexp.user_code import module_state
from mlexp.user_code.project_modules import Module, read_source

_hashes: dict[Path, str] = {}
"""Each file as this process last saw it."""
_names: set[str] = set()


def texts_of(modules: Iterable[Module]) -> dict[str, str]:
    """By name, each one's source, or a hash if it has none. Blank ones change no result."""
    texts = {}
    for name, file in modules:
        try:
            texts[name] = read_source(file) if file.suffix == ".py" else file_hash(file)
        except ConfigError:
            texts[name] = file_hash(file)
    return {name: text for name, text in texts.items() if text.strip()}


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from None


def track(modules: Iterable[Module]) -> None:
    modules = list(modules)
    forget_if_edited({file: file_hash(file) for _, file in modules})
    _names.update(name for name, _ in modules if name != "__main__")


def forget_if_edited(hashes: Mapping[Path, str]) -> None:
    """After an edit, have Python import the tracked modules again.

    Otherwise a notebook would store the results of the old code under the key of the new.
    """
    edited = [file for file, new in hashes.items() if _hashes.get(file, new) != new]
    _hashes.update(hashes)
    if not edited:
        return
    for name in _names:
        parent, _, last = name.rpartition(".")
        if Path(getattr(sys.modules.get(name), "__file__", None) or "") not in _hashes:
            continue
        del sys.modules[name]
        if parent not in _names and parent in sys.modules:
            vars(sys.modules[parent]).pop(last, None)
        module_state.forget(name)
    # Bytecode goes by the size and the whole second, which a quick edit can leave as they were.
    for file in (file for file in edited if file.suffix == ".py"):
        with suppress(OSError):
            Path(cache_from_source(str(file))).unlink()
    invalidate_caches()
