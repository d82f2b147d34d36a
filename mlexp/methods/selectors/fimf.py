"""FIMF: relevance, less what pairs of labels share of it."""

from mlexp.core.arrays import IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import CountingSelector
from mlexp.methods.numerics.information import Counts
from mlexp.methods.ties import best_first


class FIMF(CountingSelector):
    """Fast information-theoretic ranking, with no regard to redundancy.

    Ranks by the sum over labels of I(f;l), less the sum over all label pairs of
    C(f;li;lj) = I(f;li) - I(f;li|lj).
    """

    name = "fimf"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Lee, Jaesung", "Kim, Dae-Won"),
        2015,
        "Fast multi-label feature selection based on information-theoretic feature ranking",
        journal="Pattern Recognition",
    )

    def _order(self, counts: Counts, count: int) -> IndexArray:
        return best_first(counts.relevance - counts.label_pair_interaction)
