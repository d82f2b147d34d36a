"""MFSLS: the least redundant features of the strong, the middling and the weak."""

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import CountingSelector
from mlexp.methods.numerics.information import Counts
from mlexp.methods.parameters import SHARE, Number, param, share_of
from mlexp.methods.ties import best_first

N_PARTS = 3


class MFSLS(CountingSelector):
    """Multi-label feature selection based on local subspaces.

    Sorts the features by the sum over labels of I(f;l), cuts them into three equal parts, and from
    each takes those with the least summed I(f;g) with the rest of the part. The subsets of
    different sizes are not nested.
    """

    name = "mfsls"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Liu, Jinghua", "Lin, Menglei", "Wang, Chenxi", "Lin, Yaojin"),
        2016,
        "Multi-label feature selection algorithm based on local subspace",
        journal="Pattern Recognition and Artificial Intelligence",
    )
    choices = (
        "The first part gives 0.6 of the features and the second 0.3, each rounded up, and the "
        "third gives the rest (`first_share`, `second_share`).",
        "What a part cannot give, the next one does.",
    )

    first_share: float = param(0.6, SHARE, "the share of n_features from the most relevant part")
    second_share: float = param(
        0.3, Number(least=0, most=1), "the share from the middle part, as far as any is left"
    )

    def _order(self, counts: Counts, count: int) -> IndexArray:
        parts = np.array_split(best_first(counts.relevance), N_PARTS)
        return np.concatenate([_least_redundant_first(counts, np.sort(part)) for part in parts])

    def _subset(self, order: IndexArray, count: int) -> IndexArray:
        first, second, third = np.array_split(order, N_PARTS)
        shares = self._value("first_share"), self._value("second_share")
        due_first, due_second = (share_of(share, count) if share else 0 for share in shares)
        # The second part gives at least what the third cannot, and the first what neither can.
        n_first = min(max(due_first, count - len(second) - len(third)), len(first))
        n_both = min(max(due_first + due_second, count - len(third)), count, n_first + len(second))
        return np.concatenate(
            [first[:n_first], second[: n_both - n_first], third[: count - n_both]]
        )


def _least_redundant_first(counts: Counts, part: IndexArray) -> IndexArray:
    redundancy = -counts.entropy[part]  # leaves out I(f;f)
    for feature in part:
        redundancy += counts.information(int(feature))[part]
    return part[best_first(-redundancy)]
