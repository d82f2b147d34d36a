"""CLR: pairwise votes, with a virtual label that parts the relevant labels from the rest."""

from mlexp.core.arrays import Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Grade
from mlexp.methods.families.base_learner import as_in_mulan
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.pairwise import Pairwise, vote_of
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.arithmetic import rounded


class CLR(Pairwise):
    """Calibrated label ranking.

    As `rpc`, and `br` sets each label against a virtual one. A label's score is its votes over the
    number of labels, and it is predicted if it has at least the virtual label's votes.
    """

    name = "clr"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Fürnkranz, Johannes", "Hüllermeier, Eyke", "Loza Mencía, Eneldo", "Brinker, Klaus"),
        2008,
        "Multilabel classification via calibrated label ranking",
        journal="Machine Learning",
    )

    def _fit_pairs(self, training: Training) -> None:
        super()._fit_pairs(training)
        self._calibration = LabelModels(as_in_mulan(self.base), training)

    def _predict(self, X: Matrix) -> Prediction:
        won = vote_of(self._calibration.predict(X), self._value("votes") == "soft")
        scores = rounded((self._count_votes(X) + won) / self._n_labels)
        virtual = rounded((1 - won).sum(axis=1, keepdims=True) / self._n_labels)
        return Prediction(scores, scores >= virtual)
