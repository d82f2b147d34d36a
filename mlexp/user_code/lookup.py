"""Finds the code that a config names: `./mine.py:rank` or `package.module:Name`."""

import re
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from mlexp.core.spec import Spec
from mlexp.errors import ConfigError, suggest
from mlexp.user_code import dependencies, edits, imports, inputs, module_state
from mlexp.user_code.loader import UserCode, prefix_of
from mlexp.user_code.watched_files import data_files_read, watching

DRAWS = re.compile(r"random\b", re.IGNORECASE)

_prepared: WeakKeyDictionary[ModuleType, dict[str, list[Path]]] = WeakKeyDictionary()
"""For each loaded module, the steps that are ready to run, and the data files read meanwhile."""


def spec_of_file(use: str, path: Path) -> Spec:
    """A step from the user's file, with all that a worker needs to run it."""
    while True:
        spec = dependencies.gathered(use, path)
        before, failure = (list(sys.path), set(sys.modules)), None
        try:
            _load(spec)
        except ConfigError as error:
            failure = error
        # Only running the file tells which folders it imports from.
        if not dependencies.learn_added_folders(spec, *before):
            break
    if failure:
        raise failure
    if files := read_on_loading(spec):  # the loaded module holds what they said
        spec = watching(spec, files)
    return _with_generators(spec)


def spec_of_import(use: str) -> Spec:
    """A step from an installed package. Code that may be edited in place is hashed as well."""
    edits.track(imports.reached_from([use.partition(":")[0]]))
    file = imports.file_of(getattr(find(Spec(use)), "__module__", ""))
    if not (version := dependencies.version_of_import(use, file)):
        raise ConfigError(
            f"{use} has neither a file nor a version, so an edit to it would go unnoticed and old "
            "results be reused. Save it in a .py file, and name it as ./mine.py:name."
        )
    return _with_generators(Spec(use, version=version))


def find(spec: Spec) -> Any:
    """The class or function that a step names."""
    home, _, name = spec.use.rpartition(":")
    module = _load(spec)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        names = [key for key in dir(module) if not key.startswith("_")]
        raise ConfigError(f"{home} has no {name!r}.{suggest(name, names)}") from None


def read_on_loading(spec: Spec) -> list[Path]:
    """The data files that a step's module read as it loaded."""
    module = _loaded(spec)
    steps = _prepared.get(module, {}) if module else {}
    return [file for files in steps.values() for file in files]


def _loaded(spec: Spec) -> ModuleType | None:
    return sys.modules.get(spec.use.rpartition(":")[0] if spec.source is None else prefix_of(spec))


def _load(spec: Spec) -> ModuleType:
    if (module := _loaded(spec)) and spec.use in _prepared.get(module, ()):
        return module
    home = spec.use.rpartition(":")[0]
    try:
        with data_files_read([spec]) as files:
            with module_state.importing():
                module = import_module(home) if spec.source is None else UserCode(spec).module()
            _register_generators(spec)
    except (Exception, SystemExit) as error:
        raise ConfigError(f"cannot load {home}: {_fault(error, spec)}") from error
    _prepared.setdefault(module, {})[spec.use] = files
    return module


def _register_generators(spec: Spec) -> None:
    """A module that a fit would import too late for its generators to be seeded is loaded now."""
    if "torch" in inputs.packages_of(spec):
        with suppress(Exception):
            import_module("torch")
    for module, source in dependencies.carried_by(spec).items():
        if DRAWS.search(source):
            with suppress(Exception, SystemExit), module_state.importing():
                UserCode(spec).module(module.name)
    for name, source in dependencies.texts_of(dependencies.imported_by(spec)).items():
        if name in sys.modules or DRAWS.search(source):
            with suppress(Exception, SystemExit), module_state.importing():
                module_state.register(import_module(name))


def _with_generators(spec: Spec) -> Spec:
    """Trials stored before a module's generators were seeded depended on the order of the fits."""
    names = [prefix_of(spec) + module.name for module in dependencies.carried_by(spec)]
    names += [module.name for module in dependencies.imported_by(spec)]
    if any(map(module_state.has_generators, names)):
        return replace(spec, version=f"{spec.version} generators")
    return spec


def _fault(error: BaseException, spec: Spec) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == spec.path]
    line = f"line {frames[-1].lineno}: " if frames else ""
    advice = ""
    if isinstance(error, ModuleNotFoundError):
        advice = " Check the spelling, or install it beside mlexp."
    return f"{line}{type(error).__name__}: {str(error).rstrip('.')}.{advice}"
