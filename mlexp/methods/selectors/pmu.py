"""PMU: relevance, less what pairs of labels and the picked features already share of it."""

from mlexp.core.arrays import FloatArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import GreedySelector, Picked
from mlexp.methods.numerics.information import Counts


class PMU(GreedySelector):
    """Pairwise multi-label utility: relevance, less three-way interactions.

    Greedy on the sum over labels of I(f;l), less the sum over label pairs of C(f;li;lj), less the
    sum over picked features and labels of C(f;s;l), where C(a;b;c) = I(a;b) - I(a;b|c).
    """

    name = "pmu"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Lee, Jaesung", "Kim, Dae-Won"),
        2013,
        "Feature selection for multi-label classification using multivariate mutual information",
        journal="Pattern Recognition Letters",
    )

    def _score(self, counts: Counts, picked: Picked) -> FloatArray:
        return counts.relevance - counts.label_pair_interaction - picked.redundancy

    def _redundancy(self, counts: Counts, feature: int) -> FloatArray:
        return counts.interaction(feature)
