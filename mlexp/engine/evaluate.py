"""From a job to its records."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mlexp.core import cores
from mlexp.core.arrays import FloatArray
from mlexp.core.dataset import Dataset
from mlexp.core.spec import every_step
from mlexp.core.trial import Job, Record
from mlexp.damage import damaged
from mlexp.engine.measuring import measure_all
from mlexp.engine.packing import pack, unpack
from mlexp.errors import MlexpError
from mlexp.metrics.evaluation import Evaluation, Training
from mlexp.steps.build import target_of
from mlexp.steps.handover import including
from mlexp.steps.shared_fits import fit_and_score


def import_steps(job: Job) -> None:
    """Load the code that a job names. What cannot be loaded is left for its fit to report."""
    specs = {s.use: s for trial in job.trials for s in every_step(trial.code)}
    for spec in specs.values():
        with suppress(MlexpError):
            target_of(spec)


def evaluate(job: Job, dataset: Dataset) -> Iterator[Record]:
    """A record for each trial as soon as it is done, so that no scores pile up."""
    with cores.using(job.threads):
        yield from _records(job, dataset)


def _records(job: Job, whole: Dataset) -> Iterator[Record]:
    dataset = whole.as_seen()
    if job.damage is not None:
        dataset = damaged(dataset, job.damage, job.seed)
    judged = dataset if job.trials[0].is_inner else whole
    case_of = partial(
        Evaluation,
        judged.Y[job.split.test],
        known=None if judged.known is None else judged.known[job.split.test],
        training=Training.of(judged.Y[job.split.train]),
        parents=dataset.links,
    )
    for trial in job.trials:
        if trial.stored_scores is not None:
            case = case_of(unpack(trial.stored_scores))
            figures, failures, notes = measure_all(
                case, trial.metrics, job.convention, routine=False
            )
            yield Record(trial.key, figures, metric_notes=notes, metric_failures=failures)
    to_fit = [trial for trial in job.trials if trial.stored_scores is None]
    if not to_fit:
        return
    outcomes = fit_and_score(
        [trial.chain for trial in to_fit],
        dataset,
        job.split,
        job.seed,
        [trial.heading for trial in to_fit],
        [trial.selection for trial in to_fit],
        only_selects=job.only_selects,
    )
    for outcome in outcomes:
        trial, prediction = to_fit[outcome.position], outcome.prediction
        if outcome.selection:
            yield Record(trial.key, selection=outcome.selection)
            continue
        if trial.selection:
            outcome = including(trial.selection, outcome)
        record = Record(trial.key, notes=outcome.notes)
        if prediction is None:
            yield replace(record, error=outcome.error, traceback=outcome.traceback)
            continue
        case = case_of(prediction)
        figures, failures, notes = measure_all(case, trial.metrics, job.convention, routine=True)
        yield Record(
            trial.key,
            figures,
            selected=None if outcome.selected is None else " ".join(map(str, outcome.selected)),
            fit_seconds=outcome.fit_seconds,
            predict_seconds=outcome.predict_seconds,
            costs=outcome.costs,
            notes=outcome.notes,
            metric_notes=notes,
            only_decisions=not case.is_cut and _are_only_decisions(prediction.scores),
            mostly_tied=not case.is_cut and _are_mostly_tied(prediction.scores),
            objectives=() if trial.is_inner else outcome.objectives,
            scores=pack(prediction) if trial.keeps_scores else None,
            metric_failures=failures,
        )


def _are_only_decisions(scores: FloatArray) -> bool:
    # The first row nearly always settles it.
    return all(((part == 0) | (part == 1)).all() for part in (scores[0], scores))


def _are_mostly_tied(scores: FloatArray) -> bool:
    if scores.shape[1] < 2 or (scores[:, 0] == scores[:, -1]).mean() <= 0.5:
        return False
    return bool((scores == scores[:, :1]).all(axis=1).mean() > 0.5)
