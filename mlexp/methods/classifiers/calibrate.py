"""Probabilities from any classifier's scores."""

from collections.abc import Iterator
from typing import Any

from mlexp.methods.base import Classifier, Grade, TrainingData
from mlexp.methods.families.base_learner import as_whole_step
from mlexp.methods.families.blended import Blended, Losses, folds_param
from mlexp.methods.numerics.cut_measures import MeasureName
from mlexp.methods.parameters import Learner, param


class Calibrate(Blended):
    """Turns a classifier's scores into probabilities, as an `ensemble` of one member does."""

    name = "calibrate"
    grade = Grade.DEFINED

    base: Any = param(None, Learner("br"), "the multi-label classifier that gives the scores")
    folds: int = folds_param()
    measure: str = param("hamming_loss", MeasureName(), "the metric that the decisions are for")

    def _members(self, data: TrainingData, losses: Losses) -> Iterator[tuple[str, Classifier]]:
        yield "base", as_whole_step(Learner("br").default() if self.base is None else self.base)
