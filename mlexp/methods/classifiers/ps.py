"""PS: label powerset on the frequent label sets."""

import numpy as np

from mlexp.core.arrays import Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Grade
from mlexp.methods.families.base_learner import BaseLearner
from mlexp.methods.families.pruned_sets import Pruned
from mlexp.methods.families.training import Queries, Training


class PS(Pruned):
    """Pruned sets: `lp` on the frequent label sets alone.

    A row with a rare set is replaced by a copy for each of some frequent subsets of it, or is
    dropped if there is none.
    """

    name = "ps"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Read, Jesse", "Pfahringer, Bernhard", "Holmes, Geoff"),
        2008,
        "Multi-label classification using ensembles of pruned sets",
        booktitle="IEEE International Conference on Data Mining",
    )
    choices = ("If no set is frequent, it is plain `lp`, and says so.",)

    def _fit_sets(self, training: Training, learner: BaseLearner, rng: np.random.Generator) -> None:
        self._model = self._pruned_model(training, np.arange(len(training.Y)), learner, rng)

    def _predict(self, X: Matrix) -> Prediction:
        return self._model.predict(Queries(X, 0), "marginal")
