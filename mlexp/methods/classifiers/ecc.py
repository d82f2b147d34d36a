"""ECC: the mean of several random chains."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.cc import CC
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.parameters import Whole, param, seed_param


class ECC(WithBase):
    """An ensemble of classifier chains.

    Each chain has a random order and a bootstrap sample of the rows. The score is their mean.
    """

    name = "ecc"
    grade = Grade.DEFINED
    citation = CC.citation

    n_chains: int = param(10, Whole(1), "number of chains")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        rng = np.random.default_rng(self._value("random_state"))
        self.chains_ = []
        for _ in range(self._value("n_chains")):
            order, rows = rng.permutation(Y.shape[1]), rng.integers(len(Y), size=len(Y))
            self.chains_.append(
                CC(base=self.base, order=order.tolist()).fit(X[rows], Y[rows], levels)
            )

    def _scores(self, X: Matrix) -> FloatArray:
        total: FloatArray = np.zeros((X.shape[0], self._n_labels))
        for chain in self.chains_:
            total += chain.predict_proba(X)
        # Equal means must be equal numbers, whatever the order of summing, or ties would move.
        return np.round(total / len(self.chains_), 12)
