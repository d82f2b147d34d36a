"""Finds the built-in methods. A method is a class whose `name` is the name of its file."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from mlexp.errors import plain
from mlexp.methods.base import Method

FAMILIES = ("classifiers", "selectors", "projections", "preprocessing", "resamplers")
ALIASES = {"iblr_ml": "iblr", "j48": "c45", "mdmr": "d2f", "random_forest": "forest", "smo": "svm"}
"""Here and not on the classes, so that finding one imports no other method."""


def find(name: str) -> type[Method] | None:
    """The method of that name or alias, in any case and punctuation. No other is imported."""
    module = _modules().get(plain(name))
    return _method_in(module) if module else None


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
    """By the plain form of each name and alias."""
    packages = (import_module(f"mlexp.methods.{family}") for family in FAMILIES)
    modules = {
        plain(module.name): f"{package.__name__}.{module.name}"
        for package in packages
        for module in iter_modules(package.__path__)
    }
    return modules | {plain(alias): modules[plain(name)] for alias, name in ALIASES.items()}


@cache
def _method_in(module: str) -> type[Method] | None:
    name = module.rpartition(".")[2]
    for member in vars(import_module(module)).values():
        is_method = isinstance(member, type) and issubclass(member, Method)
        if is_method and vars(member).get("name") == name:
            return member
    return None
