"""WFSAM: relevance, with each label weighted by how common it is."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import CountingSelector
from mlexp.methods.numerics.arithmetic import as_weights
from mlexp.methods.numerics.information import Counts
from mlexp.methods.parameters import OneOf, param
from mlexp.methods.ties import best_first


class WFSAM(CountingSelector):
    """Mutual information with the labels, weighted by how common each is.

    Labels that are marked as unknown are first filled in from the row's cluster. With complete
    labels that step does nothing.
    """

    name = "wfsam"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Sun, Lin", "Shi, Enhui", "Si, Shanshan", "Xu, Jiucheng"),
        2022,
        "Weak label feature selection method based on AP clustering and mutual information",
        journal="Journal of Nanjing Normal University (Natural Science Edition)",
    )
    choices = (
        "A label's weight is its share of all positives, after filling (`weights`).",
        "The clusters are those of affinity propagation on min-max scaled rows, with the negative "
        "squared distance as similarity, its median as preference and a damping of 0.8. Of over "
        "2,000 rows, a sample gives the exemplars. A row joins its nearest exemplar.",
        "An unknown label becomes 1 if at least half of the cluster's rows that know it have it, "
        "each weighted by 1 / (1 + distance). If none knows it, all rows vote equally (`fill`).",
    )
    uses_known = True

    weights: str = param(
        "positives", OneOf("positives", "uniform"), "weigh a label by its positives, or not at all"
    )
    fill: str = param(
        "clusters",
        OneOf("clusters", "none"),
        "fill unknown labels from the row's cluster, or read them as 0",
        omit_default=True,
    )

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        known = self._fit_data.known
        if known is not None and not known.all() and self._value("fill") == "clusters":
            from mlexp.methods.numerics.label_filling import filled_labels

            Y = filled_labels(X, Y, levels, known)
        return super()._rank(X, Y, levels, count)

    def _order(self, counts: Counts, count: int) -> IndexArray:
        is_uniform = self._value("weights") == "uniform"
        weights = as_weights(np.ones(counts.n_labels) if is_uniform else counts.Y.sum(axis=0))
        return best_first(counts.label_information @ weights)
