"""Which of the user's own modules a piece of code imports, found without running it."""

import ast
import sys
import tokenize
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from mlexp.errors import ConfigError

DYNAMIC_IMPORTS = ("import_module", "__import__")
ENDINGS = ("/__init__.py", *EXTENSION_SUFFIXES, ".py")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


class Module(NamedTuple):
    name: str
    file: Path

    @property
    def package(self) -> str:
        return self.name if self.file.name == "__init__.py" else self.name.rpartition(".")[0]


def file_of(name: str) -> Path:
    """That of a loaded module, or else an empty path."""
    return Path(getattr(sys.modules.get(name), "__file__", None) or "")


def is_installed(file: str | Path) -> bool:
    """Whether a file belongs to Python, to an installed package or to mlexp."""
    path = Path(file)
    homes = Path(ast.__file__).parent, Path(__file__).parent.parent
    return not PACKAGE_FOLDERS.isdisjoint(path.parts) or any(map(path.is_relative_to, homes))


def importable(name: str) -> ModuleSpec | None:
    """What an ordinary import of a top-level name would load, unless that is installed."""
    with suppress(ImportError, ValueError):
        if name not in sys.stdlib_module_names and (found := find_spec(name)):
            return None if all(map(is_installed, places_of(found))) else found
    return None


def found_in(folders: Iterable[str | Path], name: str) -> ModuleSpec | None:
    PathFinder.invalidate_caches()
    return PathFinder.find_spec(name, [str(folder) for folder in folders])


def found_with(folders: Iterable[str | Path], name: str) -> ModuleSpec | None:
    """As an import would, were these folders `sys.path`. An editable install may need none."""
    found = (
        found_in(folders, name) if finder is PathFinder else finder.find_spec(name, None)
        for finder in sys.meta_path
    )
    return next(filter(None, found), None)


def places_of(found: ModuleSpec) -> list[str]:
    """A package's folders, or a module's file."""
    if found.submodule_search_locations is not None:
        return list(found.submodule_search_locations)
    return [found.origin] if found.origin and found.has_location else []


def reached_from(
    names: Iterable[str], find_top: Callable[[str], ModuleSpec | None] = importable
) -> list[Module]:
    """The modules that importing these dotted names may load, also from within functions."""
    modules: dict[str, Module] = {}
    waiting, find_once = list(names), cache(find_top)
    while waiting:
        name = waiting.pop()
        for module in _along(name, find_once(name.partition(".")[0])):
            if modules.setdefault(module.name, module) is module:
                waiting += imports_of(module)
    return sorted(modules.values())


def imports_of(module: Module) -> list[str]:
    # A module that cannot be read says so when it is imported.
    with suppress(ConfigError):
        if module.file.suffix == ".py":
            return imports_in(read_source(module.file), module.package)
    return []


def check_syntax(source: str, file: Path) -> None:
    try:
        _written_imports(source)
    except (SyntaxError, ValueError) as error:
        line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise ConfigError(f"{file}:{line}: SyntaxError: {reason}.") from None


def imports_in(source: str, package: str) -> list[str]:
    """Absolute dotted names. `from a import b` gives `a.b`, whether or not b is a module."""
    with suppress(SyntaxError, ValueError):
        return list(filter(None, (absolute(name, package) for name in _written_imports(source))))
    return []


def absolute(name: str, package: str) -> str:
    """Empty if a relative name leads nowhere. Outside a package, `.a` is the file a.py beside."""
    if not package and not name.startswith(".."):
        return name.removeprefix(".")
    try:
        return resolve_name(name, package)
    except ImportError:
        return ""


def read_source(path: Path) -> str:
    try:
        with tokenize.open(path) as file:
            return file.read()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _along(name: str, top: ModuleSpec | None) -> Iterator[Module]:
    """The packages on the way to a name, and its module. `a.*` is every module of a."""
    if top is None:
        return
    first, *parts = name.split(".")
    if top.origin and top.has_location:
        yield Module(first, Path(top.origin))
    folders, name = [Path(folder) for folder in top.submodule_search_locations or ()], first
    for part in parts:
        if part == "*":
            files = (file for folder in folders for file in sorted(folder.glob("[!_]*.py")))
            yield from (Module(f"{name}.{file.stem}", file) for file in files)
            return
        name += f".{part}"
        files = (folder / f"{part}{ending}" for folder in folders for ending in ENDINGS)
        if file := next(filter(Path.is_file, files), None):
            yield Module(name, file)
        folders = [folder / part for folder in folders]


@lru_cache(maxsize=1024)
def _written_imports(source: str) -> tuple[str, ...]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = "." * node.level + (f"{node.module}." if node.module else "")
            names += [home + alias.name for alias in node.names]
        elif isinstance(node, ast.Call) and node.args:
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            name = getattr(node.args[0], "value", None)
            if called in DYNAMIC_IMPORTS and isinstance(name, str):
                names.append(name)
    return tuple(names)
