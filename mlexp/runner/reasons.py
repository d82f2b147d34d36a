"""Why trials are out of date: what differs from their nearest earlier versions in the store."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from mlexp.core.trial import Job
from mlexp.engine.keys import chain_parts
from mlexp.engine.plan import Plan
from mlexp.engine.store import Stored

NO_SCORES = "its scores are not stored"


class _Wanted(NamedTuple):
    key: str
    job_parts: int
    chain_parts: int


class Reasons:
    """Many trials have the same parts, so each set of parts gets a number, and is compared once."""

    def __init__(self, plan: Plan, jobs: Iterable[Job]) -> None:
        self._parts: list[Mapping[str, Any]] = []
        self._numbers: dict[Hashable, int] = {}
        self._changes = cache(self._compare)
        self._nearest: dict[str, tuple[str, ...]] = {}
        self._wanted: dict[tuple[str, str], dict[Hashable, list[_Wanted]]] = {}
        number_of = cache(lambda chain: self._number(chain_parts(chain)))
        for job in jobs:
            job_parts = self._number(plan.job_origin(job)["parts"])
            here = self._wanted.setdefault((job.dataset, job.split_name), {})
            for trial in job.trials:
                wanted = _Wanted(trial.key, job_parts, number_of(trial.chain))
                # An earlier version had the same names, or the same steps under another heading.
                here.setdefault((trial.heading, trial.setting), []).append(wanted)
                here.setdefault(wanted.chain_parts, []).append(wanted)

    def add(self, job: Mapping[str, Any], trials: Iterable[Stored]) -> None:
        """Compare with a stored job."""
        here, nearest = self._wanted.get((job["dataset"], job["split"]), {}), self._nearest
        old_job = self._number(job["parts"])
        for old_key, origin, _, _ in trials if here else ():
            old_chain, names = self._number(origin["parts"]), (origin["method"], origin["setting"])
            for key, new_job, new_chain in {*here.get(names, ()), *here.get(old_chain, ())}:
                same = origin["parts"]["the steps"] == self._parts[new_chain]["the steps"]
                changes = self._changes(old_job, new_job, same)
                changes += self._changes(old_chain, new_chain, same)
                if old_key == key:
                    nearest[key] = ()
                elif key not in nearest or len(changes) < len(nearest[key]):
                    nearest[key] = changes or ("the method",)

    def by_key(self) -> dict[str, str]:
        """For the trials that have an earlier version."""
        return {
            key: f"{' and '.join(changes)} changed" if changes else NO_SCORES
            for key, changes in self._nearest.items()
        }

    def _number(self, parts: Mapping[str, Any]) -> int:
        number = self._numbers.setdefault(tuple(parts.items()), len(self._parts))
        if number == len(self._parts):
            self._parts.append(parts)
        return number

    def _compare(self, old: int, new: int, has_same_steps: bool) -> tuple[str, ...]:
        before, after = self._parts[old], self._parts[new]
        # If the steps differ, compare only their common parameters.
        names = {**before, **after} if has_same_steps else [n for n in after if n in before]
        return tuple(name for name in names if before.get(name) != after.get(name))
