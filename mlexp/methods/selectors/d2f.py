"""D2F: relevance, less what the picked features already share of it."""

from mlexp.core.arrays import FloatArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import GreedySelector, Picked
from mlexp.methods.numerics.information import Counts


class D2F(GreedySelector):
    """Relevance, less the interaction with the features already picked.

    Greedy on the sum over labels of I(f;l), less the sum over picked features and labels of
    C(f;s;l) = I(f;s) - I(f;s|l). MDMR's published figures equal D2F's, so `mdmr` is an alias.
    """

    name = "d2f"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Lee, Jaesung", "Kim, Dae-Won"),
        2015,
        "Mutual information-based multi-label feature selection using interaction information",
        journal="Expert Systems with Applications",
    )

    def _score(self, counts: Counts, picked: Picked) -> FloatArray:
        return counts.relevance - picked.redundancy

    def _redundancy(self, counts: Counts, feature: int) -> FloatArray:
        return counts.interaction(feature)
