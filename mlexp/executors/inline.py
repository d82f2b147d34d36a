"""Runs jobs in this process. A crash ends the run, and there is no time limit."""

from collections.abc import Mapping, Sequence

from threadpoolctl import threadpool_limits

from mlexp.core.dataset import Dataset
from mlexp.core.trial import Job
from mlexp.engine.evaluate import evaluate
from mlexp.executors.job_queue import Deliver


def execute(jobs: Sequence[Job], datasets: Mapping[str, Dataset], deliver: Deliver) -> None:
    with threadpool_limits(1):
        for job in jobs:
            for record in evaluate(job, datasets[job.dataset]):
                deliver([record])
