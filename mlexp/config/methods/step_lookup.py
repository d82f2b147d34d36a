"""What a step's `use` names, and which parameters it takes."""

import inspect
import math
import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from mlexp.config.located_values import exists, locate, no_such_file
from mlexp.config.methods.corrections import with_wrapper_version
from mlexp.config.methods.unknown_names import java_advice, no_such_method
from mlexp.core.spec import Spec
from mlexp.errors import ConfigError, plain
from mlexp.methods import registry
from mlexp.methods.base import Method
from mlexp.methods.external.calling import named_parameters
from mlexp.methods.external.imported import IMPORTED, REQUIRED
from mlexp.methods.parameters import Check, seed_param
from mlexp.methods.selector import Selector
from mlexp.user_code import lookup

IMPORT_PATH = re.compile(r"[^\W\d]\w*([.:][^\W\d]\w*){1,30}")


class Position(Enum):
    TRANSFORMER = auto()
    CLASSIFIER = auto()
    BASE = auto()
    ARGUMENT = auto()
    """A parameter of a foreign step, which gets the object as it is."""


@dataclass(frozen=True)
class Target:
    spec: Spec
    """The step without its parameters."""
    code: Any
    defaults: dict[str, Any] = field(default_factory=dict)
    """Every parameter's default, or `REQUIRED`."""
    checks: dict[str, Check] = field(default_factory=dict)
    takes_any: bool = False

    @property
    def is_foreign(self) -> bool:
        return bool(self.spec.role)


def find_target(use: str, position: Position, folder: Path) -> Target:
    target = _target(*resolve_code(use, folder), use, position)
    return replace(target, spec=with_wrapper_version(target.spec, target.code))


def _target(spec: Spec, found: Any, use: str, position: Position) -> Target:
    if isinstance(found, type) and issubclass(found, Method):
        declared = found.parameters()
        defaults = {name: parameter.default for name, parameter in declared.items()}
        omitted = {n: p.check.parse(p.default) for n, p in declared.items() if p.omit_default}
        spec = replace(spec, omitted_defaults=omitted)
        return Target(spec, found, defaults, {name: p.check for name, p in declared.items()})
    if isinstance(found, type):
        return _foreign(replace(spec, role=_role(found, position)), found, skip=0)
    if not callable(found):
        raise ConfigError(f"{use} is a {type(found).__name__}. Name a class or a function.")
    if position is Position.ARGUMENT:
        return Target(replace(spec, role="argument"), found)
    return _function(replace(spec, role="function"), found)


def is_data(value: Any) -> bool:
    """Whether a foreign default can be written into a spec as it is."""
    is_number = type(value) in (int, float) and math.isfinite(value)
    return is_number or value is None or type(value) in (bool, str)


def resolve_code(use: str, folder: Path) -> tuple[Spec, Any]:
    file, _, name = use.rpartition(":")
    if use.endswith(".py"):
        raise ConfigError(f"name the function or class in that file, as in '{use}:rank'.")
    if file.endswith(".py"):
        path = locate(file, folder)
        if not exists(path):
            raise ConfigError(no_such_file(path))
        spec = lookup.spec_of_file(f"{file}:{name.strip()}", path)
        return spec, lookup.find(spec)
    if not file and (method := IMPORTED.get(plain(use)) or registry.find(use)):
        return Spec(method.name, version=str(method.version)), method
    if not IMPORT_PATH.fullmatch(use):
        raise ConfigError(no_such_method(use))
    if not file:
        file, _, name = use.rpartition(".")
    if exists(folder / f"{file}.py"):
        return resolve_code(f"./{file}.py:{name}", folder)
    try:
        spec = lookup.spec_of_import(f"{file}:{name}")
    except ConfigError:
        if java_advice(use):
            raise ConfigError(no_such_method(use)) from None
        raise
    return spec, lookup.find(spec)


def _role(cls: type, position: Position) -> str:
    if position is Position.ARGUMENT:
        return "argument"
    if position is not Position.TRANSFORMER:
        return "classifier"
    if hasattr(cls, "fit_resample"):
        return "resampler"
    return "selector" if hasattr(cls, "get_support") else "transformer"


def _foreign(spec: Spec, found: Any, skip: int) -> Target:
    try:
        kinds = [parameter.kind for parameter in inspect.signature(found).parameters.values()]
        declared = list(named_parameters(found).values())[skip:]
    except (TypeError, ValueError):
        raise ConfigError(f"{spec.use} does not declare its parameters.") from None
    defaults = {p.name: REQUIRED if p.default is p.empty else p.default for p in declared}
    checks = {"random_state": seed_param().metadata["parameter"].check}
    return Target(spec, found, defaults, checks, inspect.Parameter.VAR_KEYWORD in kinds)


def _function(spec: Spec, function: Any) -> Target:
    target = _foreign(spec, function, skip=2)
    try:
        inspect.signature(function).bind_partial("X", "Y")
    except TypeError:
        raise ConfigError(
            f"{spec.use} must take the features and the labels: rank(X, Y)."
        ) from None
    size = Selector.parameters()["n_features"]
    defaults = {**target.defaults, "random_state": None}
    if defaults.get("n_features") in (None, REQUIRED):
        defaults["n_features"] = size.default
    defaults.pop("nominal", None)
    return replace(target, defaults=defaults, checks={**target.checks, "n_features": size.check})
