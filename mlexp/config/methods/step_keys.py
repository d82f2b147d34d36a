"""The keys that mlexp adds to a step of outside code. The code's own parameters come first."""

from dataclasses import replace
from pathlib import Path

from mlexp.config.located_values import Node, key_form
from mlexp.config.methods.step_lookup import Target
from mlexp.config.methods.watch import WATCH, with_watched
from mlexp.methods.external.imported import REQUIRED
from mlexp.methods.external.supplied import FACTS
from mlexp.methods.parameters import Flag
from mlexp.steps.build import FILL
from mlexp.user_code import lookup


def with_outside_keys(target: Target, given: dict[str, Node], folder: Path) -> Target:
    """Takes `watch` out of `given`, and leaves `fill_missing` there as a parameter."""
    if not (keys := outside_keys(target)):
        return target
    spec, defaults, checks = target.spec, dict(target.defaults), dict(target.checks)
    for key in [key for key in given if key not in defaults]:
        if key_form(key) == WATCH:
            spec = with_watched(spec, given.pop(key), folder)
            lookup.find(spec)  # its new version is another module, which may fail to load
        elif key_form(key) == FILL and FILL in keys and FILL not in defaults:
            given[FILL], defaults[FILL], checks[FILL] = given.pop(key), True, Flag()
    if spec.role == "function":
        defaults |= {name: None for name in FACTS if defaults.get(name) is REQUIRED}
    return replace(target, spec=spec, defaults=defaults, checks=checks)


def outside_keys(target: Target) -> list[str]:
    if ":" not in target.spec.use:
        return []
    return [WATCH] if target.spec.role in ("", "argument") else [WATCH, FILL]
