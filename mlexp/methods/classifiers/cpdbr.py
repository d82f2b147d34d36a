"""CPDBR: each label on the labels that correlate with it."""

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import Stacking, partners_where
from mlexp.methods.families.training import Training
from mlexp.methods.parameters import Number, param
from mlexp.methods.ties import TIE


class CPDBR(Stacking):
    """Dependent binary relevance, pruned by correlation.

    As `dbr`, with only the labels whose phi coefficient is far enough from 0.
    """

    name = "cpdbr"
    grade = Grade.RECONSTRUCTED
    citation = Citation(("Zhang", "Li", "Cai"), 2015)
    choices = ("The threshold on |phi| is 0.15 (`threshold`). A constant label has phi 0.",)

    threshold: float = param(0.15, Number(least=0, most=1), "the least |phi| of a partner")

    def _partners(self, training: Training) -> list[IndexArray]:
        centred = training.Y - training.Y.mean(axis=0)
        lengths = np.linalg.norm(centred, axis=0)
        unit = centred / np.where(lengths > 0, lengths, 1)
        return partners_where(np.abs(unit.T @ unit) >= self._value("threshold") - TIE)
