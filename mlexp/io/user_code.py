"""Finds the code that a config names: `./mine.py:rank` or `package.module:Name`."""

import ast
import builtins
import hashlib
import json
import linecache
import sys
import tokenize
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import cache, reduce
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from mlexp.core.spec import Spec
from mlexp.errors import ConfigError, suggest


def spec_of_file(use: str, path: Path) -> Spec:
    """A step from the user's file, with all that a worker needs to run it."""
    source = _read(path)
    helpers: dict[str, str] = {}
    waiting = [(path, source)]
    while waiting:
        for name in _imports(*waiting.pop()):
            helper = path.with_name(f"{name}.py")
            if name not in helpers and helper != path and helper.is_file():
                helpers[name] = _read(helper)
                waiting.append((helper, helpers[name]))
    version = _digest([source, helpers])
    return Spec(use, version=version, source=source, path=str(path.absolute()), helpers=helpers)


def spec_of_import(use: str) -> Spec:
    """A step from an installed package. Code that may be edited in place is hashed as well."""
    module = sys.modules.get(getattr(find(Spec(use)), "__module__", ""))
    version = _package_version(use.partition(":")[0].partition(".")[0])
    file = Path(getattr(module, "__file__", None) or "")
    if file.is_file() and not {"site-packages", "dist-packages"} & set(file.parts):
        version = f"{version} {hashlib.sha256(file.read_bytes()).hexdigest()[:16]}".strip()
    if not version:
        raise ConfigError(
            f"{use} has neither a file nor a version, so an edit to it would go unnoticed and old "
            "results be reused. Save it in a .py file, and name it as ./mine.py:name."
        )
    return Spec(use, version=version)


def find(spec: Spec) -> Any:
    """The class or function that a step names."""
    home, _, name = spec.use.rpartition(":")
    try:
        with redirect_stdout(sys.stderr):
            module = import_module(home) if spec.source is None else _UserCode(spec).main()
    except (Exception, SystemExit) as error:
        raise ConfigError(f"cannot load {home}: {_fault(error, spec)}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        names = [key for key in dir(module) if not key.startswith("_")]
        raise ConfigError(f"{home} has no {name!r}.{suggest(name, names)}") from None


class _ModuleName(str):
    """The name of a user's module. Pickled, it carries the module's source.

    pickle stores a class or function as the name of its module and its own name, and no other
    process could import this module. Unpickling the name first recreates the module there.
    """

    origin: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_module, self.origin


def _restore_module(
    name: str, use: str, version: str, source: str, path: str, helpers: dict[str, str]
) -> str:
    """Users' pickles call this: keep its name and its parameters."""
    code = _UserCode(Spec(use, version=version, source=source, path=path, helpers=helpers))
    with redirect_stdout(sys.stderr):
        # pickle accepts only a plain str as a module's name.
        return str((code.helper(name) if name else code.main()).__name__)


class _UserCode:
    """Runs a user's file and its helpers from their source, under private module names."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def main(self) -> ModuleType:
        return self._module("", self.spec.source or "", self.spec.path or self.spec.use)

    def helper(self, name: str) -> ModuleType:
        file = Path(self.spec.path).with_name(f"{name}.py")
        return self._module(name, self.spec.helpers[name], str(file))

    def _module(self, name: str, source: str, file: str) -> ModuleType:
        unique = f"_mlexp_user_{_digest([self.spec.version, file])}_{name}"
        if unique in sys.modules:
            return sys.modules[unique]
        spec, portable = self.spec, _ModuleName(unique)
        portable.origin = name, spec.use, spec.version, spec.source, spec.path, dict(spec.helpers)
        # Dataclasses look their module up while it runs, and tracebacks look up its lines.
        module = sys.modules[unique] = ModuleType(portable)
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        vars(module).update(
            __file__=file, __builtins__={**vars(builtins), "__import__": self._import}
        )
        try:
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[unique]
            raise
        return module

    def _import(self, name: str, *arguments: Any, **keywords: Any) -> ModuleType:
        if name not in self.spec.helpers:
            return __import__(name, *arguments, **keywords)
        return self.helper(name)


def _read(path: Path) -> str:
    try:
        with tokenize.open(path) as file:
            return file.read()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _imports(path: Path, source: str) -> list[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise ConfigError(f"{path}:{line}: SyntaxError: {reason}.") from None
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and node.level < 2:
            names.append(node.module)
    return names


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


def _digest(texts: list[str | Mapping[str, str]]) -> str:
    return hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()[:16]
