"""DBR: each label on all the others."""

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import Stacking, partners_where
from mlexp.methods.families.training import Training


class DBR(Stacking):
    """Dependent binary relevance.

    Fits `br`, then each label again on all the features and all the other labels: their true
    values in training, and the first models' decisions in testing.
    """

    name = "dbr"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Montañes, Elena", "others"),
        2014,
        "Dependent binary relevance models for multi-label classification",
        journal="Pattern Recognition",
    )

    def _partners(self, training: Training) -> list[IndexArray]:
        return partners_where(np.ones((training.n_labels, training.n_labels)))
