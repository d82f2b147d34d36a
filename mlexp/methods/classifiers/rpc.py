"""RPC: labels ranked by the votes of a model for each pair."""

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.pairwise import Pairwise
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.arithmetic import rounded


class RPC(Pairwise):
    """Ranking by pairwise comparison.

    For each pair of labels, a base model learns from the rows that have exactly one of the two.
    A label's score is its votes over the number of other labels. A pair with no such row casts
    no vote.
    """

    name = "rpc"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Hüllermeier, Eyke", "Fürnkranz, Johannes", "Cheng, Weiwei", "Brinker, Klaus"),
        2008,
        "Label ranking by learning pairwise preferences",
        journal="Artificial Intelligence",
    )
    choices = (
        "The method only ranks. We predict the labels that score at least 0.5, which is about "
        "half of them: for decisions use `clr`, or wrap it in a threshold.",
    )

    def _fit_pairs(self, training: Training) -> None:
        if training.n_labels == 1:
            note("rpc: a single label has no pair, so it always scores 0. Use clr or br.")
        super()._fit_pairs(training)

    def _scores(self, X: Matrix) -> FloatArray:
        shares: FloatArray = self._count_votes(X) / max(self._n_labels - 1, 1)
        return rounded(shares)
