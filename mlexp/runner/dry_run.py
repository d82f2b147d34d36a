"""What a run would do: which trials are stored, new and out of date, and why."""

from collections import Counter

from tabulate import tabulate

from mlexp.core.collector import no_collection
from mlexp.errors import counted
from mlexp.results.folder import name_columns
from mlexp.runner.reasons import Reasons
from mlexp.runner.run import Runner
from mlexp.runner.time_estimate import TimeEstimate

STATES = ("stored", "new", "out of date")


@no_collection()
def describe_run(runner: Runner, workers: int | None = None) -> str:
    """A table with a row for each method on each dataset, and the totals."""
    plan, to_fit = runner.plan, set(runner.to_fit)
    jobs = plan.jobs(plan.trials[key] for key in runner.to_fit)
    changes, time = Reasons(plan, jobs), TimeEstimate(plan.datasets)
    for job, trials in runner.store.history() if jobs else ():
        changes.add(job, trials)
        time.add(job, trials)
    reasons = changes.by_key()

    def state(key: str) -> str:
        return "stored" if key not in to_fit else "out of date" if key in reasons else "new"

    rows = []
    for grid in plan.grids:
        keys = dict.fromkeys([*grid.outer_trials, *grid.inner_trials])
        counts = Counter(map(state, keys))
        why = dict.fromkeys(reasons[key] for key in keys if key in reasons)
        cells = [f"{counts[name]:,}" for name in STATES]
        rows.append([*grid.names.values(), *cells, "; ".join(why)])
    names = name_columns(plan.experiment)
    table = tabulate(
        rows,
        [*names, *STATES, "why" if reasons else ""],
        disable_numparse=True,
        colalign=[*["left"] * len(names), "right", "right", "right", "left"],
    )
    totals, n_trials = Counter(map(state, plan.trials)), len(plan.trials)
    by_state = ", ".join(f"{totals[name]:,} {name}" for name in STATES)
    lines = [table, "", f"{counted(n_trials, 'trial')} in {runner.folder}: {by_state}."]
    if runner.to_fit:
        lines.append(time.describe(jobs, workers))
    if runner.to_measure:
        lines.append(
            f"{len(runner.to_measure):,} of the stored will be measured from their scores."
        )
    for path in dict.fromkeys(runner.store.damaged):
        lines.append(f"{path} is damaged, so its trials do not count as stored.")
    return "\n".join(lines)
