"""One run of an experiment in a results folder."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from mlexp.core.trial import Record
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store
from mlexp.errors import MlexpWarning, note
from mlexp.results.folder import check_destination, write_results
from mlexp.results.manifest import build_manifest
from mlexp.results.predictions import prediction_tables
from mlexp.results.tables import derive_tables
from mlexp.runner.dispatch import Dispatcher
from mlexp.runner.failures import FailureLog
from mlexp.terminal import say

NOTES_PER_METHOD = 10


class Runner:
    """A plan, and the records that the folder's store holds for it. Making one writes nothing."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        check_destination(folder)
        self.plan, self.folder, self.store = plan, folder, Store(folder)
        self.records = self.store.recall(plan.trials)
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
        self._failures = FailureLog(folder)

    def complete(self, workers: int | None = None, scheduler: str | None = None) -> None:
        """Fit the trials that are not stored, and compute the metrics that are not."""
        self.store.create()
        self.store.set_damaged_aside()
        self._explain_refits()
        dispatcher = Dispatcher(self.plan, self.records, self.store, self._failures, workers)
        if self.to_measure:
            dispatcher.measure(self.to_measure)
        if self.to_fit:
            dispatcher.fit(self.to_fit, scheduler)
        n_trials = len(self.plan.trials)
        failed = {key for key, record in self.records.items() if record.error is not None}
        n_fitted, n_measured = (len(set(keys) - failed) for keys in (self.to_fit, self.to_measure))
        counts = f"{n_trials - n_fitted - len(failed):,} stored, {n_fitted:,} fitted"
        counts += f", {len(failed):,} failed" if failed else ""
        measured = f" Measured {n_measured:,} from stored scores." if n_measured else ""
        say(f"{_trials(n_trials)}: {counts}.{measured}")

    def _explain_refits(self) -> None:
        again = [self.plan.trials[key] for key in self.to_fit if key in self.records]
        needs = {m.name: None for t in again for m in self.plan.lacking(t, self.records[t.key])}
        if again:
            say(
                f"Refitting {_trials(len(again))} for {', '.join(needs) or 'the predictions'}: "
                "the store has no scores for them. `score_budget` sets how many it keeps."
            )

    def write(self, earlier_notes: Sequence[str] = ()) -> None:
        """Write the tables and the manifest, once the study is complete."""
        with gathered_notes() as notes:
            self._repeat_notes()
            tables = derive_tables(self.plan, self.records)
        listing: list[dict[str, str]] = []
        if self.plan.experiment.predictions:
            predictions, listing = prediction_tables(self.plan, self.records, self.store)
            tables.update(predictions)
        elif (self.folder / "predictions").exists():
            note(f"{self.folder / 'predictions'} is from an earlier run, and is left as it was.")
        failures = self._failures.rows(self.plan)
        manifest = build_manifest(self.plan, [*dict.fromkeys([*earlier_notes, *notes])], failures)
        manifest["predictions"] = listing
        manifest["cpu_seconds"] = sum(
            r.fit_seconds + r.predict_seconds for r in self.records.values()
        )
        manifest["scores"] = {
            "bytes": self.store.score_bytes(),
            "budget": self.plan.experiment.score_budget,
            "kept": sum(record.scores_at is not None for record in self.records.values()),
            "trials": len(self.records),
        }
        write_results(self.folder, tables, manifest)

    def _repeat_notes(self) -> None:
        """Repeat the warnings of the fits, stored ones too."""
        experiment = self.plan.experiment
        used = {*experiment.metrics, *[experiment.tune.metric] * ("inner-cv" in experiment.picks)}
        ranks = any(experiment.definitions[metric].uses_scores for metric in used)
        for grid in self.plan.grids:
            place = f"{grid.heading} on {grid.dataset}"
            keys = (*grid.outer_trials, *grid.inner_trials)
            texts = list(dict.fromkeys(text for key in keys for text in self.records[key].notes))
            for text in texts[:NOTES_PER_METHOD]:
                note(f"{place}: {text}")
            if len(texts) > NOTES_PER_METHOD:
                note(f"{place}: {len(texts) - NOTES_PER_METHOD:,} more warnings are not shown.")
            is_said = any("0/1 decisions" in text for text in texts)
            if ranks and not is_said and _gives_only_decisions(grid.keys, self.records):
                note(
                    f"{place}: every score is 0 or 1, so the ranking metrics come from 0/1 "
                    "decisions, and mostly measure how ties are broken."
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


def _trials(count: int) -> str:
    return f"{count:,} trial{'s' * (count != 1)}"


def _gives_only_decisions(keys: Sequence[Sequence[str]], records: Mapping[str, Record]) -> bool:
    """Whether some setting does so on every split."""
    return any(
        all(records[key].only_decisions for key in setting) for setting in zip(*keys, strict=True)
    )
