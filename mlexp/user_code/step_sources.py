"""The source that belongs to a user's step: what its spec carries, and what it only hashes.

A spec carries the modules beside the file and in the folders that the file adds to `sys.path`.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from mlexp.core.spec import Spec
from mlexp.user_code import imported_modules
from mlexp.user_code import project_modules as project
from mlexp.user_code.loader import UserCode, digest, helper_key
from mlexp.user_code.project_modules import Module

_added: dict[tuple[str, str | None], list[str]] = {}
"""By the path and the text of a user's file, what it has added to `sys.path`."""


def gathered(use: str, main: Path) -> Spec:
    source = project.read_source(main)
    carrier = cache(partial(_carried, main=main, added=_added.get((str(main), source), [])))
    modules = project.reached_from(
        project.imports_in(source, ""), lambda name: carrier(name) or project.importable(name)
    )
    modules = [module for module in modules if module.file != main]
    carried = {
        module: project.read_source(module.file)
        for module in modules
        if carrier(module.name.partition(".")[0])
    }
    for module in (module for module in carried if module.file.parent == main.parent):
        project.imports_of(module)  # refuses a file that is not Python
    # `importlib` can load a second copy of one that is carried.
    imported_modules.track(modules)
    # The version does not depend on whether a module is carried.
    beside = {m.name: text for m, text in carried.items() if m.file.parent == main.parent}
    version = digest([source, imported_modules.texts_of(modules) | beside])
    helpers = {helper_key(module, main): text for module, text in carried.items()}
    return Spec(use, version=version, source=source, path=str(main), helpers=helpers)


@contextmanager
def added_folders(spec: Spec) -> Iterator[list[str]]:
    """At its end, the list holds the folders that the file was not yet known to add."""
    known = _added.setdefault((spec.path, spec.source), [])
    paths, modules = list(sys.path), set(sys.modules)
    new: list[str] = []
    yield new
    new += (f for f in sys.path if f not in known and sys.path.count(f) > paths.count(f))
    known[:0] = new
    # The spec will carry these, and Python's copies would hide edits, or another file's modules.
    for name in set(sys.modules) - modules if new else ():
        found = project.found_in(new, name.partition(".")[0])
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        if found and _can_carry(found) and any(map(file.is_relative_to, project.places_of(found))):
            del sys.modules[name]


def imported(names: Iterable[str], but: Iterable[str] = ()) -> list[Module]:
    """The user's modules that ordinary imports of these names may load."""
    tops = {name.partition(".")[0] for name in but}
    return project.reached_from(names, lambda n: None if n in tops else project.importable(n))


def imported_by(spec: Spec) -> list[Module]:
    """The user's modules that a step needs, and that its spec does not carry."""
    if spec.source is not None:
        code = UserCode(spec)
        names = [
            name
            for own, source in code.sources.items()
            for name in project.imports_in(source, own and Module(own, code.files[own]).package)
        ]
        return [module for module in imported(names, code.files) if module.file != code.files[""]]
    home, _, name = spec.use.rpartition(":")
    target = getattr(sys.modules.get(home), name.partition(".")[0], None)
    names = [home]
    if module := sys.modules.get(getattr(target, "__module__", "")):
        # A script that is running cannot be found by its name.
        file = Path(getattr(module, "__file__", None) or "")
        is_script = module.__name__ == "__main__" and file.is_file()
        names += project.imports_of(Module("", file)) if is_script else [module.__name__]
    return imported(names)


def _carried(name: str, main: Path, added: Sequence[str]) -> ModuleSpec | None:
    if (beside := main.with_name(f"{name}.py")).is_file():
        return None if beside == main else spec_from_file_location(name, beside)
    if name == "mlexp" or name in sys.stdlib_module_names:
        return None
    by_any = [folder for folders in _added.values() for folder in folders]
    found = project.found_in([*added, main.parent, *(f for f in sys.path if f in by_any)], name)
    usual = found and project.found_with([f for f in sys.path if f not in by_any], name)
    if not found or (usual and usual.origin != found.origin):
        return None
    return found if _can_carry(found) else None


def _can_carry(found: ModuleSpec) -> bool:
    """Not so a package with compiled parts, which cannot be run from source."""
    ending = EXTENSION_SUFFIXES[-1]
    return not any(
        project.is_installed(place)
        or place.endswith(ending)
        or any(Path(place).rglob(f"*{ending}"))
        for place in project.places_of(found)
    )
