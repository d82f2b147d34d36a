"""WFSAM: relevance, with each label weighted by how common it is."""

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import CountingSelector
from mlexp.methods.numerics.arithmetic import as_weights
from mlexp.methods.numerics.information import Counts
from mlexp.methods.parameters import OneOf, param
from mlexp.methods.ties import best_first


class WFSAM(CountingSelector):
    """Mutual information with the labels, weighted by how common each is.

    The paper first fills in missing labels by clustering. Labels here are complete, so that step
    would do nothing.
    """

    name = "wfsam"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Sun, Lin", "Shi, Enhui", "Si, Shanshan", "Xu, Jiucheng"),
        2022,
        "Weak label feature selection method based on AP clustering and mutual information",
        journal="Journal of Nanjing Normal University (Natural Science Edition)",
    )
    choices = ("A label's weight is its share of all positives (`weights`).",)

    weights: str = param(
        "positives", OneOf("positives", "uniform"), "weigh a label by its positives, or not at all"
    )

    def _order(self, counts: Counts, count: int) -> IndexArray:
        is_uniform = self._value("weights") == "uniform"
        weights = as_weights(np.ones(counts.n_labels) if is_uniform else counts.Y.sum(axis=0))
        return best_first(counts.label_information @ weights)
