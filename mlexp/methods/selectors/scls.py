"""SCLS: relevance, discounted by how much of a feature is already known."""

from mlexp.core.arrays import FloatArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import GreedySelector, Picked
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.information import Counts


class SCLS(GreedySelector):
    """Scalable criterion for large label sets.

    Greedy on the sum over labels of I(f;l), times 1 less the sum over picked features of
    I(f;s) / H(f).
    """

    name = "scls"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Lee, Jaesung", "Kim, Dae-Won"),
        2017,
        "SCLS: Multi-label feature selection based on scalable criterion for large label set",
        journal="Pattern Recognition",
    )

    def _score(self, counts: Counts, picked: Picked) -> FloatArray:
        known = divide_or_zero(picked.redundancy, counts.entropy)
        return counts.relevance * (1 - known)
