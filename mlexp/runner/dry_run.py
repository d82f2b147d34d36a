"""What a run would do: which trials are stored, new and out of date, and why."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from tabulate import tabulate

from mlexp.core.trial import Trial
from mlexp.engine.keys import trial_origin
from mlexp.errors import counted
from mlexp.results.folder import name_columns
from mlexp.runner.run import Runner
from mlexp.runner.time_estimate import describe_time

STATES = ("stored", "new", "out of date")
NO_SCORES = "its scores are not stored"


def describe_run(runner: Runner, workers: int | None = None) -> str:
    """A table with a row for each method on each dataset, and the totals."""
    reasons, to_fit = _reasons(runner), set(runner.to_fit)

    def state(key: str) -> str:
        return "stored" if key not in to_fit else "out of date" if key in reasons else "new"

    rows = []
    for grid in runner.plan.grids:
        keys = dict.fromkeys([*grid.outer_trials, *grid.inner_trials])
        counts = Counter(map(state, keys))
        why = dict.fromkeys(reasons[key] for key in keys if key in reasons)
        cells = [f"{counts[name]:,}" for name in STATES]
        rows.append([*grid.names.values(), *cells, "; ".join(why)])
    names = name_columns(runner.plan.experiment)
    table = tabulate(
        rows,
        [*names, *STATES, "why" if reasons else ""],
        disable_numparse=True,
        colalign=[*["left"] * len(names), "right", "right", "right", "left"],
    )
    totals, n_trials = Counter(map(state, runner.plan.trials)), len(runner.plan.trials)
    by_state = ", ".join(f"{totals[name]:,} {name}" for name in STATES)
    lines = [table, "", f"{counted(n_trials, 'trial')} in {runner.folder}: {by_state}."]
    if runner.to_fit:
        lines.append(describe_time(runner, workers))
    if runner.to_measure:
        lines.append(
            f"{len(runner.to_measure):,} of the stored will be measured from their scores."
        )
    for path in dict.fromkeys(runner.store.damaged):
        lines.append(f"{path} is damaged, so its trials do not count as stored.")
    return "\n".join(lines)


def _reasons(runner: Runner) -> dict[str, str]:
    """For each trial to fit with earlier versions in the store, what differs from the nearest."""
    plan = runner.plan
    wanted: dict[Hashable, list[tuple[Trial, dict[str, Any]]]] = {}
    for job in plan.jobs(plan.trials[key] for key in runner.to_fit):
        job_origin = plan.job_origin(job)
        for trial in job.trials:
            origin = trial_origin(trial)
            for identity in _identities(job_origin, origin):
                wanted.setdefault(identity, []).append((trial, job_origin))
    nearest: dict[str, list[str]] = {}
    for old in runner.store.read() if wanted else ():
        before = {**old.job["parts"], **old.trial["parts"]}
        for identity in _identities(old.job, old.trial):
            for trial, job_origin in wanted.get(identity, ()):
                changes = _changes(before, {**job_origin["parts"], **trial_origin(trial)["parts"]})
                if old.record.key == trial.key:
                    nearest[trial.key] = []
                elif trial.key not in nearest or len(changes) < len(nearest[trial.key]):
                    nearest[trial.key] = changes or ["the method"]
    return {
        key: f"{' and '.join(changes)} changed" if changes else NO_SCORES
        for key, changes in nearest.items()
    }


def _identities(job: Mapping[str, Any], trial: Mapping[str, Any]) -> Iterator[Hashable]:
    """An earlier version had the same names, or the same steps under another heading."""
    yield job["dataset"], job["split"], trial["method"], trial["setting"]
    yield job["dataset"], job["split"], hash(tuple(trial["parts"].items()))


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    # If the steps differ, compare only their common parameters.
    same_steps = before["the steps"] == after["the steps"]
    names = {**before, **after} if same_steps else [name for name in after if name in before]
    return [name for name in names if before.get(name) != after.get(name)]
