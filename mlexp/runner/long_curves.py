"""Divides a curve among workers that would otherwise wait for it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from mlexp.core.spec import Spec
from mlexp.core.trial import Job, Trial
from mlexp.steps.build import describe
from mlexp.steps.groups import shared_steps

LEAST_POINTS_PER_PIECE = 2


def long_curves(jobs: Sequence[Job], workers: int) -> dict[Job, int]:
    """The curves with more than one worker's share of the trials, and their numbers of pieces."""
    share = sum(len(job.trials) for job in jobs) / workers
    curves = {}
    for job in jobs:
        if len(job.trials) > share and _is_divisible(job):
            most = len(_points(job)) // LEAST_POINTS_PER_PIECE
            if (n_pieces := min(math.ceil(len(job.trials) / share), most)) > 1:
                curves[job] = n_pieces
    return curves


def starts_with_selector(job: Job) -> bool:
    return all(describe(spec)["role"] == "selector" for spec in _points(job))


def in_pieces(job: Job, n_pieces: int) -> list[Job]:
    """The points are dealt out in turn, since their cost grows along the curve."""
    points = list(_points(job).values())
    return [
        replace(job, trials=tuple(trial for point in points[i::n_pieces] for trial in point))
        for i in range(min(n_pieces, len(points)))
    ]


def _is_divisible(job: Job) -> bool:
    """Each piece fits a projection again, which a user's own might not expect."""
    is_projection = (":" not in s.use and describe(s)["role"] == "projection" for s in _points(job))
    return starts_with_selector(job) or all(is_projection)


def _points(job: Job) -> dict[Spec, list[Trial]]:
    """The trials by the setting of their first costly step."""
    points: dict[str, tuple[Spec, list[Trial]]] = {}
    for trial in job.trials:
        spec = trial.chain[shared_steps(trial.chain) - 1]
        points.setdefault(spec.digest, (spec, []))[1].append(trial)
    return dict(points.values())
