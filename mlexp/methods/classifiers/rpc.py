"""RPC: labels ranked by the votes of a model for each pair."""

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import DECISION_THRESHOLD, Prediction
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.pairwise import Pairwise
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.arithmetic import rounded

SAMPLE_ROWS = 1000


class RPC(Pairwise):
    """Ranking by pairwise comparison.

    For each pair of labels, a base model learns from the rows that have exactly one of the two.
    A label's score is its votes over the number of other labels. A pair with no such row casts
    no vote.
    """

    name = "rpc"
    version = 2
    grade = Grade.VERIFIED
    citation = Citation(
        ("Hüllermeier, Eyke", "Fürnkranz, Johannes", "Cheng, Weiwei", "Brinker, Klaus"),
        2008,
        "Label ranking by learning pairwise preferences",
        journal="Artificial Intelligence",
    )
    choices = (
        "The method only ranks. We cut the scores where the training rows get about as many labels "
        "as they have.",
    )

    threshold_ = DECISION_THRESHOLD

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        super()._fit(X, Y, levels)
        rows = slice(None, None, 1 + len(Y) // SAMPLE_ROWS)
        scores, counts = np.unique(self._scores(X[rows]), return_counts=True)
        above = counts.sum() - counts.cumsum()
        cuts = (scores + np.append(scores[1:], scores[-1] + 1)) / 2
        self.threshold_ = float(cuts[np.abs(above - Y[rows].sum()).argmin()])

    def _predict(self, X: Matrix) -> Prediction:
        scores = self._scores(X)
        return Prediction(scores, scores >= self.threshold_)

    def _fit_pairs(self, training: Training) -> None:
        if training.n_labels == 1:
            note("rpc: a single label has no pair, so it always scores 0. Use clr or br.")
        super()._fit_pairs(training)

    def _scores(self, X: Matrix) -> FloatArray:
        shares: FloatArray = self._count_votes(X) / max(self._n_labels - 1, 1)
        return rounded(shares)
