"""The data part of the way along a chain, and what the steps so far have cost."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.core.spec import Spec
from mlexp.core.trial import Cost, Objective, Selection
from mlexp.methods.base import TrainingData
from mlexp.methods.selector import Selector
from mlexp.steps.groups import facts_read
from mlexp.steps.metering import Meter, work_name

OBJECTIVE_POINTS = 50
"""That many first iterations are kept, and as many spread over all of them."""


@dataclass(frozen=True)
class Stage:
    train: TrainingData
    test: Matrix
    everything: TrainingData | None
    """All the dataset's rows, if a step has `fit_on: all`."""
    origin: IndexArray | None
    """The dataset's feature behind each column; None after a projection."""
    steps: tuple[Any, ...] = ()
    """Those fitted so far."""
    name: str = ""
    """Stands for them."""
    selected: tuple[int, ...] | None = None
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    """One chain's even share of the time so far."""
    costs: tuple[Cost, ...] = ()
    objectives: tuple[Objective, ...] = ()
    notes: tuple[str, ...] = ()

    def data_for(self, spec: Spec) -> TrainingData:
        data = self.everything if spec.fit_on == "all" and self.everything else self.train
        return data.only(facts_read(spec))

    def add_time(self, meter: Meter, work: object, sharers: int, *, to_fit: bool) -> "Stage":
        """`work` tells this piece of work from the others that are done on this stage's data."""
        share = meter.seconds / sharers
        own = meter.seconds - sum(use.seconds for use in meter.uses if not use.was_done)
        pieces = {work: own} | {use.name: use.seconds for use in meter.uses}
        costs = (
            Cost(work_name(self.name, piece), round(max(seconds, 0), 7), to_fit)
            for piece, seconds in pieces.items()
        )
        return replace(
            self,
            fit_seconds=self.fit_seconds + share * to_fit,
            predict_seconds=self.predict_seconds + share * (not to_fit),
            costs=(*self.costs, *costs),
            notes=tuple(dict.fromkeys(self.notes + meter.notes)),
        )

    def add_objective(self, step: Any, use: str) -> "Stage":
        """With a fitted step's `objective_`, if it has one, thinned to a plot's worth of points."""
        try:
            values = np.asarray(getattr(step, "objective_", ()), dtype=np.float64)
        except (TypeError, ValueError):
            return self
        if values.ndim != 1 or not len(values):
            return self
        kept = np.arange(min(len(values), OBJECTIVE_POINTS))
        later = np.linspace(0, len(values) - 1, OBJECTIVE_POINTS).round().astype(np.int64)
        kept = np.union1d(kept, later)
        objective = Objective(
            use.rpartition(":")[2], tuple((kept + 1).tolist()), tuple(values[kept].tolist())
        )
        return replace(self, objectives=(*self.objectives, objective))

    def with_choice(self, columns: IndexArray) -> Selection:
        chosen = tuple(columns.tolist())
        return Selection(chosen, self.fit_seconds, self.costs, self.objectives, self.notes)

    def after(self, step: Any, spec: Spec) -> "Stage":
        """With `steps`, `name`, `origin` and `selected` as they are after a fitted step."""
        origin, selected = self.origin, self.selected
        if origin is not None:
            if isinstance(step, Selector):
                selected = tuple(origin[step.selected_].tolist())
            origin = None if (kept := step._columns_out()) is None else origin[kept]
        steps, name = (*self.steps, step), work_name(self.name, spec.digest)
        stage = replace(self, steps=steps, name=name, origin=origin, selected=selected)
        return stage.add_objective(step, spec.use)
