"""The data files that a user's code opens: those that `watch` declares, and any others."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.user_code.dependencies import digest, source_files
from mlexp.user_code.edits import file_hash, forget_if_edited
from mlexp.user_code.imports import is_installed

MARK = "watching"
MOST_FILES = 10_000
SYSTEM = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr", "/var", "/System", "C:/Windows")

_opened: ContextVar[dict[str, bool] | None] = ContextVar("opened", default=None)
"""By path, whether it was only read."""


def watching(spec: Spec, paths: Sequence[Path]) -> Spec:
    """The step, with these files and folders in its version. Moving them changes nothing."""
    contents = [_hashes(path) for path in paths]
    forget_if_edited({file.absolute(): h for found in contents for file, h in found.items()})
    by_name = [
        {file.relative_to(path).as_posix(): h for file, h in found.items()}
        for path, found in zip(paths, contents, strict=True)
    ]
    # The first word names the loaded module, which may have read the files as it ran.
    first, *rest = spec.version.split()
    return replace(spec, version=" ".join([digest([first, *by_name]), *rest, MARK]))


@contextmanager
def data_files_read(specs: Sequence[Spec]) -> Iterator[list[Path]]:
    """At its end, the list holds the project's files that were only read, and are not source."""
    _listen()
    opened: dict[str, bool] = {}
    found: list[Path] = []
    token = _opened.set(opened)
    try:
        yield found
    finally:
        _opened.reset(token)
    for name in (name for name, only_read in opened.items() if only_read):
        with suppress(ValueError):
            name = source_from_cache(name)
        file = Path(os.path.abspath(name))  # noqa: PTH100 (`resolve` would follow links)
        if not is_installed(file) and _is_in_project(file, specs[0]) and file.is_file():
            found.append(file)
    if found:
        sources = {file.resolve() for spec in specs for file in source_files(spec)}
        found[:] = [file for file in found if file.resolve() not in sources]


def _hashes(path: Path) -> dict[Path, str]:
    if not path.is_dir():
        if not path.is_file():
            raise ConfigError(f"{path} is neither a file nor a folder, so it cannot be watched.")
        return {path: file_hash(path)}
    files: list[Path] = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        files += [Path(folder, name) for name in names if not name.startswith(".")]
        if len(files) > MOST_FILES:
            raise ConfigError(f"{path} holds over {MOST_FILES:,} files. Watch fewer of them.")
    return {file: file_hash(file) for file in files if file.is_file()}


def _is_in_project(file: Path, spec: Spec) -> bool:
    """Libraries read the system's files, and their settings in hidden folders."""
    homes = [Path.cwd(), *([Path(spec.path).parent] if spec.path else [])]
    inside = [file.relative_to(h) for h in homes if h != h.parent and file.is_relative_to(h)]
    if not inside and not any(map(file.is_relative_to, (*SYSTEM, sys.prefix, sys.base_prefix))):
        inside = [file]
    return any(not any(part.startswith(".") for part in path.parts) for path in inside)


@cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            path, _, flags = arguments
            # To show a stack, `linecache` reads the callers' source. PyTorch's seeding does so.
            reader = sys._getframe(2).f_globals.get("__name__")
            if isinstance(path, str | os.PathLike) and reader != "linecache":
                name, writes = os.fsdecode(path), flags & (os.O_WRONLY | os.O_RDWR)
                opened[name] = opened.get(name, True) and not writes

    sys.addaudithook(hook)
