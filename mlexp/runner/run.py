"""One run of an experiment in a results folder."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from mlexp.core.metrics import METRICS
from mlexp.core.trial import Record
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store
from mlexp.errors import MlexpWarning, note
from mlexp.results.folder import check_destination, write_results
from mlexp.results.manifest import build_manifest
from mlexp.results.predictions import prediction_tables
from mlexp.results.tables import derive_tables
from mlexp.runner.dispatch import fit
from mlexp.runner.failures import FailureLog
from mlexp.terminal import say

NOTES_PER_METHOD = 10


class Runner:
    """A plan, and the records that the folder's store holds for it. Making one writes nothing."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        check_destination(folder)
        self.plan, self.folder, self.store = plan, folder, Store(folder)
        self.records: dict[str, Record] = {}
        self._failures = FailureLog(folder)
        self._recall()

    def complete(self, workers: int | None = None, scheduler: str | None = None) -> None:
        """Fit the trials that are not stored."""
        self.store.create()
        self.store.set_damaged_aside()
        n_trials, n_stored = len(self.plan.trials), len(self.records)
        if n_stored < n_trials:
            fitted = fit(self.plan, self.records, self.store, self._failures, workers, scheduler)
            self.records.update(fitted)
        n_failed = sum(record.error is not None for record in self.records.values())
        counts = f"{n_stored:,} stored, {n_trials - n_stored - n_failed:,} fitted"
        failed = f", {n_failed:,} failed" if n_failed else ""
        say(f"{n_trials:,} trial{'s' * (n_trials != 1)}: {counts}{failed}.")

    def write(self, earlier_notes: Sequence[str] = ()) -> None:
        """Write the tables and the manifest, once the study is complete."""
        with gathered_notes() as notes:
            self._repeat_notes()
            tables = derive_tables(self.plan, self.records)
        if self.plan.experiment.predictions:
            tables.update(prediction_tables(self.plan, self.records, self.store))
        elif (self.folder / "predictions").exists():
            note(f"{self.folder / 'predictions'} is from an earlier run, and is left as it was.")
        failures = self._failures.rows(self.plan, self.records)
        manifest = build_manifest(self.plan, [*dict.fromkeys([*earlier_notes, *notes])], failures)
        write_results(self.folder, tables, manifest)

    def _recall(self) -> None:
        for record, *_ in self.store.read():
            trial = self.plan.trials.get(record.key)
            if trial is None or record.key in self.records:
                continue
            if not trial.keeps_scores or self.store.has_scores(record):
                self.records[record.key] = record

    def _repeat_notes(self) -> None:
        """Say what the fits had to say, whether they ran today or earlier."""
        experiment = self.plan.experiment
        used = {*experiment.metrics, *[experiment.tune.metric] * ("inner-cv" in experiment.picks)}
        ranks = any(METRICS[metric].uses_scores for metric in used)
        for grid in self.plan.grids:
            place = f"{grid.heading} on {grid.dataset}"
            texts = list(
                dict.fromkeys(
                    text
                    for rows in (grid.keys, grid.baseline_keys, *grid.inner_keys)
                    for row in rows
                    for key in row
                    for text in self.records[key].notes
                )
            )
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


def _gives_only_decisions(keys: Sequence[Sequence[str]], records: Mapping[str, Record]) -> bool:
    """Whether some setting does so on every split."""
    return any(
        all(records[key].only_decisions for key in setting) for setting in zip(*keys, strict=True)
    )
