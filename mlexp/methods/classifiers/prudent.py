"""PruDent: pruned stacking, in which the more confident level answers."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import Stacking, partners_where
from mlexp.methods.families.label_models import Training
from mlexp.methods.parameters import Number, param
from mlexp.methods.ties import TIE


class PruDent(Stacking):
    """Pruned and confident stacking.

    As `dbr`, with only the labels that tell enough about each other. For each row and label, the
    level whose score is further from 0.5 answers; the first on a tie.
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

    def _combine(self, first: FloatArray, second: FloatArray) -> FloatArray:
        return np.where(np.abs(second - 0.5) > np.abs(first - 0.5) + TIE, second, first)
