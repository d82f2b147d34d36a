"""The modules behind a user's step, and the version that they give it.

A spec carries the modules beside the file and in the folders that the file adds to `sys.path`.
Python imports the others, from PYTHONPATH or an editable install. They keep their names, so that
the user's own program sees the same classes, and are only hashed.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.user_code import edits, imports
from mlexp.user_code.imports import Module

_added: dict[tuple[str, str | None], list[str]] = {}
"""By the path and the text of a user's file, what it has added to `sys.path`."""


def digest(texts: Sequence[str | Mapping[str, str]]) -> str:
    return hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()[:16]


def gathered(use: str, path: Path) -> Spec:
    """The step in this file, with the modules that are known so far."""
    main, source = path.absolute(), imports.read_source(path)
    imports.check_syntax(source, path)
    carrier = cache(partial(_carrier, main=main, added=_added.get((str(main), source), [])))
    modules = imports.reached_from(
        imports.imports_in(source, ""), lambda top: carrier(top) or imports.importable(top)
    )
    modules = [module for module in modules if module.file != main]
    # `importlib` can load a second copy of one that is carried.
    edits.track(modules)
    helpers, texts = {}, texts_of(modules)
    for name, file in modules:
        if carrier(name.partition(".")[0]):
            helpers[_helper_key(name, file, main)] = text = imports.read_source(file)
            if file.parent == main.parent:
                imports.check_syntax(text, file)
                texts[name] = text  # even a blank one, as stored keys have it
    version = digest([source, texts])
    return Spec(use, version=version, source=source, path=str(main), helpers=helpers)


def version_of_import(use: str, file: Path) -> str:
    """That of the package, then hashes of what may be edited in place. `file` defines the step."""
    modules = imported_by(Spec(use))
    edits.track(modules)
    words = [_package_version(use.partition(":")[0].partition(".")[0])]
    if file.is_file() and imports.PACKAGE_FOLDERS.isdisjoint(file.parts):
        words.append(edits.file_hash(file)[:16])
    if others := texts_of(module for module in modules if module.file != file):
        words.append(digest([others]))
    return " ".join(words).strip()


def carried_by(spec: Spec) -> dict[Module, str]:
    """The source of each module. The name of the main one is empty."""
    if spec.source is None:
        return {}
    main = Path(spec.path or spec.use)
    sources = {Module("", main): spec.source}
    for key, source in spec.helpers.items():
        name, _, path = key.partition(":")
        sources[Module(name, Path(os.path.normpath(main.parent / (path or f"{name}.py"))))] = source
    return sources


def imported_by(spec: Spec) -> list[Module]:
    """The user's modules that a step needs, and that its spec does not carry."""
    if carried := carried_by(spec):
        tops = {module.name.partition(".")[0] for module in carried}
        names = (n for m, source in carried.items() for n in imports.imports_in(source, m.package))
        found = imports.reached_from(names, lambda n: None if n in tops else imports.importable(n))
        return [module for module in found if module.file != Path(spec.path)]
    home, _, name = spec.use.rpartition(":")
    target = getattr(sys.modules.get(home), name.partition(".")[0], None)
    owner = getattr(target, "__module__", "")
    # A script that is running cannot be found by its name.
    if owner == "__main__" and (script := imports.file_of(owner)).is_file():
        return imports.reached_from([home, *imports.imports_of(Module("", script))])
    return imports.reached_from([home, owner] if owner in sys.modules else [home])


def source_files(spec: Spec) -> list[Path]:
    return [module.file for module in (*carried_by(spec), *imported_by(spec))]


def texts_of(modules: Iterable[Module]) -> dict[str, str]:
    """By name, each one's source, or a hash if it has none. Blank ones change no result."""
    texts = {}
    for name, file in modules:
        try:
            texts[name] = (
                imports.read_source(file) if file.suffix == ".py" else edits.file_hash(file)
            )
        except ConfigError:
            texts[name] = edits.file_hash(file)
    return {name: text for name, text in texts.items() if text.strip()}


def learn_added_folders(spec: Spec, old_path: list[str], old_modules: set[str]) -> bool:
    """Whether running the file has put folders on `sys.path` that it was not yet known to add."""
    known = _added.setdefault((spec.path, spec.source), [])
    new = [f for f in sys.path if f not in known and sys.path.count(f) > old_path.count(f)]
    known[:0] = new
    # The spec will carry these, and Python's copies would hide edits, or another file's modules.
    for name in set(sys.modules) - old_modules if new else ():
        found, file = imports.found_in(new, name.partition(".")[0]), imports.file_of(name)
        if found and _can_carry(found) and any(map(file.is_relative_to, imports.places_of(found))):
            del sys.modules[name]
    return bool(new)


def _helper_key(name: str, file: Path, main: Path) -> str:
    """A key of `Spec.helpers`: `name` for a file beside the main one, or else `name:path`."""
    if file == main.with_name(f"{name}.py"):
        return name
    with suppress(ValueError):  # on another drive
        file = Path(os.path.relpath(file, main.parent))
    return f"{name}:{file.as_posix()}"


def _carrier(name: str, main: Path, added: Sequence[str]) -> ModuleSpec | None:
    if (beside := main.with_name(f"{name}.py")).is_file():
        return None if beside == main else spec_from_file_location(name, beside)
    if name == "mlexp" or name in sys.stdlib_module_names:
        return None
    by_any = [folder for folders in _added.values() for folder in folders]
    found = imports.found_in([*added, main.parent, *(f for f in sys.path if f in by_any)], name)
    usual = found and imports.found_with([f for f in sys.path if f not in by_any], name)
    if not found or (usual and usual.origin != found.origin):
        return None
    return found if _can_carry(found) else None


def _can_carry(found: ModuleSpec) -> bool:
    """Not so a package with compiled parts, which cannot be run from source."""
    ending = EXTENSION_SUFFIXES[-1]
    return not any(
        imports.is_installed(place)
        or place.endswith(ending)
        or any(Path(place).rglob(f"*{ending}"))
        for place in imports.places_of(found)
    )


@cache
def _package_version(package: str) -> str:
    if version := getattr(sys.modules[package], "__version__", None):
        return str(version)
    distributions = metadata.packages_distributions().get(package, [])
    return " ".join(metadata.version(name) for name in sorted(set(distributions)))
