"""Finds the code that a config names: `./mine.py:rank` or `package.module:Name`."""

import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import cache, reduce
from importlib import import_module, metadata
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from mlexp.core.spec import Spec
from mlexp.errors import ConfigError, note, suggest
from mlexp.user_code import imported_modules, module_state
from mlexp.user_code import project_modules as project
from mlexp.user_code.loader import SEED_OF_IMPORTS, UserCode, digest, prefix_of
from mlexp.user_code.project_modules import Module
from mlexp.user_code.step_sources import added_folders, gathered, imported, imported_by
from mlexp.user_code.watched_files import files_read, is_watching

DRAWS = re.compile(r"random\b", re.IGNORECASE)

_prepared: WeakKeyDictionary[ModuleType, set[str]] = WeakKeyDictionary()
"""For each loaded module, the steps whose generators are registered."""
_read_on_loading: WeakKeyDictionary[ModuleType, list[Path]] = WeakKeyDictionary()


def spec_of_file(use: str, path: Path) -> Spec:
    """A step from the user's file, with all that a worker needs to run it."""
    project.imports_of(Module("", path))  # refuses a file that is not Python
    while True:
        spec = gathered(use, path.absolute())
        # Only running the file tells which folders it imports from.
        with added_folders(spec) as added:
            try:
                _load(spec)
            except ConfigError as error:
                failure: ConfigError | None = error
            else:
                failure = None
        if not added:
            break
    if failure:
        raise failure
    return _with_generators(spec)


def spec_of_import(use: str) -> Spec:
    """A step from an installed package. Code that may be edited in place is hashed as well."""
    home = use.partition(":")[0]
    imported_modules.track(imported([home]))
    module = sys.modules.get(getattr(find(Spec(use)), "__module__", ""))
    version = _package_version(home.partition(".")[0])
    file = Path(getattr(module, "__file__", None) or "")
    modules = imported_by(Spec(use))
    imported_modules.track(modules)
    if file.is_file() and not {"site-packages", "dist-packages"} & set(file.parts):
        version = f"{version} {imported_modules.file_hash(file)[:16]}".strip()
    if others := imported_modules.texts_of(m for m in modules if m.file != file):
        version = f"{version} {digest([others])}".strip()
    if not version:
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


def source_files(spec: Spec) -> list[Path]:
    """The user's own files behind a step: those that the spec carries, then any others."""
    carried = UserCode(spec).files.values() if spec.source is not None else ()
    return [*carried, *(module.file for module in imported_by(spec))]


def start_afresh(spec: Spec) -> None:
    """Load a user's file again if its code has changed one of its variables."""
    if spec.source is not None and (name := (code := UserCode(spec)).changed_variable()):
        code.unload()
        note(
            f"{spec.use} changes the module's variable `{name}`. The file is loaded again for each "
            "step, so that no result depends on earlier fits. For a cache, use functools.cache."
        )


@contextmanager
def noting_unwatched(specs: Sequence[Spec]) -> Iterator[None]:
    """Warn if the steps read a file of the project that no key covers, and declare none."""
    with files_read(specs[0]) as files:
        yield
    earlier = (_read_on_loading.get(module, ()) for module in filter(None, map(_loaded, specs)))
    if unwatched := [*chain(*earlier), *_unwatched(files, specs)]:
        note(
            f"{specs[0].use} reads {unwatched[0]}, but a change to that file would refit "
            "nothing. List it beside `use`, as in `watch: [FILE]`."
        )


def _unwatched(files: Sequence[Path], specs: Sequence[Spec]) -> list[Path]:
    if not files or any(map(is_watching, specs)):
        return []
    sources = {file.resolve() for spec in specs for file in source_files(spec)}
    return [file for file in files if file.resolve() not in sources]


def _loaded(spec: Spec) -> ModuleType | None:
    home = spec.use.rpartition(":")[0]
    return sys.modules.get(home if spec.source is None else prefix_of(spec))


def _load(spec: Spec) -> ModuleType:
    if (loaded := _loaded(spec)) and spec.use in _prepared.get(loaded, ()):
        return loaded
    home = spec.use.rpartition(":")[0]
    try:
        with redirect_stdout(sys.stderr), files_read(spec) as files:
            with module_state.seeded(SEED_OF_IMPORTS):
                module = import_module(home) if spec.source is None else UserCode(spec).module()
            _register_generators(spec)
    except (Exception, SystemExit) as error:
        raise ConfigError(f"cannot load {home}: {_fault(error, spec)}") from error
    _prepared.setdefault(module, set()).add(spec.use)
    _read_on_loading.setdefault(module, []).extend(_unwatched(files, [spec]))
    return module


def _register_generators(spec: Spec) -> None:
    """A module that a fit would import too late for its generators to be seeded is loaded now."""
    code = UserCode(spec)
    for name, source in code.sources.items():
        if DRAWS.search(source):
            with suppress(Exception, SystemExit), module_state.seeded(SEED_OF_IMPORTS):
                code.module(name)
    for name, source in imported_modules.texts_of(imported_by(spec)).items():
        if name in sys.modules or DRAWS.search(source):
            with suppress(Exception, SystemExit), module_state.seeded(SEED_OF_IMPORTS):
                module_state.register(import_module(name))


def _with_generators(spec: Spec) -> Spec:
    """Trials stored before a module's generators were seeded depended on the order of the fits."""
    names = [*UserCode(spec).loaded(), *(module.name for module in imported_by(spec))]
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


@cache
def _package_version(package: str) -> str:
    if version := getattr(sys.modules[package], "__version__", None):
        return str(version)
    distributions = metadata.packages_distributions().get(package, [])
    return " ".join(metadata.version(name) for name in sorted(set(distributions)))
