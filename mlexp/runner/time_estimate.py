"""How long a run would take, judging by the stored trials of the same steps."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from joblib import cpu_count

from mlexp.core.dataset import Dataset
from mlexp.engine.keys import trial_origin
from mlexp.runner.run import Runner


class Pace(NamedTuple):
    """CPU seconds for one trial."""

    shared: float
    """Its share of a job."""
    alone: float


def describe_time(runner: Runner, workers: int | None) -> str:
    seconds, n_unknown = estimate(runner)
    if not seconds:
        return "No stored trial has the same steps, so the time cannot be estimated."
    cores = min(workers or cpu_count(), len(runner.to_fit) - n_unknown)
    text = (
        f"Judging by the stored trials, fitting takes about {_duration(sum(seconds))} of CPU time"
    )
    text += f", or {_duration(sum(seconds) / cores)} on {cores} cores." if cores > 1 else "."
    if n_unknown:
        text += f" That leaves out {n_unknown:,} of the trials, whose steps are new."
    return text


def estimate(runner: Runner) -> tuple[list[float], int]:
    """The CPU seconds of each job to fit, and how many trials are like no stored one."""
    plan, paces = runner.plan, _stored_paces(runner)
    seconds, n_unknown = [], 0
    for job in plan.jobs(plan.trials[key] for key in runner.to_fit):
        steps = (trial_origin(trial)["parts"]["the steps"] for trial in job.trials)
        known = [paces[name, job.dataset] for name in steps if (name, job.dataset) in paces]
        n_unknown += len(job.trials) - len(known)
        if known:
            # A job with few trials still pays in full for the work that they share.
            seconds.append(max(sum(p.shared for p in known), max(p.alone for p in known)))
    return seconds, n_unknown


def _stored_paces(runner: Runner) -> dict[tuple[str, str], Pace]:
    """By steps and dataset. A dataset with no such trial takes the others' pace, by its size."""
    stored: dict[str, dict[str, list[Pace]]] = defaultdict(lambda: defaultdict(list))
    for old in runner.store.read():
        share = old.record.fit_seconds + old.record.predict_seconds
        alone = sum({cost.work: cost.seconds for cost in old.record.costs}.values())
        stored[old.trial["parts"]["the steps"]][old.job["dataset"]].append(Pace(share, alone))
    sizes = {name: _size(dataset) for name, dataset in runner.plan.datasets.items()}
    paces = {}
    for steps, by_dataset in stored.items():
        means = {name: _mean(found) for name, found in by_dataset.items() if name in sizes}
        for name, size in sizes.items() if means else ():
            scaled = [Pace(*(s * size / sizes[other] for s in means[other])) for other in means]
            paces[steps, name] = means.get(name) or _mean(scaled)
    return paces


def _size(dataset: Dataset) -> int:
    """Stored values times labels: the work of a method that fits each label in turn."""
    return max(1, int(dataset.X.size) * dataset.Y.shape[1])


def _mean(paces: list[Pace]) -> Pace:
    return Pace(*map(fmean, zip(*paces, strict=True)))


def _duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"{float(f'{seconds / length:.2g}'):,g} {unit}"
    return f"{max(1, round(seconds))} s"
