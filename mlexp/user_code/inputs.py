"""What a fit of users' code turned out to depend on: data files, and installed packages.

No key can cover these, as only the fit shows them. Each is a line among the trial's notes, which
is never shown. A stored trial counts only while all its lines would come out the same.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.user_code import dependencies, edits, imports

MARK = "(input) "


def file_line(file: Path, spec: Spec) -> str:
    """By its place in the project, so that a copy of the project watches its own file."""
    home = Path(spec.path).parent
    name = f"beside {file.relative_to(home)}" if file.is_relative_to(home) else f"file {file}"
    if name.startswith("file") and file.is_relative_to(Path.cwd()):
        name = f"file {file.relative_to(Path.cwd())}"
    return _line(name, str(home))


def package_lines(spec: Spec) -> Iterator[str]:
    return (_line(f"package {name}", "") for name in packages_of(spec))


@cache
def packages_of(spec: Spec) -> list[str]:
    """What the user's own files import, beyond Python's library and each other."""
    carried, others = dependencies.carried_by(spec), dependencies.imported_by(spec)
    names = [
        n for module, text in carried.items() for n in imports.imports_in(text, module.package)
    ]
    names += [name for module in others for name in imports.imports_of(module)]
    own = {"mlexp", *(module.name.partition(".")[0] for module in (*carried, *others))}
    return sorted({name.partition(".")[0] for name in names} - own - sys.stdlib_module_names)


class Inputs:
    """The inputs as they are now. Each is looked at once."""

    def __init__(self) -> None:
        self._line = cache(_line)

    def are_current(self, notes: Iterable[str], specs: Iterable[Spec]) -> bool:
        if not (lines := [text for text in notes if text.startswith(MARK)]):
            return True
        homes = {str(Path(spec.path).parent) for spec in specs}
        return all(
            any(self._line(line.split(" ", 2)[2], h) == line for h in homes) for line in lines
        )


def _line(name: str, home: str) -> str:
    kind, _, what = name.partition(" ")
    state = "absent"
    if kind == "package":
        state = _version(what, tuple(sys.path))
    else:
        with suppress(ConfigError, OSError):
            path = Path(home if kind == "beside" else "", what).absolute()
            found = os.stat(path)  # noqa: PTH116
            state = _hash(path, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    return f"{MARK}{state} {name}"


@cache
def _hash(path: Path, *_: int) -> str:
    return edits.file_hash(path)[:16]


@cache
def _version(package: str, _: tuple[str, ...]) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("scikit-learn" if package == "sklearn" else package)
    names = sorted(set(metadata.packages_distributions().get(package, [])))
    return "+".join(map(metadata.version, names)) or "absent"
