"""From a job to its records."""

from array import array
from collections.abc import Iterator
from contextlib import suppress

from mlexp.core.dataset import Dataset
from mlexp.core.spec import every_step
from mlexp.core.trial import METRIC_COLUMNS, Job, Record
from mlexp.errors import MlexpError
from mlexp.metrics import measure
from mlexp.steps.build import target_of
from mlexp.steps.shared_fits import fit_and_score


def import_steps(job: Job) -> None:
    """Load the code that a job names. What cannot be loaded is left for its fit to report."""
    for spec in {s.use: s for trial in job.trials for s in every_step(trial.chain)}.values():
        with suppress(MlexpError):
            target_of(spec)


def evaluate(job: Job, dataset: Dataset) -> Iterator[Record]:
    """A record for each trial as soon as it is done, so that no scores pile up."""
    truth = dataset.Y[job.split.test]
    chains = [trial.chain for trial in job.trials]
    for outcome in fit_and_score(chains, dataset, job.split, job.seed):
        trial, scores = job.trials[outcome.position], outcome.scores
        if scores is None:
            yield Record(
                trial.key, notes=outcome.notes, error=outcome.error, traceback=outcome.traceback
            )
            continue
        measured = measure(truth, scores)
        yield Record(
            trial.key,
            figures=array(
                "d", (measured[convention][metric] for convention, metric in METRIC_COLUMNS)
            ),
            selected=None if outcome.selected is None else " ".join(map(str, outcome.selected)),
            fit_seconds=outcome.fit_seconds,
            predict_seconds=outcome.predict_seconds,
            notes=outcome.notes,
            only_decisions=bool(((scores == 0) | (scores == 1)).all()),
            scores=scores.astype("<f8").tobytes() if trial.keeps_scores else None,
        )
