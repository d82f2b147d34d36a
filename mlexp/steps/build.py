"""From a method as plain data to an estimator."""

import hashlib
import inspect
from collections import Counter
from copy import deepcopy
from dataclasses import asdict
from typing import Any

from mlexp.core.spec import CHAIN, Spec, are_steps, converted
from mlexp.errors import ConfigError
from mlexp.methods import registry
from mlexp.methods.base import Method
from mlexp.methods.external import imported
from mlexp.methods.external.calling import named_parameters
from mlexp.methods.external.foreign import ForeignClassifier
from mlexp.methods.external.function import FunctionSelector
from mlexp.methods.external.resampling import ForeignResampler
from mlexp.methods.external.transformers import ForeignSelector, ForeignTransformer
from mlexp.methods.families.chained import Chained
from mlexp.user_code import lookup

FILL = "fill_missing"
"""A key of any outside step, unless its code has a parameter of that name."""


def build_step(spec: Spec, seed: int, split_name: str) -> Method:
    """An unfitted step. Its seed depends on no parameter, so that a sweep can share one fit."""
    return _step(spec, _outermost(spec, seed, split_name), is_base=False)


def seed_of(spec: Spec, seed: int, split_name: str) -> int:
    """For the global generators, during a step's work."""
    while _is_threshold(spec):
        spec = spec.params["base"]
    return _seed(spec, _scope(spec, _outermost(spec, seed, split_name)))


def target_of(spec: Spec) -> Any:
    """The class or function that a step names."""
    if ":" in spec.use:
        return lookup.find(spec)
    if spec.use == CHAIN:
        return Chained
    if method := imported.IMPORTED.get(spec.use) or registry.find(spec.use):
        return method
    raise ConfigError(f"There is no method {spec.use!r}. See `mlexp methods`.")


def method_of(spec: Spec) -> type[Method] | None:
    """The class of a step that follows mlexp's own conventions; None for a foreign one."""
    return None if spec.role else target_of(spec)


def path_parameter(spec: Spec) -> str | None:
    """The parameter of which one fit serves many values."""
    if method := method_of(spec):
        return method.path_parameter
    return "n_features" if spec.role == "function" else None


def describe(spec: Spec) -> dict[str, Any]:
    """A step as the manifest records it."""
    method = method_of(spec)
    grade, citation = getattr(method, "grade", None), getattr(method, "citation", None)
    role = method.role if method else spec.role
    params = converted({k: v for k, v in spec.params.items() if not are_steps(v)}, describe)
    inner = {"base": params.pop("base")} if isinstance(spec.params.get("base"), Spec) else {}
    if spec.members:
        inner["members"] = list(map(describe, spec.members))
    return {
        "use": spec.use,
        "role": "selector" if role == "function" else role,
        "grade": grade and str(grade),
        "citation": citation and {**asdict(citation), "authors": list(citation.authors)},
        "choices": list(method.choices) if method else [],
        "fit_on": spec.fit_on,
        "version": spec.version,
        "params": params,
        **inner,
    }


def _step(spec: Spec, scope: str, is_base: bool) -> Method:
    if spec.use in imported.IMPORTED:
        return imported.build(spec)
    if spec.use == CHAIN:  # it adds nothing to the scope, so its steps are seeded as they are alone
        return Chained(steps=[_step(step, scope, is_base=False) for step in spec.members])
    outer, scope = scope, _scope(spec, scope)
    seed = _seed(spec, scope)
    if method := method_of(spec):
        inner = outer if _is_threshold(spec) else scope
        params = {name: _built(value, inner) for name, value in spec.params.items()}
        if "random_state" in method.parameters():
            params["random_state"] = seed
        return method(**params)
    shared: dict[str, Any] = {"title": spec.use, "random_state": seed}
    if FILL in spec.params and FILL not in named_parameters(target_of(spec)):
        shared[FILL] = spec.params[FILL]
    if spec.role == "function":
        params = _arguments(spec, scope)
        params.pop("random_state", None)
        size = params.pop("n_features")
        return FunctionSelector(function=target_of(spec), n_features=size, params=params, **shared)
    shared["estimator"] = outside_object(spec, scope)
    if spec.role == "classifier":
        return ForeignClassifier(jointly=not is_base, **shared)
    if spec.role == "resampler":
        return ForeignResampler(**shared)
    wrapper = ForeignSelector if spec.role == "selector" else ForeignTransformer
    return wrapper(supervised=spec.fit_on == "train", **shared)


def _built(value: Any, scope: str) -> Any:
    """A parameter's value. Members that end in the same method get different seeds."""
    if isinstance(value, Spec):
        return _step(value, scope, is_base=True)
    if not are_steps(value):
        return value
    members = []
    seen: Counter[str] = Counter()
    for member in value:
        name = _scope(member.members[-1] if member.use == CHAIN else member, scope)
        seen[name] += 1
        own = f"{scope}#{seen[name]}" if seen[name] > 1 else scope
        members.append(_step(member, own, is_base=False))
    return members


def _is_threshold(spec: Spec) -> bool:
    """Under a threshold, a base must give the scores that it gives alone."""
    is_wrapper = isinstance(spec.params.get("base"), Spec)
    return is_wrapper and getattr(method_of(spec), "family", "") == "thresholds"


def outside_object(spec: Spec, scope: str) -> Any:
    """A foreign object as it is: an instance of a class, or a function."""
    target = target_of(spec)
    if not isinstance(target, type):
        return target
    arguments = _arguments(spec, scope)
    # scikit-learn's splitters refuse a seed that they would not use.
    is_unshuffled = hasattr(target, "split") and arguments.get("shuffle") is False
    has_own_seed = any(arguments.get(name) is not None for name in ("random_seed", "seed"))
    if not (is_unshuffled or has_own_seed) and _takes_seed(target, arguments):
        arguments["random_state"] = _seed(spec, scope)
    return target(**arguments)


def _takes_seed(cls: type, arguments: dict[str, Any]) -> bool:
    """XGBoost's classifier takes it through `**kwargs`, and only its `get_params` tells."""
    if "random_state" in named_parameters(cls):
        return True
    takes_any = len(inspect.signature(cls).parameters) > len(named_parameters(cls))
    return takes_any and "random_state" in getattr(cls(**arguments), "get_params", dict)()


def _arguments(spec: Spec, scope: str) -> dict[str, Any]:
    declared = named_parameters(target_of(spec))
    arguments = {}
    for name, value in spec.params.items():
        if name == FILL and name not in declared:
            continue
        if isinstance(value, Spec):
            inner = _scope(value, scope)
            value = (
                outside_object(value, inner) if value.role else _step(value, inner, is_base=True)
            )
        elif isinstance(value, list | dict):
            # YAML has no tuples, and scikit-learn insists on some.
            wants_tuple = name in declared and isinstance(declared[name].default, tuple)
            value = tuple(value) if wants_tuple and isinstance(value, list) else deepcopy(value)
        arguments[name] = value
    return arguments


def _outermost(spec: Spec, seed: int, split_name: str) -> str:
    return f"{seed}/{'' if spec.fit_on == 'all' else split_name}"


def _scope(spec: Spec, outer: str) -> str:
    # A file's path stays out, so that moving it changes no number.
    return f"{outer}/{spec.use.rpartition(':')[2]}"


def _seed(spec: Spec, scope: str) -> int:
    if (given := spec.params.get("random_state")) is not None:
        return int(given)
    return int.from_bytes(hashlib.sha256(scope.encode()).digest()[:4]) >> 1
