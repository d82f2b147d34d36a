"""Passes a selector's choices to other jobs, so that a curve selects once but uses many cores."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlexp.core.trial import Outcome, Selection
from mlexp.methods.selector import Selector
from mlexp.steps.stage import Stage


class _Chosen(Selector):
    uses_labels = False


def can_hand_over(step: Any) -> bool:
    """Whether `selected_` says all that a fitted step does."""
    return isinstance(step, Selector) and all(
        getattr(type(step), name) is getattr(Selector, name)
        for name in ("transform", "_transform", "levels_out_")
    )


def selectors_from(selections: Sequence[Selection], stage: Stage) -> list[Selector]:
    """Fitted selectors that keep the columns chosen elsewhere."""
    blank = _Chosen()
    blank._begin_fit(stage.train.X, None, stage.train.levels)
    selectors: list[Selector] = [copy.copy(blank) for _ in selections]
    for selector, selection in zip(selectors, selections, strict=True):
        selector.selected_ = np.array(selection.columns, dtype=np.int64)
    return selectors


def including(selection: Selection, outcome: Outcome) -> Outcome:
    """The outcome as it would be had its own job done the selecting."""
    return replace(
        outcome,
        fit_seconds=selection.fit_seconds + outcome.fit_seconds,
        costs=selection.costs + outcome.costs,
        objectives=selection.objectives + outcome.objectives,
        notes=tuple(dict.fromkeys(selection.notes + outcome.notes)),
    )
