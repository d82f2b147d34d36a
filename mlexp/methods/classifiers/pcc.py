"""PCC: a chain read as a distribution over label sets."""

from collections.abc import Iterator

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction, thresholded
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.cc import CC
from mlexp.methods.families.chain_paths import Belief, Inference, Walk, even_draws
from mlexp.methods.numerics.arithmetic import rounded
from mlexp.methods.parameters import OneOf, param


class PCC(Inference, CC):
    """A probabilistic classifier chain.

    It is trained as `cc`. A label set's probability is the product of the models' probabilities
    along it, and a label's score is the sum over the sets that hold it. Trees rule many sets out;
    a smooth base leaves all 2^q, so with many labels use `beam` or `sample`.
    """

    name = "pcc"
    grade = Grade.DEFINED
    citation = Citation(
        ("Dembczyński, Krzysztof", "Cheng, Weiwei", "Hüllermeier, Eyke"),
        2010,
        "Bayes optimal multilabel classification via probabilistic classifier chains",
        booktitle="International Conference on Machine Learning",
    )
    choices = (
        "Under `beam`, the kept sets' probabilities are scaled to sum to 1.",
        "Under `sample`, a score is the mean of the label's conditional probabilities. All rows "
        "use one stratified set of random numbers, so no row depends on the others.",
    )

    decide: str = param(
        "hamming",
        OneOf("hamming", "mode", "f1"),
        "predict the scores from 0.5, the likeliest set, or the set of highest expected F1",
    )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        super()._fit(X, Y, levels)
        rng = np.random.default_rng(self._value("random_state"))
        self._sampling_seed = int(rng.integers(2**32))

    def _scores(self, X: Matrix) -> FloatArray:
        return _rounded([belief.marginals for belief in self._beliefs(X)])

    def _predict(self, X: Matrix) -> Prediction:
        if self._value("decide") == "hamming":
            return thresholded(self._scores(X))
        decide = Belief.likeliest if self._value("decide") == "mode" else Belief.best_for_f1
        scores, decisions = zip(*((b.marginals, decide(b)) for b in self._beliefs(X)), strict=True)
        return Prediction(_rounded(list(scores)), np.array(decisions))

    def _has_own_decisions(self) -> bool:
        return bool(self._value("decide") != "hamming")

    def _beliefs(self, X: Matrix) -> Iterator[Belief]:
        walk, inference = Walk(self._models, self.order_, X), self._value("inference")
        if inference == "sample":
            rng = np.random.default_rng(self._sampling_seed)
            return walk.sample(even_draws(self._value("n_samples"), self._n_labels, rng))
        return walk.exact() if inference == "exact" else walk.beam(self._value("width"))


def _rounded(marginals: list[FloatArray]) -> FloatArray:
    return np.clip(rounded(marginals), 0, 1)
