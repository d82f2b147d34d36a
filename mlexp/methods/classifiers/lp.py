"""LP: each set of labels is a class."""

import numpy as np

from mlexp.core.arrays import Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.base import Grade
from mlexp.methods.classifiers.br import BR
from mlexp.methods.families.powerset import Powerset, scores_param
from mlexp.methods.families.training import Queries, Training


class LP(Powerset):
    """Label powerset: one base model, whose classes are the training rows' label sets.

    It predicts the most probable set, so its decisions need not be its scores cut at 0.5.
    """

    name = "lp"
    grade = Grade.VERIFIED
    citation = BR.citation
    choices = (
        "A label's score is the summed probability of the sets that hold it. Mulan's default is "
        "`scores: winner`, which ranks the winning set's own labels last if it is under 0.5.",
        "The draw among tied sets follows from the seed and the row's features, so a row gets the "
        "same answer in any batch.",
    )

    scores: str = scores_param()

    def _fit_sets(self, training: Training, rng: np.random.Generator) -> None:
        (self._model,) = self._set_models(training, [training.Y], rng)

    def _predict(self, X: Matrix) -> Prediction:
        return self._model.predict(Queries(X), self._value("scores"))
