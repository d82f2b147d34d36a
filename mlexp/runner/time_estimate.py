"""How long a run would take, judging by the stored trials of the same steps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from joblib import cpu_count

from mlexp.core.dataset import Dataset
from mlexp.core.labels import is_sparse
from mlexp.core.spec import every_step
from mlexp.core.trial import Job, Record, Trial
from mlexp.engine.keys import step_names
from mlexp.engine.store import Stored
from mlexp.terminal import duration

EFFORT_COSTS = {"quick": 1, "normal": 3, "thorough": 20}
CELLS_PER_WORD = 12


class Pace(NamedTuple):
    """CPU seconds for one trial."""

    shared: float
    """Its share of a job."""
    alone: float


class TimeEstimate:
    def __init__(self, datasets: Mapping[str, Dataset]) -> None:
        self._sizes = {name: _size(dataset) for name, dataset in datasets.items()}
        self._datasets = datasets
        self._stored: dict[str, dict[str, list[Pace]]] = defaultdict(lambda: defaultdict(list))

    def add(self, job: Mapping[str, Any], trials: Iterable[Stored]) -> None:
        """Learn from a stored job."""
        for _, origin, shared, alone in trials if job["dataset"] in self._sizes else ():
            self._stored[origin["parts"]["the steps"]][job["dataset"]].append(Pace(shared, alone))

    def describe(self, jobs: Sequence[Job], workers: int | None) -> str:
        seconds, n_unknown = self.estimate(jobs)
        if not seconds and None not in (
            guesses := [self._guess(j, t) for j in jobs for t in j.trials]
        ):
            guess = duration(sum(filter(None, guesses)))
            return f"Judging by the data's size, fitting takes about {guess} of CPU time."
        if not seconds:
            return "No stored trial has the same steps, so the time cannot be estimated."
        cores = min(workers or cpu_count(), sum(len(job.trials) for job in jobs) - n_unknown)
        total = sum(seconds)
        text = f"Judging by the stored trials, fitting takes about {duration(total)} of CPU time"
        text += f", or {duration(total / cores)} on {cores} cores." if cores > 1 else "."
        if n_unknown:
            text += f" That leaves out {n_unknown:,} of the trials, whose steps are new."
        return text

    def _guess(self, job: Job, trial: Trial) -> float | None:
        """For the methods of a first study, to within a factor of about three."""
        dataset, n_rows = self._datasets[job.dataset], len(job.split.train)
        work = _size(dataset) * n_rows / dataset.Y.shape[0]
        seconds = 0.0
        for step in every_step(trial.chain):
            if step.use == "auto" and not is_sparse(dataset.Y):
                work *= CELLS_PER_WORD if dataset.texts else 1
                kernel = 1.5e-7 * min(n_rows, 5000) ** 2 + 7e-4 * n_rows
                seconds += EFFORT_COSTS[step.params["effort"]] * (1 + kernel + 1.2e-7 * work)
            elif step.use in ("calibrate", "logistic", "prior", "tfidf"):
                seconds += 0.1 + 8e-7 * work * (step.use == "logistic")
            else:
                return None
        return seconds

    def estimate(self, jobs: Iterable[Job]) -> tuple[list[float], int]:
        """The CPU seconds of each job, and how many trials are like no stored one."""
        paces, seconds, n_unknown = self._paces(), [], 0
        for job in jobs:
            steps = (step_names(trial.chain) for trial in job.trials)
            known = [paces[name, job.dataset] for name in steps if (name, job.dataset) in paces]
            n_unknown += len(job.trials) - len(known)
            if known:
                # A job with few trials still pays in full for the work that they share.
                seconds.append(max(sum(p.shared for p in known), max(p.alone for p in known)))
        return seconds, n_unknown

    def _paces(self) -> dict[tuple[str, str], Pace]:
        """By steps and dataset. One with no such trial takes the others' pace, by its size."""
        paces, sizes = {}, self._sizes
        for steps, by_dataset in self._stored.items():
            means = {name: _mean(found) for name, found in by_dataset.items()}
            for name, size in sizes.items():
                scaled = [Pace(*(s * size / sizes[other] for s in means[other])) for other in means]
                paces[steps, name] = means.get(name) or _mean(scaled)
        return paces


class TimeLeft:
    """Of a run under way. Methods differ a thousandfold, so each must first have shown its pace."""

    def __init__(self, jobs: Sequence[Job], workers: int) -> None:
        self._kind_of = {t.key: (job.dataset, t.heading) for job in jobs for t in job.trials}
        self._left, self._workers = Counter(self._kind_of.values()), min(workers, len(jobs))
        self._seconds: dict[tuple[str, str], list[float]] = defaultdict(list)

    def add(self, record: Record) -> None:
        if kind := self._kind_of.get(record.key):
            self._left[kind] -= 1
            self._seconds[kind].append(record.fit_seconds + record.predict_seconds)

    def seconds(self) -> float | None:
        if len(self._seconds) < len(self._left):
            return None
        return sum(n * fmean(self._seconds[kind]) for kind, n in self._left.items()) / self._workers


def _size(dataset: Dataset) -> int:
    """Stored values times labels: the work of a method that fits each label in turn."""
    return max(1, int(dataset.X.size) * dataset.Y.shape[1])


def _mean(paces: list[Pace]) -> Pace:
    return Pace(*map(fmean, zip(*paces, strict=True)))
