"""EPCC: the mean of several random probabilistic chains."""

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.ecc import ECC
from mlexp.methods.classifiers.pcc import PCC
from mlexp.methods.families.chain_paths import Inference
from mlexp.methods.numerics.arithmetic import rounded


class EPCC(Inference, ECC):
    """An ensemble of probabilistic classifier chains.

    The chains are drawn and trained as in `ecc`. The score is the mean of their `pcc` scores.
    """

    name = "epcc"
    grade = Grade.DEFINED
    citation = PCC.citation

    def _new_chain(self, order: list[int]) -> PCC:
        seed = self._value("random_state")
        return PCC(
            base=self.base,
            order=order,
            random_state=None if seed is None else seed + len(self.chains_),
            **{name: getattr(self, name) for name in Inference.parameters()},
        )

    def _scores(self, X: Matrix) -> FloatArray:
        return rounded(np.mean([chain.predict_proba(X) for chain in self.chains_], axis=0))
