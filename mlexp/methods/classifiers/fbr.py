"""FBR: each label on its own most informative features."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import Relevance
from mlexp.methods.families.training import Training
from mlexp.methods.parameters import SHARE, Either, Flag, Nothing, Number, param, share_of
from mlexp.methods.ties import TIE, best_first


class FBR(Relevance):
    """Binary relevance with feature selection by information gain.

    Each label keeps the features of highest gain. For the gain only, a numeric feature is cut
    against that label by Fayyad and Irani's rule.
    """

    name = "fbr"
    grade = Grade.VERIFIED
    citation = Citation(("Cai, Jian", "Mou, Jiapeng", "Yu, Mengchi", "Xu, Jian"), 2021)

    keep: float | str = param(0.2, SHARE, "the share kept for each label, rounded up")
    min_gain: float | None = param(
        None,
        Either(Number(least=0), Nothing()),
        "if set, keep all with at least this gain in bits, and ignore keep",
    )
    drop_zero_gain: bool = param(
        False, Flag(), "never keep a feature of no gain, even to fill the share", omit_default=True
    )

    def _features(self, training: Training, label: int) -> IndexArray:
        gains = training.feature_gains(label)
        kept = self._kept(gains)
        return kept[gains[kept] > TIE] if self._value("drop_zero_gain") else kept

    def _kept(self, gains: FloatArray) -> IndexArray:
        if self.min_gain is not None:
            return np.flatnonzero(gains >= self._value("min_gain") - TIE)
        return np.sort(best_first(gains)[: share_of(self.keep, len(gains))])
