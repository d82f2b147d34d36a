"""Decides which trials' scores are kept, so that the store stays within its disk budget."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from mlexp.core.trial import Record
from mlexp.engine.packing import largest_size
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store

BEST_COMPRESSION = 8


class ScoreBudget:
    """Room is reserved for the most useful scores first. The rest get what packing leaves over.

    Scores that `predictions: true` needs are always kept.
    """

    def __init__(
        self,
        plan: Plan,
        to_fit: Collection[str],
        records: Mapping[str, Record],
        store: Store,
        frees_scores: bool,
    ) -> None:
        budget = plan.experiment.score_budget
        sizes = {key: size for key, size in _by_use(plan) if key in to_fit}
        in_use = {record.scores_at.file for record in records.values() if record.scores_at}
        self._trials = plan.trials
        most = max(0, budget - sum(sizes.values())) if frees_scores else store.score_bytes()
        self._room = budget - store.free_scores(most, in_use)
        self._reserved: dict[str, int] = {}
        self.wanted: set[str] = set()
        hoped_for = self._room * BEST_COMPRESSION
        for key, size in sizes.items():
            if size <= self._room or plan.trials[key].needs_scores:
                self._reserved[key] = size
                self._room -= size
            hoped_for -= size
            if key in self._reserved or hoped_for >= 0:
                self.wanted.add(key)

    def admit(self, record: Record) -> Record:
        """The record, without its scores if there is no room for them."""
        self._room += self._reserved.pop(record.key, 0)
        if record.scores is None:
            return record
        if len(record.scores) > self._room and not self._trials[record.key].needs_scores:
            return replace(record, scores=None)
        self._room -= len(record.scores)
        return record


def _by_use(plan: Plan) -> Iterator[tuple[str, int]]:
    """Each trial's largest size: test splits before inner folds, and short sweeps first."""
    grids = sorted(plan.grids, key=lambda grid: len(grid.settings))
    for is_inner in (False, True):
        for grid in grids:
            for key in grid.inner_trials if is_inner else grid.outer_trials:
                yield key, largest_size(plan.datasets[grid.dataset], len(plan.split_of(key).test))
