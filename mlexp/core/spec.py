"""A method as plain data."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True, eq=False)
class Spec:
    """One step with one value for each parameter."""

    use: str
    """A built-in's name, `package.module:name`, or `file.py:name` as the config has it."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """JSON data in canonical form, a Spec, or a list of Specs. A built-in's defaults are filled in,
    except `random_state`, which is derived from the config's seed unless it stands here."""
    fit_on: Literal["train", "all"] = "train"
    version: str = ""
    """Changes whenever the step's code could give other results."""
    source: str | None = None
    """The text of the user's file, so that a worker needs no disk. `version` covers it."""
    path: str = ""
    """Where the user's file was read from, for tracebacks and `__file__`."""
    helpers: Mapping[str, str] = field(default_factory=dict)
    """The text of the files beside it that it imports, by module name. `version` covers them."""
    role: str = ""
    """What a step that is not built in serves as, since one class may classify and transform."""
    omitted_defaults: Mapping[str, Any] = field(default_factory=dict)
    """Parameters that stay out of the key while they have these values."""

    @property
    def keyed_params(self) -> dict[str, Any]:
        omitted = self.omitted_defaults
        return {k: v for k, v in self.params.items() if k not in omitted or v != omitted[k]}

    @property
    def members(self) -> list["Spec"]:
        """The steps in its parameters that are lists: an ensemble's members, or a chain's steps."""
        return [step for value in self.params.values() if are_steps(value) for step in value]

    @property
    def inner_steps(self) -> list["Spec"]:
        return [value for value in self.params.values() if isinstance(value, Spec)] + self.members

    def as_data(self) -> dict[str, Any]:
        """Everything that can change a result, and nothing else."""
        return {
            "use": self.use if self.source is None else ":" + self.use.rpartition(":")[2],
            "params": converted(self.keyed_params, Spec.as_data),
            "fit_on": self.fit_on,
            "version": self.version,
            **({"role": self.role} if self.role else {}),
        }

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.as_data(), sort_keys=True).encode()).hexdigest()


Chain: TypeAlias = tuple[Spec, ...]
"""Steps in order; the last is a classifier."""
CHAIN = "chain"
"""The `use` of a chain that is a member or a base. Its one parameter is `steps`."""


def are_steps(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Spec)


def converted(params: Mapping[str, Any], convert: Callable[[Spec], Any]) -> dict[str, Any]:
    """Parameters, with each step among them converted."""
    values = dict(params)
    for name, value in params.items():
        if isinstance(value, Spec):
            values[name] = convert(value)
        elif are_steps(value):
            values[name] = list(map(convert, value))
    return values


def every_step(specs: Iterable[Spec]) -> Iterator[Spec]:
    """These steps, and those nested in their parameters."""
    for spec in specs:
        yield spec
        yield from every_step(spec.inner_steps)
