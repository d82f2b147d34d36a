"""PARTICLE with a posterior for each count of votes."""

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.families.base_learner import BaseLearner
from mlexp.methods.families.particle import Particle
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.arithmetic import spanning_one


class ParMAP(Particle):
    """PARTICLE with maximum a posteriori reasoning.

    Neighbours decide which candidates are credible, and each pair of labels gets a model. A label's
    score is its odds given its count of votes, rescaled within the row. Above 0.5 predicts it.

    The authors' code counts those odds on the test rows' true labels, which lifts average
    precision on emotions by about 0.03. We count them on the training candidates.
    """

    name = "par_map"

    def _finish(self, training: Training, learner: BaseLearner, credible: BoolArray) -> None:
        Y, n_labels = training.Y, training.n_labels
        tables = np.ones((2, n_labels, n_labels))
        np.add.at(tables, (Y, np.arange(n_labels), self._counts(training.X)), 1)
        absent, present = tables / tables.sum(axis=2, keepdims=True)
        prior = (Y.sum(axis=0)[:, None] + 1) / (len(Y) + 2)
        self._odds = prior * present / ((1 - prior) * absent)

    def _counts(self, X: Matrix) -> IndexArray:
        return self._votes(Queries(X), is_weighted=False).astype(np.int64)

    def _predict(self, X: Matrix) -> Prediction:
        scores = spanning_one(self._odds[np.arange(self._n_labels), self._counts(X)])
        return Prediction(scores, scores > 0.5)
