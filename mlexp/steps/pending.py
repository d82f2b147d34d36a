"""The chains that are still to be fitted, and which of them share their next fit."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from mlexp.core.spec import Chain, Spec
from mlexp.core.trial import Selection
from mlexp.steps.build import path_parameter
from mlexp.steps.groups import has_flat_cost, is_cheap, pathless


class Pending(NamedTuple):
    position: int
    steps: Chain
    """Those still to fit."""
    owner: str
    selection: Selection | None
    """Stands for the first costly step."""

    def advanced(self) -> "Pending":
        selection = self.selection if self.selection and is_cheap(self.steps[0]) else None
        return Pending(self.position, self.steps[1:], self.owner, selection)


def path_groups(pending: Iterable[Pending]) -> Iterator[list[Pending]]:
    """The chains whose next steps share one fit.

    Two methods share it only if they sweep the same values, as its cost depends on those.
    """
    for group in grouped(pending, lambda p: (pathless(p.steps[0]), len(p.steps) == 1)):
        by_sweep: dict[frozenset[str], list[Pending]] = {}
        is_flat = has_flat_cost(group[0].steps[0])
        for owned in grouped(group, lambda p: p.owner):
            sweep = frozenset(() if is_flat else (p.steps[0].digest for p in owned))
            by_sweep.setdefault(sweep, []).extend(owned)
        yield from by_sweep.values()


def grouped(pending: Iterable[Pending], key: Callable[[Pending], Hashable]) -> list[list[Pending]]:
    groups: dict[Hashable, list[Pending]] = {}
    for p in pending:
        groups.setdefault(key(p), []).append(p)
    return list(groups.values())


def path_value(spec: Spec) -> Any:
    return spec.params.get(path_parameter(spec) or "")


def widest(specs: Sequence[Spec]) -> Spec:
    """Of a classifier's settings, the one whose fit serves them all."""
    return max(specs, key=lambda spec: path_value(spec) or 0)
