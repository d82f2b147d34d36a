"""PARTICLE with a virtual label."""

import numpy as np

from mlexp.core.arrays import BoolArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.methods.families.base_learner import BaseLearner
from mlexp.methods.families.particle import Particle, voter
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.numerics.arithmetic import rounded, spanning_one


class ParVLS(Particle):
    """PARTICLE with virtual label splitting.

    Neighbours decide which candidates are credible. Each pair of labels, and each label against a
    virtual one, then gets a model, whose vote weighs its training accuracy. Totals are rounded up.
    A label is predicted if it has more than the virtual label.
    """

    name = "par_vls"

    def _finish(self, training: Training, learner: BaseLearner, credible: BoolArray) -> None:
        sides = zip(credible.T, training.Y.T == 0, strict=True)
        self._singles = [voter(training, learner, yes, no) for yes, no in sides]

    def _predict(self, X: Matrix) -> Prediction:
        votes, virtual = self._votes(queries := Queries(X), is_weighted=True), np.zeros(X.shape[0])
        for label, (model, accuracy) in enumerate(self._singles):
            is_present = model.predict(queries).decisions
            votes[:, label] += accuracy * is_present
            virtual += accuracy * ~is_present
        votes, virtual = np.ceil(rounded(votes)), np.ceil(rounded(virtual))
        return Prediction(spanning_one(votes), votes > virtual[:, None])
