"""PruDent: pruned stacking, in which the more confident level answers."""

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.citation import Citation
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import Stacking, partners_where
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.score_scales import on_one_scale
from mlexp.methods.parameters import Number, param
from mlexp.methods.ties import TIE


class PruDent(Stacking):
    """Pruned and confident stacking.

    As `dbr`, with only the labels that tell enough about each other. For each row and label, the
    level whose score is further from 0.5 (from 0, for decision values) answers; the first on a
    tie.
    """

    name = "prudent"
    grade = Grade.DEFINED
    citation = Citation(
        ("Alali, Abdulaziz", "Kubat, Miroslav"),
        2015,
        "PruDent: A pruned and confident stacking approach for multi-label classification",
        journal="IEEE Transactions on Knowledge and Data Engineering",
    )

    threshold: float = param(0.01, Number(least=0), "a partner's least mutual information, in bits")

    def _partners(self, training: Training) -> list[IndexArray]:
        gains = np.array([training.label_gains(label) for label in range(training.n_labels)])
        return partners_where(gains >= self._value("threshold") - TIE)

    def _merge(self, first: Prediction, second: Prediction) -> Prediction:
        first, second = on_one_scale([first, second])
        middle = DECISION_THRESHOLD if first.midpoint is None else first.midpoint
        is_surer = np.abs(second.scores - middle) > np.abs(first.scores - middle) + TIE
        return Prediction(
            np.where(is_surer, second.scores, first.scores),
            np.where(is_surer, second.decisions, first.decisions),
            first.midpoint,
        )
