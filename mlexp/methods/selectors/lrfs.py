"""LRFS: relevance to each label given each other label, less redundancy."""

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.information import GreedySelector, Picked
from mlexp.methods.numerics.information import Counts


class LRFS(GreedySelector):
    """Feature selection based on label redundancy.

    Greedy on the sum over ordered pairs of labels of I(f;lj|li), less the number of labels times
    the mean over picked features of I(f;s).
    """

    name = "lrfs"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Zhang", "Liu", "Gao"),
        2019,
        "Distinguishing two types of labels for multi-label feature selection",
        journal="Pattern Recognition",
    )

    def _order(self, counts: Counts, count: int) -> IndexArray:
        if counts.n_labels == 1:
            note("lrfs: it scores pairs of labels, so with one label only redundancy counts.")
        return super()._order(counts, count)

    def _score(self, counts: Counts, picked: Picked) -> FloatArray:
        # I(f;lj|li) = I(f;lj) - C(f;li;lj)
        conditional = (counts.n_labels - 1) * counts.relevance - 2 * counts.label_pair_interaction
        return conditional - counts.n_labels * picked.mean_redundancy
