"""Finds the built-in methods. A method is a class whose `name` is the name of its file."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from mlexp.errors import plain
from mlexp.methods.base import Method

FAMILIES = ("classifiers", "selectors", "projections", "preprocessing")


def find(name: str) -> type[Method] | None:
    """The method of that name or alias, in any case and punctuation."""
    wanted = plain(name)
    # The file's name comes first, so that a run imports only the methods that it uses.
    if wanted in _modules() and (method := _method_in(_modules()[wanted])):
        return method
    return next((m for m in builtins().values() if wanted in map(plain, m.aliases)), None)


def builtin(name: str) -> type[Method]:
    """A method that is known to exist."""
    method = find(name)
    assert method is not None
    return method


def builtins() -> dict[str, type[Method]]:
    """Every method by name, family by family."""
    methods = (_method_in(module) for module in _modules().values())
    return {method.name: method for method in methods if method}


@cache
def _modules() -> dict[str, str]:
    packages = (import_module(f"mlexp.methods.{family}") for family in FAMILIES)
    return {
        plain(module.name): f"{package.__name__}.{module.name}"
        for package in packages
        for module in iter_modules(package.__path__)
    }


@cache
def _method_in(module: str) -> type[Method] | None:
    name = module.rpartition(".")[2]
    for member in vars(import_module(module)).values():
        is_method = isinstance(member, type) and issubclass(member, Method)
        if is_method and vars(member).get("name") == name:
            return member
    return None
