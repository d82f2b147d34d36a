"""Reads the users' modules in pickles of 0.2.0, which call this function by its path."""

from mlexp.core.spec import Spec
from mlexp.user_code.loader import unpickle_name


def restore_module(
    name: str, use: str, version: str, source: str, path: str, helpers: dict[str, str]
) -> str:
    spec = Spec(use, version=version, source=source, path=path, helpers=helpers)
    return unpickle_name(spec, name)
