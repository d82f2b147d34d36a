"""The CPU time that each method would have taken alone, whatever it shared with the others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from mlexp.core.trial import Record
from mlexp.engine.plan import Plan


class Times:
    def __init__(self, plan: Plan, records: Mapping[str, Record]) -> None:
        self._records = records
        self._headings = Counter(
            key
            for grid in plan.grids
            for key in (*(key for row in grid.keys for key in row), *grid.inner_trials)
        )

    def of(self, keys: Sequence[str]) -> list[tuple[float, float]]:
        """Seconds to fit and to predict, for each of one method's settings on one split.

        Work that these settings share is divided evenly among them, so that their sum counts it
        once. If it was done more than once, as in a resumed run, the longest time counts.
        """
        records = [self._records[key] for key in keys]
        seconds: dict[str, float] = {}
        works = [{work: is_fit for work, _, is_fit in record.costs[::-1]} for record in records]
        users = Counter(chain.from_iterable(works))
        for work, spent, _ in {cost for record in records for cost in record.costs}:
            seconds[work] = max(seconds.get(work, 0.0), spent)
        times = []
        for record, own in zip(records, works, strict=True):
            if not own:
                # Format 1 stored only a trial's share of its job.
                headings = self._headings[record.key] or 1
                times.append((record.fit_seconds / headings, record.predict_seconds / headings))
                continue
            fit = predict = 0.0
            for work, is_fit in own.items():
                share = seconds[work] / users[work]
                fit, predict = fit + share * is_fit, predict + share * (not is_fit)
            times.append((fit, predict))
        return times
