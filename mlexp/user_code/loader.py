"""Runs a user's file and its helpers from their source, under module names of their own.

So a worker needs no disk, an edit is never hidden by Python's caches, and two projects can each
have a `utils`.
"""

import builtins
import linecache
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType, SimpleNamespace
from typing import Any

from mlexp.core.spec import Spec
from mlexp.user_code import module_state
from mlexp.user_code.dependencies import carried_by, digest
from mlexp.user_code.imports import absolute

_snapshots: dict[str, dict[str, module_state.Snapshot]] = {}
"""By prefix and then by full name, the modules that have run."""


def prefix_of(spec: Spec) -> str:
    """The main module's name, with which those of its helpers start."""
    # Later words of the version are about how mlexp calls the code.
    return f"_mlexp_user_{digest([spec.version.partition(' ')[0], spec.path or spec.use])}_"


def unload_if_changed(spec: Spec) -> str | None:
    """The name of a variable that is no longer as loading left it, if there is one."""
    prefix = prefix_of(spec)
    for snapshot in _snapshots.get(prefix, {}).values():
        if variable := snapshot.changed():
            for name in _snapshots.pop(prefix):
                module_state.unload(name)
            return variable
    return None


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
    with module_state.importing():
        # pickle accepts only a plain str as a module's name.
        return str(UserCode(spec).module(name).__name__)


class UserCode:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._prefix = replace(spec, params={}), prefix_of(spec)
        carried = carried_by(spec)
        self._modules = {name: (file, source) for (name, file), source in carried.items()}
        # A folder without an __init__.py is a package too.
        for module in carried:
            package, folder = module.package, module.file.parent
            while package:
                self._modules.setdefault(package, (folder / "__init__.py", ""))
                package, folder = package.rpartition(".")[0], folder.parent

    def module(self, name: str = "") -> ModuleType:
        parent, _, last = name.rpartition(".")
        # First the package, which may itself import the module.
        package = self.module(parent) if parent else None
        if not (module := sys.modules.get(self._prefix + name)):
            module = self._run(name)
            if package:
                setattr(package, last, module)
        return module

    def _run(self, name: str) -> ModuleType:
        path, source = self._modules[name]
        file, unique = str(path), self._prefix + name
        found = spec_from_file_location(unique, file, loader=SourceFileLoader(unique, file))
        assert found
        # Dataclasses look their module up while it runs, and tracebacks look up its lines.
        module = sys.modules[unique] = module_from_spec(found)
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        module.__name__ = portable = _ModuleName(unique)
        portable.origin = self._spec, name
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[unique]
            raise
        module_state.register(module)
        _snapshots.setdefault(self._prefix, {})[unique] = module_state.Snapshot(module)
        return module

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        package = ((globals or {}).get("__package__") or "").removeprefix(self._prefix)
        full, items = absolute("." * level + name, package), fromlist or ()
        if level == 1 and not full and all(item in self._modules for item in items):
            return SimpleNamespace(**{item: self.module(item) for item in items})
        top = full.partition(".")[0]
        if not top or top not in self._modules:
            return __import__(name, globals, locals, fromlist, level)
        if full not in self._modules:
            raise ModuleNotFoundError(f"No module named {full!r}", name=full)
        module = self.module(full)
        for item in getattr(module, "__all__", ()) if "*" in items else items:
            if not hasattr(module, item) and f"{full}.{item}" in self._modules:
                self.module(f"{full}.{item}")
        return module if items else self.module(top)
