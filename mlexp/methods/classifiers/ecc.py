"""ECC: the mean of several random chains."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.cc import CC
from mlexp.methods.families.base_learner import has_own_decisions
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.numerics.arithmetic import rounded
from mlexp.methods.numerics.score_scales import CERTAIN, on_one_scale
from mlexp.methods.parameters import Whole, param, seed_param


class ECC(WithBase):
    """An ensemble of classifier chains.

    Each chain has a random order and a bootstrap sample of the rows. The score is their mean.
    If the base has a `predict` of its own, the chains vote, and the score settles a tie.
    """

    name = "ecc"
    family = "chains and stacks"
    grade = Grade.DEFINED
    citation = CC.citation

    n_chains: int = param(10, Whole(1), "number of chains")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        rng, data = np.random.default_rng(self._value("random_state")), self._data_of(X, Y, levels)
        self.chains_: list[CC] = []
        for _ in range(self._value("n_chains")):
            order, rows = rng.permutation(Y.shape[1]), rng.integers(len(Y), size=len(Y))
            self.chains_.append(self._new_chain(order.tolist())._fit_on(data.take(rows)))

    def _new_chain(self, order: list[int]) -> CC:
        return CC(base=self.base, order=order)

    def _from_base(self, X: Matrix) -> Prediction:
        chains = on_one_scale([chain._prediction(X) for chain in self.chains_])
        if (midpoint := chains[0].midpoint) is None:
            total = sum(chain.scores for chain in chains)
            mean = thresholded(rounded(total / len(chains)))
        else:
            mean = thresholded(_raw_mean(np.array([chain.scores for chain in chains])), midpoint)
        if not has_own_decisions(self.base):
            return mean
        lead = 2 * np.sum([chain.decisions for chain in chains], axis=0) - len(chains)
        return mean._replace(decisions=np.where(lead == 0, mean.decisions, lead > 0))


def _raw_mean(scores: FloatArray) -> FloatArray:
    """The mean over chains. One whose sample held a single class of a label would outweigh all
    the others, so it counts only if they are all like it."""
    is_graded = np.abs(scores) < CERTAIN
    mean: FloatArray = np.mean(scores, axis=0, where=is_graded | ~is_graded.any(axis=0))
    return mean
