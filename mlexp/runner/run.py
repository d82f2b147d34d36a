"""One run of an experiment in a results folder."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from mlexp.core.trial import Record
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store
from mlexp.errors import MlexpWarning, counted, note
from mlexp.results.folder import check_destination, write_results
from mlexp.results.manifest import describe_plan
from mlexp.results.predictions import Predictions
from mlexp.results.tables import derive_tables
from mlexp.runner.dispatch import Dispatcher
from mlexp.runner.failures import FailureLog
from mlexp.terminal import say
from mlexp.user_code.inputs import MARK

NOTES_PER_METHOD = 10


class Runner:
    """A plan, and the records that the folder's store holds for it. Making one writes nothing."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        check_destination(folder)
        self.plan, self.folder, self.store = plan, folder, Store(folder)
        self.records = plan.recall(self.store)
        self.to_fit: list[str] = []
        self.to_measure: list[str] = []
        """Stored trials that lack a metric, but have the scores to compute it from."""
        for key, trial in plan.trials.items():
            record = self.records.get(key)
            is_lacking = record is None or bool(plan.lacking(trial, record))
            if not is_lacking and not trial.needs_scores:
                continue
            if record is None or not self.store.has_scores(record):
                self.to_fit.append(key)
            elif is_lacking:
                self.to_measure.append(key)
        self._failures = FailureLog(folder, plan)

    def complete(
        self, workers: int | None = None, scheduler: str | None = None, *, frees_scores: bool = True
    ) -> None:
        """Fit the trials that are not stored, and compute the metrics that are not.

        A plan that is not the folder's whole study must not free scores, as the study needs them.
        """
        self.store.create()
        self.store.set_damaged_aside()
        self._explain_refits()
        dispatcher = Dispatcher(self.plan, self.records, self.store, self._failures, workers)
        if self.to_measure:
            dispatcher.measure(self.to_measure)
        if self.to_fit:
            dispatcher.fit(self.to_fit, scheduler, frees_scores)
        n_trials = len(self.plan.trials)
        failed = {key for key, record in self.records.items() if record.error is not None}
        n_fitted, n_measured = (len(set(keys) - failed) for keys in (self.to_fit, self.to_measure))
        counts = f"{n_trials - n_fitted - len(failed):,} stored, {n_fitted:,} fitted"
        counts += f", {len(failed):,} failed" if failed else ""
        measured = f" Measured {n_measured:,} from stored scores." if n_measured else ""
        say(f"{counted(n_trials, 'trial')}: {counts}.{measured}")

    def _explain_refits(self) -> None:
        again = [self.plan.trials[key] for key in self.to_fit if key in self.records]
        needs = {m.name: None for t in again for m in self.plan.lacking(t, self.records[t.key])}
        if again:
            purpose = ", ".join(needs) or "the predictions"
            say(
                f"Refitting {counted(len(again), 'trial')} for {purpose}: "
                "the store has no scores for them. `score_budget` sets how many it keeps."
            )

    def write(self, earlier_notes: Sequence[str] = ()) -> None:
        """Write the tables and the manifest, once the study is complete."""
        plan, records = self.plan, self.records
        predictions = Predictions(plan, records, self.store)
        listing: list[dict[str, str]] = []
        with gathered_notes() as notes:
            self._repeat_notes()
            tables, finalists, partial_settings = derive_tables(plan, records)
            tables["per_label.csv"] = predictions.per_label(finalists)
            if plan.experiment.predictions:
                files, listing = predictions.of_every_trial()
                tables |= files
        manifest = describe_plan(plan, partial_settings) | {
            "predictions": listing,
            "errors": predictions.diagnoses(finalists),
            "notes": [*dict.fromkeys([*earlier_notes, *notes])],
            "failures": self._failures.rows(),
            "cpu_seconds": math.fsum(r.fit_seconds + r.predict_seconds for r in records.values()),
            "scores": {
                "bytes": self.store.score_bytes(),
                "budget": plan.experiment.score_budget,
                "kept": sum(record.scores_at is not None for record in records.values()),
                "trials": len(records),
            },
        }
        write_results(self.folder, tables, manifest)

    def _repeat_notes(self) -> None:
        """Repeat the warnings of the fits, stored ones too."""
        experiment = self.plan.experiment
        used = {*experiment.metrics, *[experiment.tune.metric] * experiment.applies("inner-cv")}
        ranks = any(experiment.definitions[metric].uses_scores for metric in used)
        columns = {self.plan.columns[metric] for metric in used}
        for grid in self.plan.grids:
            place = f"{grid.heading} on {grid.dataset}"
            keys = (*grid.outer_trials, *grid.inner_trials)
            records = [self.records[key] for key in keys]
            texts = [text for record in records for text in record.notes]
            texts += [text for r in records for column, text in r.metric_notes if column in columns]
            texts = [text for text in dict.fromkeys(texts) if not text.startswith(MARK)]
            for text in texts[:NOTES_PER_METHOD]:
                note(f"{place}: {text}")
            if len(texts) > NOTES_PER_METHOD:
                note(f"{place}: {len(texts) - NOTES_PER_METHOD:,} more warnings are not shown.")
            is_tied = any(self.records[key].mostly_tied for row in grid.keys for key in row)
            if is_tied and experiment.convention != "fair":
                note(
                    f"{place}: on some splits, most test rows have one score for all their labels. "
                    "The order of the label columns then decides the ranking metrics."
                )
            is_said = any("0/1 decisions" in text for text in texts)
            if ranks and not is_said and _gives_only_decisions(grid.keys, self.records):
                note(
                    f"{place}: every score is 0 or 1, so the ranking metrics come from 0/1 "
                    "decisions, and mostly count ties."
                )


@contextmanager
def gathered_notes() -> Iterator[list[str]]:
    """Yield a list that, after the block, holds its notes. The user still gets each one."""
    notes: list[str] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", MlexpWarning)
            yield notes
    finally:
        for text, warning in {str(w.message): w for w in caught}.items():
            if issubclass(warning.category, MlexpWarning):
                notes.append(text)
            warnings.warn_explicit(text, warning.category, warning.filename, warning.lineno)


def _gives_only_decisions(keys: Sequence[Sequence[str]], records: Mapping[str, Record]) -> bool:
    """Whether some setting does so on every split."""
    return any(
        all(records[key].only_decisions for key in setting) for setting in zip(*keys, strict=True)
    )
