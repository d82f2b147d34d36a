"""Runs a user's file and its helpers from their source, under module names of their own.

So a worker needs no disk, an edit is never hidden by Python's caches, and two projects can each
have a `utils`.
"""

import builtins
import hashlib
import json
import linecache
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from mlexp.core.spec import Spec
from mlexp.user_code import module_state
from mlexp.user_code.project_modules import Module, absolute

PREFIX = "_mlexp_user_"
SEED_OF_IMPORTS = 0
"""For what a module draws from the global generators as it loads."""

_snapshots: dict[str, module_state.Snapshot] = {}


def helper_key(module: Module, main: Path) -> str:
    """A key of `Spec.helpers`: `name` for a file beside the main one, or else `name:path`."""
    if module.file == main.with_name(f"{module.name}.py"):
        return module.name
    try:
        path = Path(os.path.relpath(module.file, main.parent))
    except ValueError:  # on another drive
        path = module.file
    return f"{module.name}:{path.as_posix()}"


def digest(texts: Sequence[str | Mapping[str, str]]) -> str:
    return hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()[:16]


def prefix_of(spec: Spec) -> str:
    """The main module's name, with which those of its helpers start."""
    # Later words of the version are about how mlexp calls the code.
    return f"{PREFIX}{digest([spec.version.partition(' ')[0], spec.path or spec.use])}_"


class _ModuleName(str):
    """The name of a user's module. Pickled, it carries the module's source.

    pickle stores a class or function as the name of its module and its own name, and no other
    process could import this module. Unpickling the name first recreates the module there.
    """

    origin: tuple[Spec, str]

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_name, self.origin


def unpickle_name(spec: Spec, name: str) -> str:
    """Users' pickles call this: keep its path and its parameters."""
    with redirect_stdout(sys.stderr), module_state.seeded(SEED_OF_IMPORTS):
        # pickle accepts only a plain str as a module's name.
        return str(UserCode(spec).module(name).__name__)


class UserCode:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        main = Path(spec.path or spec.use)
        self.files = {"": main}
        """By module name, which is empty for the main file."""
        self.sources = {"": spec.source or ""}
        for key, source in spec.helpers.items():
            name, _, path = key.partition(":")
            self.files[name] = Path(os.path.normpath(main.parent / (path or f"{name}.py")))
            self.sources[name] = source
        self._prefix = prefix_of(spec)

    def module(self, name: str = "") -> ModuleType:
        if loaded := sys.modules.get(self._prefix + name):
            return loaded
        parent, _, last = name.rpartition(".")
        if not parent:
            return self._run(name)
        package = self.module(parent)
        # The package may have imported it meanwhile.
        if not (loaded := sys.modules.get(self._prefix + name)):
            setattr(package, last, loaded := self._run(name))
        return loaded

    def loaded(self) -> list[str]:
        """The full names of those that have run."""
        return [name for name in _snapshots if name.startswith(self._prefix)]

    def changed_variable(self) -> str | None:
        """A variable of a module that is no longer as loading left it."""
        return next(filter(None, (_snapshots[name].changed() for name in self.loaded())), None)

    def unload(self) -> None:
        for name in self.loaded():
            del _snapshots[name]
            sys.modules.pop(name, None)
            module_state.forget(name)

    def _run(self, name: str) -> ModuleType:
        spec, unique = self.spec, self._prefix + name
        portable = _ModuleName(unique)
        portable.origin = replace(spec, params={}), name
        # Dataclasses look their module up while it runs, and tracebacks look up its lines.
        module = sys.modules[unique] = ModuleType(portable)
        file, source = str(self.files.get(name, "")), self.sources.get(name, "")
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        vars(module).update(
            __file__=file, __builtins__={**vars(builtins), "__import__": self._import}
        )
        if name not in self.files or (name and self.files[name].name == "__init__.py"):
            self._make_package(module, name)
        elif "." in name:
            module.__package__ = unique.rpartition(".")[0]
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[unique]
            raise
        module_state.register(module)
        _snapshots[unique] = module_state.Snapshot(module)
        return module

    def _make_package(self, module: ModuleType, name: str) -> None:
        """With its folder, from which `importlib` can load resources and further modules."""
        inner = next(other for other in self.files if f"{other}.".startswith(f"{name}."))
        depth = inner.count(".") - name.count(".") - (self.files[inner].name != "__init__.py")
        folder = str(self.files[inner].parents[depth])
        module.__package__ = str(module.__name__)
        module.__spec__ = ModuleSpec(module.__package__, None, is_package=True)
        module.__spec__.submodule_search_locations = module.__path__ = [folder]
        if name in self.files:
            module.__spec__ = spec_from_file_location(module.__package__, self.files[name])

    def _has(self, name: str) -> bool:
        return any(f"{other}.".startswith(f"{name}.") for other in self.files if other)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        package = ((globals or {}).get("__package__") or "").removeprefix(self._prefix)
        full = absolute("." * level + name, package)
        if level == 1 and not full and fromlist and all(map(self._has, fromlist)):
            beside = ModuleType("")
            vars(beside).update({item: self.module(item) for item in fromlist})
            return beside
        top = full.partition(".")[0]
        if not self._has(top):
            return __import__(name, globals, locals, fromlist, level)
        if not self._has(full):
            raise ModuleNotFoundError(f"No module named {full!r}", name=full)
        module = self.module(full)
        for item in getattr(module, "__all__", ()) if "*" in (fromlist or ()) else fromlist or ():
            if not hasattr(module, item) and self._has(f"{full}.{item}"):
                self.module(f"{full}.{item}")
        return module if fromlist else self.module(top)
