"""A method as plain data."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True, eq=False)
class Spec:
    """One step with one value for each parameter."""

    use: str
    """A built-in's name, `package.module:name`, or `file.py:name` as the config has it."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """JSON data in canonical form, or a Spec. A built-in's defaults are filled in, except
    `random_state`, which is derived from the config's seed unless it stands here."""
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

    def as_data(self) -> dict[str, Any]:
        """Everything that can change a result, and nothing else."""
        return {
            "use": self.use if self.source is None else ":" + self.use.rpartition(":")[2],
            "params": {
                name: value.as_data() if isinstance(value, Spec) else value
                for name, value in self.keyed_params.items()
            },
            "fit_on": self.fit_on,
            "version": self.version,
            **({"role": self.role} if self.role else {}),
        }

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.as_data(), sort_keys=True).encode()).hexdigest()


Chain: TypeAlias = tuple[Spec, ...]
"""Steps in order; the last is a classifier."""


def every_step(specs: Iterable[Spec]) -> Iterator[Spec]:
    """These steps, and those nested in their parameters."""
    for spec in specs:
        yield spec
        yield from every_step(value for value in spec.params.values() if isinstance(value, Spec))
